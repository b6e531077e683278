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
	long offset = (long)rule->cfa.offset + abi->sp_offset;

	if (rule->flags & UNWIND_RULE_CFA_LOADED) {
		if (!abi->sp_offset || rule->cfa.reg != abi->sp || rule->cfa.offset)
			return false;
		quick->flags |= QUICK_FROM_BACK_CHAIN;
		offset += rule->cfa.addend;
	} else if (rule->cfa.reg == abi->sp) {
		if (offset <= 0 || offset % abi->word_size || (rule->flags & UNWIND_RULE_CFA_BOUND))
			return false;
		quick->flags |= QUICK_FROM_SP;
	} else if (rule->cfa.reg == abi->fp) {
		quick->flags |= QUICK_FROM_FP;
	} else {
		return false;
	}

	if (rule->flags & UNWIND_RULE_CFA_BOUND)
		quick->flags |= QUICK_CFA_BOUND;

	quick->sp_offset = offset;
	return quick->sp_offset == offset;
}

static bool set_ra_and_fp(const struct unwind_abi *abi, const struct unwind_rule *rule,
			  union unwind_quick_rule *quick)
{
	long gap = (long)rule->ra.offset - rule->fp.offset;
	long offset = (long)rule->ra.offset - abi->sp_offset;

	quick->ra_offset = offset;
	if (rule->ra.how != UNWIND_AT_CFA || quick->ra_offset != offset)
		return false;

	switch (rule->fp.how) {
	case UNWIND_AT_CFA:
		quick->fp_gap = gap;
		return abi->sp_offset ? gap == UNWIND_SAVE_AREA_GAP : gap && quick->fp_gap == gap;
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

static union unwind_quick_rule make_quick(const struct unwind_abi *abi,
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

static struct unwind_loc count_from_cfa(struct unwind_loc loc, struct unwind_cfa cfa)
{
	if (loc.how == UNWIND_AT_REG && loc.reg == cfa.reg)
		return unwind_at_cfa(loc.offset - cfa.offset);
	return loc;
}

/*
 * Where the caller provides a save area, an epilogue loads SP with the other registers, and
 * so does not show the frame's size. That follows if the area has its usual layout.
 *
 * Return: whether @rule is of this kind, and has been restated for that layout.
 */
static bool assume_usual_save_area(const struct unwind_abi *abi, struct unwind_rule *rule)
{
	if (!abi->sp_offset || rule->flags != UNWIND_RULE_CFA_LOADED ||
	    rule->cfa.addend != -abi->sp_offset || rule->ra.how != UNWIND_AT_REG ||
	    rule->ra.reg != rule->cfa.reg || rule->ra.offset + abi->word_size != rule->cfa.offset)
		return false;

	rule->flags = 0;
	rule->cfa.offset += rule->cfa.addend - abi->sp * abi->word_size;
	rule->ra = count_from_cfa(rule->ra, rule->cfa);
	rule->fp = count_from_cfa(rule->fp, rule->cfa);
	return true;
}

static noinline union unwind_quick_rule make_quick_guess(const struct unwind_abi *abi,
							 const struct unwind_rule *rule)
{
	struct unwind_rule restated = *rule;
	bool sp_is_saved = assume_usual_save_area(abi, &restated);
	union unwind_quick_rule quick = make_quick(abi, &restated);

	if (quick.word) {
		quick.guess_flags = quick.flags | (sp_is_saved ? QUICK_SP_SAVED : 0);
		quick.flags = QUICK_GUESS;
	}
	return quick;
}

/* Return: @rule in one word, or zero if it does not fit. */
union unwind_quick_rule unwind_make_quick(const struct unwind_abi *abi,
					  const struct unwind_rule *rule)
{
	if (rule->method == UNWIND_USER_CODE && !(rule->flags & UNWIND_RULE_OUTERMOST))
		return make_quick_guess(abi, rule);
	return make_quick(abi, rule);
}
