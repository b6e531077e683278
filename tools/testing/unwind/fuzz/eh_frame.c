// SPDX-License-Identifier: GPL-2.0
/*
 * Take the fuzzer's input for an image with .eh_frame_hdr. A lookup through checkpoints must
 * give what one without them does, whichever of them are there.
 */
#include "decoders.h"

static struct eh_frame_scratch scratch;

static struct {
	u64				key;
	struct eh_frame_checkpoint	checkpoint;
} kept[64];
static unsigned int nr_kept;

static bool load_checkpoint(struct eh_frame_scratch *state, u64 key,
			    struct eh_frame_checkpoint *copy)
{
	memset(copy, 0xff, sizeof(*copy));

	for (unsigned int i = 0; i < nr_kept; i++) {
		if (kept[i].key == key) {
			memcpy(copy, &kept[i].checkpoint,
			       eh_frame_checkpoint_size(kept[i].checkpoint.depth));
			return true;
		}
	}
	return false;
}

static void store_checkpoint(struct eh_frame_scratch *state, u64 key,
			     const struct eh_frame_checkpoint *checkpoint)
{
	assert(checkpoint->depth <= EH_FRAME_MAX_STATE_DEPTH);
	if (nr_kept == ARRAY_SIZE(kept) || (input->lost_checkpoints & BIT(key % 8)))
		return;

	kept[nr_kept].key = key;
	kept[nr_kept++].checkpoint = *checkpoint;
}

/* Pivots are never kept. A miss may leave anything in the result. */
static bool load_pivot(struct eh_frame_scratch *state, u32 number, s64 *func_start)
{
	*func_start = -1;
	return false;
}

static void store_pivot(struct eh_frame_scratch *state, u32 number, s64 func_start)
{
	assert(number);
}

static const struct eh_frame_cache_ops cache_ops = {
	.load_checkpoint	= load_checkpoint,
	.store_checkpoint	= store_checkpoint,
	.load_pivot		= load_pivot,
	.store_pivot		= store_pivot,
};

struct found find_in_eh_frame(const struct eh_frame_table *eh_frame, unsigned long pc,
			      const struct eh_frame_cache_ops *cache)
{
	struct found found;

	/* Nothing may depend on what an earlier lookup has left. */
	memset(&found, 0xff, sizeof(found));
	memset(&scratch, 0xff, sizeof(scratch));
	scratch.cache = cache;

	found.err = eh_frame_find(eh_frame, &mem, abi, pc, &found.row, &scratch);
	if (found.err)
		return (struct found) { .err = found.err };

	check_row(&found.row, pc);
	return found;
}

unsigned long chosen_address(unsigned long func_start)
{
	unsigned long pc = func_start + input->offset;

	return abi->word_size == 4 ? (u32)pc : pc;
}

/* The memory has to be calm. */
void check_checkpoints(const struct eh_frame_table *eh_frame, unsigned long pc)
{
	struct found plain = find_in_eh_frame(eh_frame, pc, NULL), with;

	nr_kept = 0;
	with = find_in_eh_frame(eh_frame, pc, &cache_ops);
	assert(!memcmp(&with, &plain, sizeof(plain)));

	/* As a worker does. */
	if (scratch.wants_checkpoints)
		find_in_eh_frame(eh_frame, scratch.func.start + scratch.func.size - 1,
				 &cache_ops);
	if (!nr_kept)
		return;

	with = find_in_eh_frame(eh_frame, pc, &cache_ops);
	assert(!memcmp(&with, &plain, sizeof(plain)));
}

static int open_table(struct eh_frame_table *eh_frame, unsigned long *pc)
{
	struct unwind_span hdr = { span.addr + input->start, span.size - input->start };
	int err = eh_frame_open(eh_frame, &mem, abi, &span, &hdr);
	s32 start = 0;

	if (!err && eh_frame->nr_fdes)
		start = unwind_load(table + input->start + eh_frame->index_offset +
				    input->func % eh_frame->nr_fdes * sizeof(struct eh_frame_entry),
				    sizeof(start), abi->big_endian);
	*pc = chosen_address(hdr.addr + start);
	return err;
}

void fuzz_eh_frame(void)
{
	struct eh_frame_table eh_frame;
	unsigned long pc;

	nr_kept = 0;
	reset_memory(&span, CALM);
	if (!open_table(&eh_frame, &pc))
		check_checkpoints(&eh_frame, pc);

	/* These checkpoints may be from before the bytes changed. */
	reset_memory(&span, HOSTILE);
	check_error(open_table(&eh_frame, &pc) ?:
		    find_in_eh_frame(&eh_frame, pc, &cache_ops).err);
}
