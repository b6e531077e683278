// SPDX-License-Identifier: GPL-2.0
/*
 * Keep the .eh_frame decoder's checkpoints in long FDEs and its pivots in large indexes, for the
 * whole machine.
 */
#include <linux/container_of.h>
#include <linux/hash.h>
#include <linux/minmax.h>

#include "checkpoints.h"

struct unwind_checkpoints *unwind_checkpoints __read_mostly;

static const struct unwind_eh_frame_scratch *scratch_of(struct eh_frame_scratch *decoder)
{
	return container_of(decoder, struct unwind_eh_frame_scratch, decoder);
}

/* The checkpoints of one FDE have consecutive positions, and so take a set each. */
static struct set_cache_set set_of(struct eh_frame_scratch *decoder, struct set_cache_key key)
{
	struct unwind_checkpoints *checkpoints = scratch_of(decoder)->checkpoints;
	u32 set = hash_64(key.id ^ (key.pos & GENMASK_ULL(63, 32)), 32) + key.pos;

	return SET_CACHE_SET(checkpoints->sets[set % BIT(UNWIND_CHECKPOINT_SET_BITS)]);
}

static bool load_checkpoint(struct eh_frame_scratch *decoder, u64 pos,
			    struct eh_frame_checkpoint *copy)
{
	const struct set_cache_key key = { scratch_of(decoder)->file_key, pos };
	const struct unwind_checkpoint_entry *entry;
	u32 seq, depth;

	entry = (void *)set_cache_find(set_of(decoder, key), key, false, &seq);
	if (!entry)
		return false;

	depth = umin(READ_ONCE(entry->checkpoint.depth), EH_FRAME_MAX_STATE_DEPTH);
	set_cache_read(memcpy(copy, &entry->checkpoint, eh_frame_checkpoint_size(depth)));
	return set_cache_validate(&entry->tag, seq);
}

static void store_checkpoint(struct eh_frame_scratch *decoder, u64 pos,
			     const struct eh_frame_checkpoint *checkpoint)
{
	const struct set_cache_key key = { scratch_of(decoder)->file_key, pos };
	u32 seq;

	if (!set_cache_find(set_of(decoder, key), key, false, &seq))
		set_cache_store(set_cache_victim(set_of(decoder, key)), key, 0, checkpoint,
				eh_frame_checkpoint_size(checkpoint->depth));
}

static struct set_cache_set pivot_set(struct eh_frame_scratch *decoder, struct set_cache_key key)
{
	u32 set = hash_64(key.id * GOLDEN_RATIO_64 + key.pos, UNWIND_PIVOT_SET_BITS);

	return SET_CACHE_SET(scratch_of(decoder)->checkpoints->pivots[set]);
}

static bool load_pivot(struct eh_frame_scratch *decoder, u32 number, s64 *func_start)
{
	const struct set_cache_key key = { scratch_of(decoder)->file_key, number };
	const struct unwind_pivot_entry *entry;
	u32 seq;

	entry = (void *)set_cache_find(pivot_set(decoder, key), key, false, &seq);
	if (!entry)
		return false;

	*func_start = set_cache_read(entry->func_start);
	return set_cache_validate(&entry->tag, seq);
}

static void store_pivot(struct eh_frame_scratch *decoder, u32 number, s64 func_start)
{
	const struct set_cache_key key = { scratch_of(decoder)->file_key, number };

	set_cache_store(set_cache_victim(pivot_set(decoder, key)), key, 0, &func_start,
			sizeof(func_start));
}

const struct eh_frame_cache_ops unwind_eh_frame_cache_ops = {
	.load_checkpoint	= load_checkpoint,
	.store_checkpoint	= store_checkpoint,
	.load_pivot		= load_pivot,
	.store_pivot		= store_pivot,
};
