// SPDX-License-Identifier: GPL-2.0
/*
 * perf's limits on the length of a callchain hold for deferred ones too.
 */
#include "compare.h"
#include "files.h"
#include "known_syscall.h"

#define DEPTH	40

static void watch_getppid(struct capture *capture, unsigned int max_stack)
{
	struct perf_event_attr attr = tracepoint_event("syscalls/sys_enter_getppid");

	attr.sample_max_stack = max_stack;
	capture_open(capture, attr, NULL, 0);
}

static void expect_frames(struct capture *capture, unsigned int frames)
{
	struct trace trace;

	require(capture_read(capture, &trace));
	require(trace.deferred);
	compare_frames(&trace, known_stack(&trace, 0), frames);
}

CASE(perf_max_stack_of_each_event)
{
	struct capture shallow, deep;

	watch_getppid(&shallow, 2);
	watch_getppid(&deep, DEPTH);
	known_syscall_at_depth(DEPTH);

	expect_frames(&shallow, 2);
	expect_frames(&deep, DEPTH);
}

CASE(perf_max_stack_sysctl)
{
	struct capture capture;

	set_sysctl(SYSCTL_MAX_STACK, "5");
	watch_getppid(&capture, 0);
	known_syscall_at_depth(DEPTH);
	expect_frames(&capture, 5);
}

/* The marker without the cookie would make a reader take a frame for the cookie. */
CASE(perf_no_room_for_cookie)
{
	struct capture capture;
	struct trace trace;

	set_sysctl("/proc/sys/kernel/perf_event_max_contexts_per_stack", "1");
	watch_getppid(&capture, 0);
	known_syscall_at_depth(0);

	require(capture_read(&capture, &trace));
	require(!trace.deferred);
	compare_frames(&(struct trace) { .nr = 1, .ip = { trace.ip[0] } },
		       known_stack(&trace, 0), 1);
}
