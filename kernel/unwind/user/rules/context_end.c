// SPDX-License-Identifier: GPL-2.0
/*
 * The bottom of a stack that makecontext() has set up, or a run time that does the like.
 *
 * No call has left the return address there: it is the first instruction of a function, with no
 * table for the bytes before it. The frame pointer that goes with it is a leftover from another
 * stack, so it must not be followed.
 */
#include "lookup.h"

/* The loader leaves the entry point's address in a register, which functions then save. */
static bool is_entry_point(struct unwind_query *query)
{
	unsigned long addr;

	return !unwind_handle_link_address(query->handle, query->ip, &addr) &&
	       addr == query->handle->tables.elf.entry;
}

static int find_context_end_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	int err;

	if (!arch_unwind_user_is_context_end(query->abi, unwind_query_code(query))) {
		err = query->interrupted ? -ENOENT : unwind_find_row(query, query->ip);
		if (err)
			return err;
		if (query->row.func_start != query->ip)
			return -ENOENT;

		/* A wrong rule often finds a pointer to a function, which looks just the same. */
		query->may_be_pointer = !(query->row.rule.flags & UNWIND_RULE_OUTERMOST) ||
					is_entry_point(query);

		/* So does the return address of a call that ends the function before this one. */
		if (query->may_be_pointer &&
		    arch_unwind_user_follows_call(unwind_query_code(query)))
			return -ENOENT;
	}

	rule->flags = UNWIND_RULE_OUTERMOST;
	return 0;
}

const struct unwind_method unwind_context_end_method = {
	.id		= UNWIND_USER_END,
	.find_rule	= find_context_end_rule,
};
