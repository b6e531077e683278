// SPDX-License-Identifier: GPL-2.0
/*
 * "gcc -static" makes no .eh_frame_hdr, so the kernel has to find .eh_frame and
 * index it. The Makefile links this with and without symbols and section headers.
 */
#include "late_tables.h"
#include "shape.h"

static void hit_in_handler(int sig)
{
	note_trampoline(__builtin_return_address(0));
	descend(3);
	keep_frame();
}

/* The stack has frames of this build and of libc, which are far apart in the table. */
static void start_without_index(void)
{
	struct dl_phdr_info program;

	require(find_object((unsigned long)hit, &program));
	require(!find_phdr(&program, PT_GNU_EH_FRAME));
	signal(SIGUSR1, hit_in_handler);
	forget_own_rules();
}

CASE(static_deferred)
{
	const struct trace *trace;

	start_without_index();
	expect_deferred_to_wait(raise_usr1);

	raise_usr1();
	trace = trap_trace();
	compare_frames(trace, &trap_stack, trap_stack.nr);
	require(trace->end.steps[BUILD_METHOD] >= 7);
}

CASE(static_immediate)
{
	start_without_index();
	expect_immediate_to_catch_up(raise_usr1);
}
