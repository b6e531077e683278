// SPDX-License-Identifier: GPL-2.0
/*
 * Look an address up in one frame table.
 */
#include <asm/frame_table.h>

#include "table.h"

static u32 read_number(const u8 **pos)
{
	u32 value = 0, shift = 0;
	u8 byte;

	do {
		byte = *(*pos)++;
		value |= (u32)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);

	return value;
}

/* Return: the last mark at or before @insn. */
static const struct frame_mark *find_mark(const struct frame_table *table, u32 insn)
{
	const struct frame_mark *first = table->marks;

	for (u32 count = table->nr_marks; count > 1; count -= count / 2) {
		if (first[count / 2].insn <= insn)
			first += count / 2;
	}
	return first;
}

/* Return: whether a function of @table covers @pc, and so @row has been filled in. */
bool frame_table_search(const struct frame_table *table, unsigned long pc, struct frame_row *row)
{
	unsigned long insn = (pc - table->base) / FRAME_TABLE_INSN_SIZE;
	const struct frame_mark *mark;
	u32 end, offset, func = 0;
	const u8 *pos;
	u8 head;

	if (insn >= table->nr_insns)
		return false;

	mark = find_mark(table, insn);
	pos = (const u8 *)(table->marks + table->nr_marks) + mark->pos;
	end = mark->insn;
	do {
		head = *pos++;
		end += head >> RUN_LENGTH_SHIFT;
		if (head >> RUN_LENGTH_SHIFT == RUN_LONG)
			end += read_number(&pos);

		offset = 0;
		if ((head & RUN_TYPE) == RUN_TYPE_GAP)
			func = end;
		else if (head & RUN_HAS_OFFSET)
			offset = read_number(&pos);
	} while (end <= insn);

	if ((head & RUN_TYPE) == RUN_TYPE_GAP)
		return false;

	row->func_start = table->base + (unsigned long)func * FRAME_TABLE_INSN_SIZE;
	row->kind = head & RUN_KIND;
	row->offset = offset * RUN_OFFSET_UNIT;
	return true;
}
