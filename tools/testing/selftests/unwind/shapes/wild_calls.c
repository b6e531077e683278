// SPDX-License-Identifier: GPL-2.0
/*
 * A call through a pointer that leads to no code. The trace has the function that made it, both
 * when the signal is raised and from the handler.
 */
#include <setjmp.h>
#include <sys/mman.h>

#include "shape.h"

static sigjmp_buf way_out;
static struct stack callers;
static struct capture capture;

static __opaque void note_callers(void)
{
	callers.nr = 0;
	stack_add_callers(&callers);
	keep_frame();
}

static __opaque void call(void (*pointer)(void))
{
	pointer();
	keep_frame();
}

/* All are called from one place, so they have the same callers. */
static __opaque void call_each(void (*const *pointers)(void), const int *count)
{
	for (int i = 0; i < *count; i++)
		call(pointers[i]);
}

static void on_crash(int sig)
{
	raise(SIGUSR1);
	siglongjmp(way_out, 1);
}

/* @trace ends with @pointer, unless that is the 0 which no trace has, and then all the callers. */
static void expect_callers(const struct trace *trace, unsigned long pointer, bool from_top)
{
	const unsigned int nr = callers.nr + !!pointer;
	struct stack stack = {};

	for (unsigned int i = 0; !from_top && i + nr < trace->nr; i++)
		stack_add(&stack, trace->ip[i], false);
	if (pointer)
		stack_add(&stack, pointer, true);
	for (unsigned int i = 0; i < callers.nr; i++)
		stack_add(&stack, callers.frames[i].ip, false);

	compare_frames(trace, &stack, stack.nr);
	if (!claims_complete(trace))
		mismatch(trace, &stack, "the stack is whole, but does not say so");
}

static void call_wild(void *pointer)
{
	void (*const pointers[])(void) = { note_callers, pointer };
	const int signals[] = { SIGSEGV, SIGUSR1 }, count = ARRAY_SIZE(pointers);

	require(signal(SIGSEGV, on_crash) != SIG_ERR && signal(SIGUSR1, SIG_IGN) != SIG_ERR);

	for (int i = 0; i < ARRAY_SIZE(signals); i++) {
		struct trace trace;

		capture_signal(&capture, signals[i], 0);
		if (!sigsetjmp(way_out, true))
			call_each(pointers, &count);

		require(capture_read(&capture, &trace));
		expect_callers(&trace, (unsigned long)pointer, signals[i] == SIGSEGV);
		capture_close(&capture);
	}
}

CASE(call_through_null)
{
	call_wild(NULL);
}

CASE(call_to_unmapped_memory)
{
	call_wild((void *)0x2468);
}

CASE(call_to_memory_without_access)
{
	void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(page != MAP_FAILED);
	call_wild(page + 64);
}
