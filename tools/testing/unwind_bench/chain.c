// SPDX-License-Identifier: GPL-2.0
/*
 * A call chain of distinct functions. Recursion would flatter any cache.
 */
#include "chain.h"

typedef void link_fn(int index, int depth, void (*leaf)(void));

static link_fn *const links[CHAIN_MAX_DEPTH];

/* The arguments outlive the call, so each function saves registers as real ones do. */
#define DEFINE(name)								\
	static void name(int index, int depth, void (*leaf)(void))		\
	{									\
		if (index + 1 < depth)						\
			links[index + 1](index + 1, depth, leaf);		\
		else								\
			leaf();							\
		asm volatile("# " #name : : "r"(index), "r"(depth), "r"(leaf));	\
	}

#define LIST(name)	name,

#define X4(op, n)	op(n##0) op(n##1) op(n##2) op(n##3)
#define X16(op, n)	X4(op, n##0) X4(op, n##1) X4(op, n##2) X4(op, n##3)
#define X64(op, n)	X16(op, n##0) X16(op, n##1) X16(op, n##2) X16(op, n##3)
#define ALL(op)		X64(op, link0) X64(op, link1) X64(op, link2) X64(op, link3) \
			X64(op, link4) X64(op, link5) X64(op, link6)

ALL(DEFINE)

static link_fn *const links[CHAIN_MAX_DEPTH] = { ALL(LIST) };

void call_at_depth(int depth, void (*leaf)(void))
{
	links[0](0, depth, leaf);
}
