// SPDX-License-Identifier: GPL-2.0
/*
 * Traces that end because something ran out.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "cgroup.h"
#include "files.h"
#include "late_tables.h"
#include "route.h"
#include "shape.h"

CASE(deeper_than_the_kernel_traces)
{
	unsigned int levels;

	set_sysctl(SYSCTL_MAX_STACK, "1000");
	trap_watch_deferred();
	descend(0);
	levels = MAX_TRACE_FRAMES - expect_complete()->nr;

	descend(levels);
	require(expect_complete()->nr == MAX_TRACE_FRAMES);
	trap_versus_old = false;
	descend(levels + 1);
	expect_cut(MAX_TRACE_FRAMES, END_DEPTH);
}

/* Only perf's own limit holds for an immediate trace. */
CASE(immediate_deeper_than_deferred)
{
	set_sysctl(SYSCTL_MAX_STACK, "1000");
	trap_watch_immediate();
	descend(MAX_TRACE_FRAMES + 50);
	compare_frames(trap_trace(), &trap_stack, trap_stack.nr);
}

CASE(deeper_than_the_sysctl_allows)
{
	set_sysctl(SYSCTL_MAX_STACK, "20");
	trap_watch();
	descend(50);
	compare_frames(trap_trace(), &trap_stack, 20);
}

CASE(deeper_than_the_event_asks_for)
{
	struct perf_event_attr attr = tracepoint_event("signal/signal_generate");

	attr.sample_max_stack = 10;
	trap_versus_old = false;
	trap_set();
	capture_open(&trap_capture, attr, NULL, 0);
	descend(50);
	compare_frames(trap_trace(), &trap_stack, 10);
}

#define MAX_SIGNAL_FRAMES	64

static unsigned int signals_left;

static void signal_again(int sig)
{
	note_trampoline(__builtin_return_address(0));
	if (--signals_left)
		kill(getpid(), sig);
	else
		hit();
	keep_frame();
}

/* Signal frames can lead in a circle, so the kernel crosses only so many. */
CASE(too_many_signal_frames)
{
	const struct sigaction action = { .sa_handler = signal_again, .sa_flags = SA_NODEFER };
	const struct trace *trace;

	set_sysctl(SYSCTL_MAX_STACK, "1000");
	require(!sigaction(SIGUSR1, &action, NULL));
	trap_watch();

	signals_left = MAX_SIGNAL_FRAMES;
	raise(SIGUSR1);
	require(expect_complete()->end.steps[SIGNAL] == MAX_SIGNAL_FRAMES);

	trap_versus_old = false;
	signals_left = MAX_SIGNAL_FRAMES + 1;
	raise(SIGUSR1);
	trace = trap_trace();
	compare_trace(trace, &trap_stack, trace->nr, END_LIMIT);
	require(trace->end.steps[SIGNAL] == MAX_SIGNAL_FRAMES);
}

/* Decoding the table for each of these is more than even a deferred trace may do. */
#define SLOW_FRAMES	250

/*
 * Load a library with a slow table as "lib". The kernel caches no rule of a file
 * that can change at any moment. Return: a writable mapping, which makes it so.
 */
static void *load_slow_library(void)
{
	int fd = copy_file(open_hop("eh_frame_slow"), temp_file());
	void *writable = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	require(writable != MAP_FAILED);
	lib = load_hop_fd(fd);
	set_sysctl(SYSCTL_MAX_STACK, "1000");
	return writable;
}

static void travel_slowly(void)
{
	hop_fn_t *route[SLOW_FRAMES];

	for (int i = 0; i < SLOW_FRAMES; i++)
		route[i] = lib.fn;
	travel(route, SLOW_FRAMES);
}

CASE(tables_built_to_be_slow)
{
	void *writable = load_slow_library();
	struct trace deferred;

	use_only_tables();
	trap_watch();
	travel_slowly();

	deferred = *trap_trace();
	require(deferred.twin->nr < deferred.nr && deferred.nr < SLOW_FRAMES);
	compare_frames(deferred.twin, &trap_stack, deferred.twin->nr);
	deferred.twin = NULL;
	compare_trace(&deferred, &trap_stack, deferred.nr, END_LIMIT);

	/* With the cache, each of the two rows is decoded once. */
	require(!munmap(writable, 1));
	expect_deferred_to_wait(travel_slowly);
	expect_immediate_to_catch_up(travel_slowly);
}

/* All of these frames have frame pointers, so a spent budget costs none of them. */
CASE(frame_pointers_stand_in_for_slow_tables)
{
	const struct trace *trace;

	load_slow_library();
	use_stack_pages();
	trap_watch();
	travel_slowly();

	trace = trap_trace();
	require(trace->end.steps[FP]);
	compare_up_to_libc(trace, &trap_stack);
	compare_up_to_libc(trace->twin, &trap_stack);
}

/* No architecture has a part in this, so one is enough. */
#ifdef __x86_64__
static void trace_in_full_cgroup(void)
{
	int way_out = open(CGROUPS "/cgroup.procs", O_WRONLY);

	/* Room for a few page faults. A trace needs none of its own. */
	require(!write_file(CGROUP "/memory.max", "32K"));
	trap_rehearse(hit, cgroup_enter);
	require(write(way_out, "0", 1) == 1);
	expect_complete();
}

CASE(full_memory_cgroup)
{
	pid_t child;

	cgroup_create();
	child = fork();
	if (!child) {
		trace_in_full_cgroup();
		_exit(KSFT_PASS);
	}
	require_child_passed(child);
	cgroup_remove();
}
#endif
