// SPDX-License-Identifier: GPL-2.0
/*
 * A call chain of distinct functions. Recursion would flatter any cache.
 */
#include "chain.h"

typedef void link_fn(int index, int depth, void (*leaf)(void));

static link_fn *const links[CHAIN_MAX_DEPTH];

/* The arguments outlive the call, so each function saves registers as real ones do. */
#define LINK(number)								\
	static void link##number(int index, int depth, void (*leaf)(void))	\
	{									\
		if (index + 1 < depth)						\
			links[index + 1](index + 1, depth, leaf);		\
		else								\
			leaf();							\
		asm volatile("# " #number : : "r"(index), "r"(depth), "r"(leaf)); \
	}

/* links.mk writes LINK(1) to LINK(CHAIN_MAX_DEPTH) there. */
#include "links.h"

#undef LINK
#define LINK(number)	link##number,

static link_fn *const links[CHAIN_MAX_DEPTH] = {
#include "links.h"
};

void call_at_depth(int depth, void (*leaf)(void))
{
	links[0](0, depth, leaf);
}
