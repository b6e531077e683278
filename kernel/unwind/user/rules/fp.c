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

/* That a function keeps a frame pointer is a fact about its code, so this can be cached too. */
static int find_own_fp_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	return query->fp_is_own ? find_fp_rule(query, rule) : -ENOENT;
}

const struct unwind_method unwind_own_fp_method = {
	.id		= UNWIND_USER_CHECKED_FP,
	.find_rule	= find_own_fp_rule,
};

const struct unwind_method unwind_fp_method = {
	.id		= UNWIND_USER_FP,
	.name		= "fp",
	.find_rule	= find_fp_rule,
};
