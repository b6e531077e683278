// SPDX-License-Identifier: GPL-2.0
/*
 * The ways into the kernel that profilers use: system call, fault and interrupt.
 */
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "shape.h"

CASE(system_call_event)
{
	char filter[32];

	snprintf(filter, sizeof(filter), "id == %d", SYS_kill);
	trap_set();
	capture_open(&trap_capture, tracepoint_event("raw_syscalls/sys_enter"), filter, 0);
	kill(getpid(), SIGSEGV);
	expect_complete();
}

/* These events fire in other places too. Return: a trace whose @frame is the trap's. */
static const struct trace *trace_with_frame(unsigned int frame)
{
	static struct trace trace;

	require(!ioctl(trap_capture.fd, PERF_EVENT_IOC_DISABLE, 0));
	do {
		require(capture_read(&trap_capture, &trace));
	} while (trace.nr <= frame || trace.ip[frame] != trap_stack.frames[frame].ip);
	return &trace;
}

static const struct perf_event_attr page_faults = {
	.type	= PERF_TYPE_SOFTWARE,
	.config	= PERF_COUNT_SW_PAGE_FAULTS,
};

CASE(page_fault_event)
{
	trap_set();
	capture_open(&trap_capture, page_faults, NULL, 0);
	hit();
	compare_trace(trace_with_frame(0), &trap_stack, trap_stack.nr, END_OUTERMOST);
}

CASE(page_fault_event_immediate)
{
	trap_set();
	capture_open_immediate(&trap_capture, page_faults, NULL, 0);
	hit();
	compare_frames(trace_with_frame(0), &trap_stack, trap_stack.nr);
}

static __opaque void spin_until_sampled(const __u64 *head)
{
	__u64 start = __atomic_load_n(head, __ATOMIC_RELAXED);

	while (__atomic_load_n(head, __ATOMIC_RELAXED) == start)
		;
	*trap_page = 1;
}

static const struct perf_event_attr timer = {
	.type		= PERF_TYPE_SOFTWARE,
	.config		= PERF_COUNT_SW_CPU_CLOCK,
	.sample_period	= 20 * 1000 * 1000,
};

static void expect_timer_trace(void)
{
	const struct trace *trace;

	spin_until_sampled(&trap_capture.ring->data_head);
	trace = trace_with_frame(1);

	/* Anywhere in the function, up to the store that ends it. */
	require(trace->ip[0] >= (unsigned long)spin_until_sampled);
	require(trace->ip[0] - (unsigned long)spin_until_sampled < 128);
	trap_stack.frames[0].ip = trace->ip[0];
	compare_trace(trace, &trap_stack, trap_stack.nr, END_OUTERMOST);
}

CASE(timer_event)
{
	trap_set();
	capture_open(&trap_capture, timer, NULL, 0);
	expect_timer_trace();
}

/* Here perf gets the end event of an immediate trace too. */
CASE(timer_event_immediate)
{
	trap_set();
	capture_open_immediate(&trap_capture, timer, NULL, 0);
	expect_timer_trace();
}
