// SPDX-License-Identifier: GPL-2.0
/*
 * Signal trampolines, which are recognised by their instructions. Those of arm64 and musl have no
 * tables, and s390's describe a leaf function.
 */
#include "method.h"

static int find_signal_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	const u8 *code = unwind_query_code(query);

	return arch_unwind_user_sigreturn_rule(query->abi, code, rule) ? 0 : -ENOENT;
}

const struct unwind_method unwind_signal_method = {
	.id		= UNWIND_USER_SIGNAL,
	.find_rule	= find_signal_rule,
};
