// SPDX-License-Identifier: GPL-2.0
/*
 * Indirect calls, jumps and returns. Some builds turn them into retpolines or other thunks, which
 * overwrite or drop a return address.
 */
#include "stepped.h"

static __opaque int leaf(int n)
{
	return n + 1;
}

int (*thunk_target)(int n) = leaf;

static __opaque int jump_indirectly(int n)
{
	return thunk_target(n * 2);
}

static __opaque void call_indirectly(void)
{
	thunk_target(jump_indirectly(1));
	keep_frame();
}

CASE(step_indirect_branches)
{
	step_twice(call_indirectly, check_complete, 2);
}
