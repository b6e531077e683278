// SPDX-License-Identifier: GPL-2.0
/*
 * A task whose PC is not executable has most likely just called through a null or wild pointer. Its
 * stack is then as at the first instruction of a function. This is a guess, as rules from code are.
 */
#include "method.h"

static int find_entry_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	const struct unwind_abi *abi = query->abi;

	rule->cfa.reg = abi->sp;
	rule->cfa.offset = -abi->sp_offset;
	if (!abi->has_link_register) {
		rule->cfa.offset += abi->word_size;
		rule->ra = unwind_at_cfa(-abi->word_size);
	}
	return query->interrupted ? 0 : -ENOENT;
}

const struct unwind_method unwind_entry_method = {
	.id		= UNWIND_USER_CODE,
	.find_rule	= find_entry_rule,
};
