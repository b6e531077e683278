// SPDX-License-Identifier: GPL-2.0
/*
 * One function for each kind of prologue and epilogue that the compiler emits.
 */
#include <linux/compiler.h>

#include "chain.h"

/* Where the compiler would fill the memory, it would call memset(). */
#if __has_builtin(__builtin_alloca_uninitialized)
#define plain_alloca	__builtin_alloca_uninitialized
#else
#define plain_alloca	__builtin_alloca
#endif

static unsigned long chain_counter;
static unsigned long alloca_size = 48;

static __always_inline void count(void)
{
	WRITE_ONCE(chain_counter, READ_ONCE(chain_counter) + 1);
}

noinline __noipa void chain_framed(unsigned long round)
{
	chain_shrink_wrapped(round);
	WRITE_ONCE(chain_counter, round);
}

noinline __noipa void chain_shrink_wrapped(unsigned long round)
{
	if (likely(!(round & 1)))
		return;

	chain_large_frame();
	WRITE_ONCE(chain_counter, round);
}

/* Too large for the store of the frame record to move SP as well. */
noinline __noipa void chain_large_frame(void)
{
	unsigned long locals[100] __uninitialized;

	barrier_data(locals);
	chain_alloca();
	barrier_data(locals);
}

noinline __noipa void chain_alloca(void)
{
	void *locals = plain_alloca(READ_ONCE(alloca_size));

	barrier_data(locals);
	chain_tail_call();
	barrier_data(locals);
}

noinline __noipa void chain_tail_call(void)
{
	count();
	chain_tail_called();
}

noinline __noipa void chain_tail_called(void)
{
	chain_leaf_with_locals();
	count();
}

noinline __noipa void chain_leaf_with_locals(void)
{
	unsigned long locals[4] __uninitialized;

	barrier_data(locals);
	count();
}

noinline __noipa void chain_short(void)
{
	chain_leaf();
	count();
}

noinline __noipa void chain_calls_large_frame_from_fp(void)
{
	chain_large_frame_from_fp();
	count();
}

/* GCC's CFI keeps x29 as the CFA register for some instructions after it is restored. */
noinline __noipa void chain_large_frame_from_fp(void)
{
	unsigned long locals[100] __uninitialized;

	barrier_data(locals);
	barrier_data(__builtin_frame_address(0));
	chain_leaf();
	barrier_data(locals);
}

noinline __noipa void chain_calls_borrows_fp(void)
{
	chain_borrows_fp();
	count();
}

/* Point x29 to the caller's frame record for a moment, unknown to the CFI. */
noinline __noipa void chain_borrows_fp(void)
{
	unsigned long *record = __builtin_frame_address(0), saved;

	asm volatile("mov	%0, x29\n"
		     "mov	x29, %1\n"
		     "mov	x29, %0\n"
		     : "=&r" (saved) : "r" (READ_ONCE(*record)));
}

noinline __noipa void chain_leaf(void)
{
	count();
}
