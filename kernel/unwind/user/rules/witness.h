/* SPDX-License-Identifier: GPL-2.0 */
/*
 * JIT code changes in place, and nobody tells the kernel. So a cached rule of it has two witnesses,
 * which each hit reads again from the task:
 *
 * - The 16 bytes around the address are a part of the key, so other code there is a miss.
 * - The anchor is the instruction that gives the frame's size, if that is elsewhere. The entry has
 *   its distance and a hash of its bytes.
 *
 * A process can defeat both, but it reaches only the entries under its own ID.
 */
#ifndef _KERNEL_UNWIND_USER_WITNESS_H
#define _KERNEL_UNWIND_USER_WITNESS_H

#include <linux/hash.h>

/* Return: what to add to the offset in a key, for the 8 bytes before an address and those at it. */
static __always_inline u64 unwind_witness(u64 before, u64 after)
{
	/* A product only carries changes upwards, so the high half is folded down first. */
	return ((before ^ before >> 32) * GOLDEN_RATIO_64 ^ after) * GOLDEN_RATIO_64;
}

/* Return: an anchor in the form that an entry has. It is never 0, which stands for none. */
static __always_inline u32 unwind_anchor(s16 distance, u64 bytes)
{
	return (u32)distance << 16 | hash_64(bytes, 15) << 1 | 1;
}

static __always_inline s16 unwind_anchor_distance(u32 anchor)
{
	return anchor >> 16;
}

#endif /* _KERNEL_UNWIND_USER_WITNESS_H */
