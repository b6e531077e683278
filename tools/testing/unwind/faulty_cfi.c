// SPDX-License-Identifier: GPL-2.0
/*
 * Find x86 call frame information that is provably wrong, as much of that in hand-written assembly
 * is. This knows only pushes, pops, returns and jumps, and shares no reasoning with the decoder of
 * code, so it can say which of the two is at fault where they differ.
 */
#include <limits.h>

#include "faulty_cfi.h"

#define REX_B		0x41
#define PUSH		0x50
#define POP		0x58
#define RET		0xc3
#define BX		3

/* Return: whether the table has a row at @ip whose CFA counts from SP. */
static bool find_sp_row(struct object *object, const struct eh_frame_table *table, unsigned long ip,
			struct unwind_row *row)
{
	static struct eh_frame_scratch scratch;

	object->mem.work_left = LONG_MAX;
	return !eh_frame_find(table, &object->mem, object->abi, ip, row, &scratch) &&
	       !row->rule.flags && row->rule.cfa.reg == object->abi->sp;
}

/* @target is where the instruction at @ip may jump to, or 0. */
bool cfi_contradicts_insn(struct object *object, const struct eh_frame_table *table,
			  unsigned long ip, const u8 *code, unsigned int length,
			  unsigned long target)
{
	const int word = object->abi->word_size;
	const bool has_rex = word == 8 && code[0] == REX_B;
	const u8 opcode = code[has_rex];
	struct unwind_row before, after;
	s32 growth;

	if (object->abi->has_link_register || !find_sp_row(object, table, ip, &before))
		return false;
	if (opcode == RET)
		return before.rule.cfa.offset != word;

	if (!find_sp_row(object, table, target ?: ip + length, &after) ||
	    after.func_start != before.func_start)
		return false;
	growth = after.rule.cfa.offset - before.rule.cfa.offset;

	if (target)
		return growth;
	if ((opcode & ~7) == PUSH)
		return growth != word;
	if ((opcode & ~7) != POP)
		return false;

	/* The pop that restores %rbx has to take it from the slot that the table names. */
	if (!has_rex && opcode == POP + BX && before.rule.aux.how == UNWIND_AT_CFA &&
	    after.rule.aux.how == UNWIND_SAME && before.rule.aux.offset != -before.rule.cfa.offset)
		return true;
	return growth != -word;
}
