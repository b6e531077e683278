// SPDX-License-Identifier: GPL-2.0
/*
 * The contexts that ftrace asks for a stack from, and how the stack is printed.
 */
#include <linux/hw_breakpoint.h>
#include <sys/uio.h>

#include "compare.h"
#include "instance.h"
#include "known_syscall.h"
#include "objects.h"
#include "subject.h"
#include "trap.h"

static void trace_functions(pid_t tid, const char *filter)
{
	instance_create(tid);
	instance_set("set_ftrace_filter", filter);
	undo_later(INSTANCE "/current_tracer", "nop");
	instance_set("current_tracer", "function");
}

/* Have the kernel write to @address. */
static void kernel_writes(void *address)
{
	require(known_syscall(SYS_getcwd, (long)address, getpagesize(), 0) > 0);
}

CASE(ftrace_function_tracer)
{
	char buffer[4096];

	trace_functions(0, "*sys_getcwd");
	kernel_writes(buffer);
	expect_next_known(&ftrace_tracer);
}

/* A page fault's own events have the stack of the faulting instruction. */
CASE(ftrace_page_fault)
{
	struct trace trace;

	trap_set();
#if defined(__s390x__)
	trace_functions(0, "do_protection_exception do_dat_exception");
#elif defined(__aarch64__)
	trace_functions(0, "do_mem_abort");
#else
	ftrace_tracer.watch("exceptions/page_fault_user", NULL, 0);
#endif
	trap_here();
	instance_set("tracing_on", "0");

	do {
		require(ftrace_tracer.read(&trace));
	} while (trace.ip[0] != trap_stack.frames[0].ip);
	compare_frames(&trace, &trap_stack, trap_stack.nr);
}

static void call_getppid(void)
{
	syscall(SYS_getppid);
	known_syscall_at_depth(0);
}

/* The file is new to the kernel, and every function on the way to its rules is traced. */
CASE(ftrace_own_functions)
{
	struct subject subject;
	uint64_t cookie, last = 0;
	const char *text, *next;
	struct trace trace;

	use_fresh_copy(call_getppid);
	subject = subject_start(call_getppid, false);
	trace_functions(subject.tid, "handle_mm_fault *unwind* *task_work* *sys_getppid");
	instance_enable("unwind/unwind_user_end", NULL);
	subject_finish(&subject);

	text = instance_text();
	require(count_in(text, "unwind_user_end: ") == count_in(text, STACK_ENTRY));
	require(strstr(text, " <-unwind"));

	/* The new process has none of its tables mapped, and a trace leaves it so. */
	require(!strstr(text, "handle_mm_fault <-fixup_user_fault"));
	require(!strstr(text, "handle_mm_fault <-unwind"));

	for (next = text; (cookie = next_cookie(&next, COOKIE_ENTRY)); last = cookie)
		require(cookie == last || find_stack(text, cookie, &trace));
	for (next = text; (cookie = next_cookie(&next, STACK_ENTRY));)
		require(!find_stack(next, cookie, &trace));

	expect_some_known(&ftrace_tracer);
}

#ifdef __x86_64__
/* A debug exception in the kernel is an NMI to the tracer, and needs no PMU. */
CASE(ftrace_nmi)
{
	static char watched[4096];
	const char *line;

	require(try_open_event((struct perf_event_attr) {
		.type		= PERF_TYPE_BREAKPOINT,
		.bp_type	= HW_BREAKPOINT_W,
		.bp_addr	= (uintptr_t)watched,
		.bp_len		= HW_BREAKPOINT_LEN_1,
	}, 0) >= 0);
	trace_functions(0, "hw_breakpoint_exceptions_notify");
	kernel_writes(watched);

	/* The third of the flags after the CPU number is the context. */
	line = strstr(instance_text(), COOKIE_ENTRY);
	require(line);
	while (*line != ']')
		line--;
	require(line[4] == 'Z' || line[4] == 'z');

	expect_next_known(&ftrace_tracer);
}
#endif

static int wake[2];

static void sleep_in_read(void)
{
	char byte;

	known_syscall(SYS_readv, wake[0], (long)&(struct iovec) { &byte, 1 }, 1);
}

CASE(ftrace_stack_comes_after_sleep)
{
	struct subject subject;

	require(!pipe(wake));
	subject = subject_start(sleep_in_read, false);
	watch_syscall(&ftrace_tracer, SYS_readv, subject.tid);
	subject_release(&subject);

	while (!strstr(instance_text(), COOKIE_ENTRY))
		usleep(10000);
	require(!strstr(instance_text(), STACK_ENTRY));

	require(write(wake[1], "", 1) == 1);
	require_child_passed(subject.pid);
	expect_next_known(&ftrace_tracer);
}

/* Too deep for the padded lines of shorter stacks. */
CASE(ftrace_400_frames)
{
	watch_syscall(&ftrace_tracer, SYS_getppid, 0);
	known_syscall_at_depth(400);
	expect_next_known(&ftrace_tracer);
}

CASE(ftrace_more_frames_than_text)
{
	unsigned int more;
	struct trace trace;
	const char *last;

	watch_syscall(&ftrace_tracer, SYS_getppid, 0);
	known_syscall_at_depth(480);
	require(ftrace_tracer.read(&trace));
	compare_frames(&trace, known_stack(&trace, 0), trace.nr);

	last = strrchr(instance_text(), '\n');
	require(sscanf(last, " [%u more frames]", &more) == 1);
	require(trace.nr + more == known_stack(&trace, 0)->nr);
}
