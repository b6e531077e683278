// SPDX-License-Identifier: GPL-2.0
/*
 * Thunks that call themselves and then replace or drop the return address, as retpolines do.
 * Compilers give them tables that take that address for the real one. Also libffi's trampolines,
 * which have no table, and jump on through a register with words of their own on the stack.
 */
#include "method.h"

static int find_thunk_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	if (!query->interrupted)
		return -ENOENT;

	return arch_unwind_user_thunk_rule(query->abi, unwind_query_code(query), rule) ?
	       0 : -ENOENT;
}

const struct unwind_method unwind_thunk_method = {
	.id		= UNWIND_USER_CODE,
	.find_rule	= find_thunk_rule,
};
