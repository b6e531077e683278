// SPDX-License-Identifier: GPL-2.0
/*
 * Well-formed processes, whose traces have to stay right whatever races with them.
 */
#include <dlfcn.h>
#include <sys/syscall.h>

#include "compare.h"
#include "stress.h"

#define THREADS		3
#define MAX_DEPTH	40

static __thread struct capture capture;
static unsigned long complete;

/* The sysctl and injected faults may cut a trace short, but not change a frame. */
static void check_own_stack(const struct hop *unused)
{
	struct stack stack = { .nr = 2 };
	struct trace trace;

	/* Everything here is traced, so the buffer may have filled up in the meantime. */
	stack_add_callers(&stack);
	while (capture_read(&capture, &trace))
		;
	syscall(SYS_getpgid, 0);
	if (!capture_read(&capture, &trace))
		return;

	/* Without .eh_frame, a guess at the frame pointer follows in libc. */
	if (!trace.deferred || trace.nr <= 2 || trace.end.steps[FP])
		return;

	stack.frames[0].ip = trace.ip[0];
	stack.frames[1].ip = trace.ip[1];
	compare_frames(&trace, &stack, trace.end.reason == END_OUTERMOST ? stack.nr : trace.nr);
	if (trace.end.reason == END_OUTERMOST)
		__atomic_add_fetch(&complete, 1, __ATOMIC_RELAXED);
}

/* Two libraries with different frames keep taking each other's addresses. */
static void *load_and_check(void *unused)
{
	capture_open(&capture, tracepoint_event("syscalls/sys_enter_getpgid"), NULL, 0);
	capture.among_others = true;

	while (keep_going()) {
		const char *path = rand() % 2 ? "./libhop_small.so" : "./libhop_big.so";
		void *handle = dlopen(path, RTLD_NOW);
		struct hop route[MAX_DEPTH + 1];

		require(handle);
		for (int i = 0; i < MAX_DEPTH; i++)
			route[i].fn = dlsym(handle, "hop");
		route[MAX_DEPTH].fn = check_own_stack;

		for (int i = 0; i < 10; i++)
			route[0].fn(route + 1 + rand() % MAX_DEPTH);
		dlclose(handle);
	}
	return NULL;
}

CASE(right_traces)
{
	for (int i = 1; i < THREADS; i++)
		start_thread(load_and_check, NULL);
	load_and_check(NULL);

	ksft_print_msg("%lu complete traces compared\n", complete);
	require(complete);
}
