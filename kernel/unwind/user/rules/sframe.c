// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from a file's SFrame section.
 */
#include "method.h"

/*
 * SFrame's rows can only be read from the first of their function on. Beyond about 250 of them,
 * .eh_frame is the quicker way, thanks to its checkpoints.
 */
#define BUDGET_BEFORE_EH_FRAME	24000

static int find_sframe_row(struct unwind_query *query, unsigned long addr, struct unwind_row *row)
{
	const struct unwind_tables *tables = &query->handle->tables;
	struct unwind_memory *mem = unwind_source_image(&query->handle->source, &tables->elf);
	long held_back = 0;
	int err;

	if (unwind_query_has_other_aux(query))
		return -ENOENT;
	if (tables->sframe_err)
		return tables->sframe_err;

	if ((query->enabled & BIT(UNWIND_USER_EH_FRAME)) && !tables->lacks_index)
		held_back = max(mem->work_left - BUDGET_BEFORE_EH_FRAME, 0);

	mem->work_left -= held_back;
	err = sframe_find(&tables->sframe, mem, query->abi, addr, row);
	if (err && held_back && mem->work_left < 0)
		err = -ENOENT;
	mem->work_left += held_back;
	return err;
}

const struct unwind_method unwind_sframe_method = {
	.id		= UNWIND_USER_SFRAME,
	.name		= "sframe",
	.find_row	= find_sframe_row,
};
