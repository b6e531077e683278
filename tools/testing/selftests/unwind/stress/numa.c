// SPDX-License-Identifier: GPL-2.0
/*
 * NUMA balancing takes away access to pages, to learn who uses them next. A thread that stays in
 * one function never gets those of its outer frames back. This needs kernel.numa_balancing=1.
 */
#include <sys/resource.h>
#include <sys/syscall.h>

#include "compare.h"
#include "stress.h"
#include "wait.h"

#define DEPTH		100
#define PADDING		1024
#define NR_TRACES	500

static char *paddings[DEPTH];

static bool touch_faults(char *addr)
{
	struct rusage before, after;

	getrusage(RUSAGE_THREAD, &before);
	__atomic_store_n(addr, 1, __ATOMIC_RELAXED);
	getrusage(RUSAGE_THREAD, &after);
	return after.ru_minflt > before.ru_minflt;
}

static __opaque void trace_under_hints(void)
{
	static struct stack stack = { .nr = 2 };
	static struct capture capture;
	static struct trace trace;
	int whole = 0, hints = 0;

	stack_add_callers(&stack);
	capture_open_immediate(&capture, tracepoint_event("syscalls/sys_enter_getpgid"), NULL, 0);

	/* The scanner runs on the thread's own CPU time, and marks the whole stack at once. */
	for (long end = now_ms() + 4 * PATIENCE_MS; !touch_faults(paddings[0]);) {
		if (now_ms() > end)
			fail("NUMA balancing never marked the stack");
	}

	for (int i = 0; i < NR_TRACES; i++) {
		syscall(SYS_getpgid, 0);
		require(capture_read(&capture, &trace));
		stack.frames[0].ip = trace.ip[0];
		stack.frames[1].ip = trace.ip[1];
		whole += right_frames(&trace, &stack) == stack.nr;
	}

	for (int i = 0; i < DEPTH; i++)
		hints += touch_faults(paddings[i]);

	ksft_print_msg("%d of %d stacks are whole, and %d pages still had a hint\n", whole,
		       NR_TRACES, hints);
	require(whole >= NR_TRACES * 99 / 100);
	/* The pages at both ends have been in use. */
	require(hints >= DEPTH * PADDING / getpagesize() - 3);
}

static __opaque void descend(int depth)
{
	char padding[PADDING];

	paddings[depth] = padding;
	if (depth + 1 < DEPTH)
		descend(depth + 1);
	else
		trace_under_hints();
	paddings[depth] = NULL;
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

CASE(numa_hints)
{
	/* A process with one thread gets no hints on the pages of its own node. */
	start_thread(idle, NULL);
	descend(0);
}
