// SPDX-License-Identifier: GPL-2.0
/*
 * What the methods that are tables have in common: from the task's addresses to the linker's.
 */
#include "lookup.h"

/* Decode the row of one table that has the task's address @pc. */
int unwind_decode_row(struct unwind_query *query, const struct unwind_method *table,
		      unsigned long pc)
{
	struct unwind_row *row = &query->row;
	unsigned long addr;
	int err;

	query->is_miss = true;
	err = unwind_query_open_handle(query) ?:
	      unwind_handle_link_address(query->handle, pc, &addr) ?:
	      table->find_row(query, addr, row);
	if (err)
		return err == -EOPNOTSUPP ? -ENOENT : err;

	row->rule.method = table->id;
	row->func_start += pc - addr;
	row->start += pc - addr;
	row->end += pc - addr;
	return 0;
}
