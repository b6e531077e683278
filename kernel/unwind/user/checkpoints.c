// SPDX-License-Identifier: GPL-2.0
/*
 * Keep the .eh_frame decoder's checkpoints in long FDEs, for the whole machine.
 */
#include <linux/container_of.h>
#include <linux/minmax.h>

#include "checkpoints.h"
#include "key.h"

/* The checkpoints of one FDE have consecutive keys, and so take a set each. */
static struct unwind_checkpoint_entry *set_of(const struct unwind_eh_frame_scratch *scratch,
					      u64 key)
{
	u32 first = hash_64(scratch->file_key ^ (key & GENMASK_ULL(63, 32)), 32);

	return scratch->checkpoints->sets[(first + (u32)key) % BIT(UNWIND_CHECKPOINT_SET_BITS)];
}

static struct unwind_checkpoint_entry *find_entry(const struct unwind_eh_frame_scratch *scratch,
						  u64 key, u32 *seq)
{
	struct unwind_checkpoint_entry *entry = set_of(scratch, key);

	for (int way = 0; way < UNWIND_CHECKPOINT_WAYS; way++, entry++) {
		*seq = seqslot_read_begin(&entry->seq);
		if (seqslot_racy(entry->key == key && entry->file_key == scratch->file_key))
			return entry;
	}
	return NULL;
}

static bool load_checkpoint(struct eh_frame_scratch *decoder, u64 key,
			    struct eh_frame_checkpoint *copy)
{
	const struct unwind_checkpoint_entry *entry;
	u32 seq, depth;

	entry = find_entry(container_of(decoder, struct unwind_eh_frame_scratch, decoder),
			   key, &seq);
	if (!entry)
		return false;

	depth = umin(READ_ONCE(entry->checkpoint.depth), EH_FRAME_MAX_STATE_DEPTH);
	seqslot_racy(memcpy(copy, &entry->checkpoint, eh_frame_checkpoint_size(depth)));
	return seqslot_read_end(&entry->seq, seq);
}

static void store_checkpoint(struct eh_frame_scratch *decoder, u64 key,
			     const struct eh_frame_checkpoint *checkpoint)
{
	const struct unwind_eh_frame_scratch *scratch =
		container_of(decoder, struct unwind_eh_frame_scratch, decoder);
	struct unwind_checkpoint_entry *entry;
	u32 seq;

	if (find_entry(scratch, key, &seq))
		return;

	entry = seqslot_victim(set_of(scratch, key), UNWIND_CHECKPOINT_WAYS);
	if (!seqslot_write_try(&entry->seq))
		return;

	entry->file_key = scratch->file_key;
	entry->key = key;
	memcpy(&entry->checkpoint, checkpoint, eh_frame_checkpoint_size(checkpoint->depth));
	seqslot_write_end(&entry->seq);
}

const struct eh_frame_checkpoint_ops unwind_checkpoint_ops = {
	.load	= load_checkpoint,
	.store	= store_checkpoint,
};
