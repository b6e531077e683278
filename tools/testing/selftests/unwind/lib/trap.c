// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "files.h"
#include "runner.h"
#include "tables.h"
#include "trap.h"

char *trap_page;
struct stack trap_stack;
struct capture trap_capture;
bool trap_top_only;
bool trap_versus_old;

static bool rehearsed;
static struct trace old_trace;

static void watch_immediate(struct capture *capture)
{
	char filter[16];

	snprintf(filter, sizeof(filter), "sig == %d", SIGSEGV);
	capture_open_immediate(capture, tracepoint_event("signal/signal_generate"), filter, 0);
}

static void switch_watch(unsigned long request)
{
	require(!ioctl(trap_capture.fd, request, 0));
	require(!trap_capture.twin_id || !ioctl(trap_capture.twin_fd, request, 0));
}

/*
 * If the handler returns with the trap still set, it springs again with the same registers
 * and the same stack. That second time is for the architecture's own walker.
 *
 * Return: whether this is the first time.
 */
static bool spring_again_for_old_walker(void)
{
	static struct capture capture;

	if (!capture.ring) {
		switch_watch(PERF_EVENT_IOC_DISABLE);
		set_sysctl(SYSCTL_IMMEDIATE, "0");
		watch_immediate(&capture);
		return true;
	}

	require(capture_read(&capture, &old_trace));
	capture_close(&capture);
	require(!write_file(SYSCTL_IMMEDIATE, "1"));
	switch_watch(PERF_EVENT_IOC_ENABLE);
	return false;
}

static void on_trap(int sig, siginfo_t *info, void *context)
{
	if (info->si_code != SI_USER &&
	    (unsigned long)info->si_addr - (unsigned long)trap_page >= getpagesize())
		fail("segmentation fault at %p", info->si_addr);
	if (trap_versus_old && method_is_on(FP) && trap_capture.ring && info->si_code != SI_USER &&
	    spring_again_for_old_walker())
		return;
	require(!mprotect(trap_page, getpagesize(), PROT_READ | PROT_WRITE));

	if (rehearsed)
		return;
	if (trap_top_only) {
		trap_stack.frames[0].ip = interrupted_ip(context);
		return;
	}

	note_trampoline(__builtin_return_address(0));
	trap_stack.nr = 0;
	stack_add_callers(&trap_stack);
	stack_drop_innermost(&trap_stack);
}

void trap_set(void)
{
	const struct sigaction action = { .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO };

	if (trap_page) {
		require(!mprotect(trap_page, getpagesize(), PROT_NONE));
		return;
	}

	trap_page = mmap(NULL, getpagesize(), PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(trap_page != MAP_FAILED);
	require(!sigaction(SIGSEGV, &action, NULL));
}

void trap_watch(void)
{
	trap_set();
	capture_signal(&trap_capture, SIGSEGV, 0);
}

static void end_watch(void)
{
	if (trap_capture.ring)
		capture_close(&trap_capture);
}

void trap_watch_deferred(void)
{
	bool twins = capture_twins;

	end_watch();
	capture_twins = false;
	trap_watch();
	capture_twins = twins;
}

void trap_watch_immediate(void)
{
	end_watch();
	trap_set();
	watch_immediate(&trap_capture);
}

static __opaque void call_each(void (*const *functions)(void))
{
	while (*functions)
		(*functions++)();
}

static void end_rehearsal(void)
{
	rehearsed = true;
	trap_watch();
}

void trap_rehearse(void (*subject)(void), void (*change)(void))
{
	void (*const script[])(void) = { trap_set, subject, end_rehearsal, change, subject, NULL };

	call_each(script);
	rehearsed = false;
}

static void (*interruption)(void);
static int empty_file;

static void on_bus_error(int sig)
{
	note_trampoline(__builtin_return_address(0));
	interruption();
	require(!ftruncate(empty_file, 1));
}

char *interrupting_page(void (*call)(void), int flags)
{
	const struct sigaction action = { .sa_handler = on_bus_error, .sa_flags = flags };
	char *page;

	interruption = call;
	empty_file = temp_file();
	page = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, empty_file, 0);
	require(page != MAP_FAILED);
	require(!sigaction(SIGBUS, &action, NULL));
	return page;
}

const struct trace *trap_trace(void)
{
	static struct trace trace, extra;

	if (!capture_read(&trap_capture, &trace))
		fail("there was no event");
	if (capture_read(&trap_capture, &extra))
		fail("there was more than one event");

	compare_with_old(&trace, &old_trace, &trap_stack);
	old_trace.nr = 0;

	trap_set();
	return &trace;
}

const struct trace *expect_cut(unsigned int frames, unsigned int reasons)
{
	const struct trace *trace = trap_trace();

	compare_trace(trace, &trap_stack, frames, reasons);
	return trace;
}

void expect_cut_or_gap(unsigned int frames)
{
	struct stack rest = trap_stack;
	const struct trace *twin;
	struct trace deferred;

	/* Here a deferred trace would rather be short than have the gap that the old one has. */
	old_trace.nr = 0;
	deferred = *trap_trace();
	twin = deferred.twin;
	deferred.twin = NULL;
	compare_trace(&deferred, &trap_stack, frames, END_NO_INFO);

	memmove(&rest.frames[frames], &rest.frames[frames + 1],
		(--rest.nr - frames) * sizeof(rest.frames[0]));
	compare_frames(twin, &rest, rest.nr);
}

const struct trace *expect_complete(void)
{
	return expect_cut(trap_stack.nr, END_OUTERMOST);
}
