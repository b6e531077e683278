/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The format of a frame table. It exists only in memory, so it can change freely.
 *
 * The text is cut into runs: instructions of one function that share a row, or a gap
 * between functions. A gap, which may be empty, comes before every function. Runs are
 * stored in the order of their addresses, and most take one byte:
 *
 *	bits 0-1	enum frame_kind
 *	bit 2		RUN_HAS_OFFSET
 *	bits 3-7	the number of instructions, or RUN_LONG
 *
 * After RUN_LONG follows the rest of the length, and after that the offset, if the run
 * has one, in units of RUN_OFFSET_UNIT. Both are ULEB128 numbers.
 *
 * Runs can only be read in order, so marks say where some of the gaps are.
 */
#ifndef _KERNEL_UNWIND_FRAME_TABLE_H
#define _KERNEL_UNWIND_FRAME_TABLE_H

#include <linux/bits.h>
#include <linux/frame_table.h>

#include "../decode/memory.h"

#define RUN_KIND		GENMASK(1, 0)
#define RUN_HAS_OFFSET		BIT(2)
#define RUN_LENGTH_SHIFT	3
#define RUN_LONG		31
#define RUN_OFFSET_UNIT		8

/* An unknown frame has no use for an offset, which leaves this value free. */
#define RUN_TYPE		(RUN_KIND | RUN_HAS_OFFSET)
#define RUN_TYPE_GAP		(FRAME_UNKNOWN | RUN_HAS_OFFSET)

/**
 * struct frame_mark - a place from which runs can be read
 * @insn: where a gap starts, in instructions from &frame_table.base
 * @pos: where its run is, in bytes from the first run
 */
struct frame_mark {
	u32	insn;
	u32	pos;
};

/**
 * struct frame_table - the rows of vmlinux or of one module
 * @base: the address of the first function
 * @nr_insns: how many instructions the runs add up to
 * @nr_marks: how many marks there are; at least one
 * @marks: in ascending order, from instruction 0. The runs follow them.
 */
struct frame_table {
	unsigned long		base;
	u32			nr_insns;
	u32			nr_marks;
	struct frame_mark	marks[];
};

/**
 * struct frame_table_source - what a table is made from
 * @eh_frame: the CFI, with its relocations applied
 * @text: the code that it describes
 * @init_text: more of that, which may be empty and may lie on either side of @text
 */
struct frame_table_source {
	struct unwind_span	eh_frame;
	struct unwind_span	text;
	struct unwind_span	init_text;
};

struct frame_table *frame_table_build(const struct frame_table_source *source, size_t *size);
bool frame_table_search(const struct frame_table *table, unsigned long pc, struct frame_row *row);

#endif /* _KERNEL_UNWIND_FRAME_TABLE_H */
