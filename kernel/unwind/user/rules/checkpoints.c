// SPDX-License-Identifier: GPL-2.0
/*
 * Keep the .eh_frame decoder's checkpoints in long FDEs, for the whole machine.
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

const struct eh_frame_checkpoint_ops unwind_checkpoint_ops = {
	.load	= load_checkpoint,
	.store	= store_checkpoint,
};
