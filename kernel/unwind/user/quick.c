// SPDX-License-Identifier: GPL-2.0
/*
 * Put a rule into the form of one word that the loop over frames takes.
 */
#include "quick.h"

static_assert(U8_MAX + sizeof(long) <= UNWIND_MAX_PAIR_SIZE);

/* Return: whether unwind_quick_step() has the code for this kind of CFA. */
static bool set_cfa(const struct unwind_abi *abi, const struct unwind_rule *rule,
		    union unwind_quick_rule *quick)
{
	s32 offset = rule->cfa.offset;

	if (rule->cfa.reg == abi->sp)
		quick->flags |= QUICK_FROM_SP;
	else if (rule->cfa.reg == abi->fp)
		quick->flags |= QUICK_FROM_FP;
	else
		return false;

	if (rule->flags & UNWIND_RULE_CFA_LOADED) {
		if (!abi->sp_offset || offset)
			return false;
		quick->flags |= QUICK_CFA_LOADED;
		offset = rule->cfa.addend;
	}
	if (rule->flags & UNWIND_RULE_CFA_BOUND)
		quick->flags |= QUICK_CFA_BOUND;

	quick->cfa_offset = offset;
	return quick->cfa_offset == offset;
}

static bool set_ra_and_fp(const struct unwind_abi *abi, const struct unwind_rule *rule,
			  union unwind_quick_rule *quick)
{
	long gap = (long)rule->ra.offset - rule->fp.offset;

	quick->ra_offset = rule->ra.offset;
	if (rule->ra.how != UNWIND_AT_CFA || quick->ra_offset != rule->ra.offset)
		return false;

	switch (rule->fp.how) {
	case UNWIND_AT_CFA:
		quick->fp_gap = gap;
		return gap && quick->fp_gap == gap;
	case UNWIND_LOST:
		quick->flags |= QUICK_FP_LOST;
		return abi->sp_offset;
	default:
		return rule->fp.how == UNWIND_SAME;
	}
}

static bool set_aux(const struct unwind_rule *rule, union unwind_quick_rule *quick)
{
	if (rule->aux.how != UNWIND_AT_CFA) {
		quick->aux_offset = rule->aux.how == UNWIND_SAME ? QUICK_AUX_SAME : QUICK_AUX_LOST;
		return true;
	}

	quick->aux_offset = rule->aux.offset;
	return quick->aux_offset == rule->aux.offset && quick->aux_offset != QUICK_AUX_SAME;
}

/* Return: @rule in one word, or zero if it does not fit. */
union unwind_quick_rule unwind_make_quick(const struct unwind_abi *abi,
					  const struct unwind_rule *rule)
{
	const u8 handled = UNWIND_RULE_CFA_LOADED | UNWIND_RULE_CFA_BOUND | UNWIND_RULE_RA_SIGNED;
	union unwind_quick_rule quick = { .method = rule->method };

	if (rule->flags & UNWIND_RULE_OUTERMOST)
		quick.flags = QUICK_OUTERMOST;
	else if ((rule->flags & ~handled) || !set_cfa(abi, rule, &quick) ||
		 !set_ra_and_fp(abi, rule, &quick) || !set_aux(rule, &quick))
		quick.word = 0;

	return quick;
}
