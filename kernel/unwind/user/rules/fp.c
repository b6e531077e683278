// SPDX-License-Identifier: GPL-2.0
/*
 * The frame pointer, or the back chain. It has one rule for every address, right or not.
 */
#include "method.h"

static int find_fp_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	/* It does not say what becomes of any other register. */
	if (unwind_query_has_other_aux(query))
		return -ENOENT;

	*rule = query->abi->fp_rule;
	return 0;
}

const struct unwind_method unwind_fp_method = {
	.id		= UNWIND_USER_FP,
	.name		= "fp",
	.find_rule	= find_fp_rule,
};
