/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Nearly all rules only add a constant to SP or to the frame pointer, and load one or two words
 * from there. The fast loop takes those in a form of one word.
 */
#ifndef _KERNEL_UNWIND_USER_FAST_RULE_H
#define _KERNEL_UNWIND_USER_FAST_RULE_H

#include <linux/unwind_user_arch.h>

/*
 * The caller's SP is SP or the frame pointer, plus &unwind_fast_rule.sp_offset. From SP, that is a
 * positive number of words, so such a step needs no check.
 */
#define FAST_FROM_SP		BIT(0)
#define FAST_FROM_FP		BIT(1)
/* Or it is the word at such a sum: of the frame pointer with FAST_FROM_FP, and else of SP. */
#define FAST_SP_LOADED		BIT(2)
/* Then, the other slots count from that word's place and not from its value. */
#define FAST_BESIDE_SP		BIT(3)
/* These are %UNWIND_RULE_CFA_BOUND, %UNWIND_LOST and %UNWIND_USER_CODE. */
#define FAST_CFA_BOUND		BIT(4)
#define FAST_FP_LOST		BIT(5)
#define FAST_GUESS		BIT(6)
/* Whatever the rule is, a caller can be at this address; see &enum unwind_origin. */
#define FAST_IS_RETURN		BIT(7)

/* For &unwind_fast_rule.aux_offset. No slot is at an odd offset. */
#define FAST_AUX_SAME		0
#define FAST_AUX_LOST		UNWIND_USER_AUX_LOST

/**
 * struct unwind_fast_rule - a rule that needs only a few numbers
 * @flags: FAST_*. With none of the first three, the rule does not fit.
 * @method: as in the rule, or %UNWIND_USER_END for any that is %UNWIND_RULE_OUTERMOST
 * @fp_gap: how far the saved frame pointer is below the return address, or 0 if none is saved
 * @aux_offset: where &unwind_abi.aux is saved, from the CFA, or FAST_AUX_*
 * @slot_offset: where the lower of those two is, from the caller's SP
 * @sp_offset: what to add for the caller's SP
 */
struct unwind_fast_rule {
	unsigned int	flags;
	unsigned int	method;
	unsigned long	fp_gap;
	long		aux_offset;
	long		slot_offset;
	long		sp_offset;
};

/* The same in one word, as the cache has it. */
struct unwind_packed_rule {
	u8	flags;
	u8	method;
	u8	fp_gap;
	s8	aux_offset;
	s16	slot_offset;
	s16	sp_offset;
};

/* Convert either way. */
#define unwind_convert_fast(type, rule) ((type) {					\
	(rule).flags, (rule).method, (rule).fp_gap, (rule).aux_offset, (rule).slot_offset,	\
	(rule).sp_offset,								\
})

/* This and the next two return whether their part of @rule fits. */
static __always_inline bool fast_set_sp(const struct unwind_abi *abi,
					const struct unwind_rule *rule,
					struct unwind_fast_rule *fast)
{
	long offset = (long)rule->cfa.offset + abi->sp_offset;

	if (rule->cfa.reg == abi->fp)
		fast->flags |= FAST_FROM_FP;
	else if (rule->cfa.reg != abi->sp)
		return false;

	if (rule->flags & UNWIND_RULE_CFA_LOADED) {
		if (rule->cfa.has_link || rule->cfa.addend + abi->sp_offset)
			return false;
		fast->flags |= FAST_SP_LOADED;
		offset = rule->cfa.offset;
	} else if (rule->cfa.reg == abi->sp) {
		if (offset <= 0 || (rule->flags & UNWIND_RULE_CFA_BOUND))
			return false;
		fast->flags |= FAST_FROM_SP;
	}

	if (rule->flags & UNWIND_RULE_CFA_BOUND)
		fast->flags |= FAST_CFA_BOUND;

	/* With whole words, a lost frame pointer misaligns SP and so needs no test of its own. */
	fast->sp_offset = offset;
	return (s16)offset == offset && !(offset % abi->word_size);
}

static __always_inline bool fast_set_ra_and_fp(const struct unwind_abi *abi,
					       const struct unwind_rule *rule,
					       struct unwind_fast_rule *fast)
{
	long gap = (long)rule->ra.offset - rule->fp.offset;
	long offset = (long)rule->ra.offset - abi->sp_offset;

	if (rule->ra.how == UNWIND_AT_REG && rule->ra.reg == rule->cfa.reg &&
	    (fast->flags & FAST_SP_LOADED)) {
		fast->flags |= FAST_BESIDE_SP;
		offset = (long)rule->ra.offset - rule->cfa.offset;
	} else if (rule->ra.how != UNWIND_AT_CFA) {
		return false;
	}

	if (rule->fp.how == UNWIND_LOST) {
		fast->flags |= FAST_FP_LOST;
		/* The checks may find it in the frame record. */
		if (rule->method == UNWIND_USER_CODE && abi->fp_rule.fp.how != UNWIND_LOST)
			return false;
	} else if (rule->fp.how != UNWIND_SAME) {
		if (rule->fp.how != rule->ra.how || rule->fp.reg != rule->ra.reg || gap <= 0 ||
		    gap > U8_MAX)
			return false;
		fast->fp_gap = gap;
		offset -= gap;
	}

	fast->slot_offset = offset;
	return (s16)offset == offset;
}

static __always_inline bool fast_set_aux(const struct unwind_rule *rule,
					 struct unwind_fast_rule *fast)
{
	if (rule->aux.how != UNWIND_AT_CFA) {
		fast->aux_offset = rule->aux.how == UNWIND_SAME ? FAST_AUX_SAME : FAST_AUX_LOST;
		return true;
	}

	fast->aux_offset = rule->aux.offset;
	return (s8)rule->aux.offset == rule->aux.offset && fast->aux_offset != FAST_AUX_SAME;
}

/* Return: the fast form of @rule. Inline, so that a constant rule folds. */
static __always_inline struct unwind_fast_rule unwind_make_fast(const struct unwind_abi *abi,
							       const struct unwind_rule *rule)
{
	const u8 handled = UNWIND_RULE_CFA_LOADED | UNWIND_RULE_CFA_BOUND | UNWIND_RULE_RA_SIGNED;
	struct unwind_fast_rule fast = { .method = rule->method };

	if (rule->flags & UNWIND_RULE_OUTERMOST)
		fast.method = UNWIND_USER_END;
	else if ((rule->flags & ~handled) || !fast_set_sp(abi, rule, &fast) ||
		 !fast_set_ra_and_fp(abi, rule, &fast) || !fast_set_aux(rule, &fast))
		fast.flags = 0;
	else if (rule->method == UNWIND_USER_CODE)
		fast.flags |= FAST_GUESS;

	return fast;
}

#endif /* _KERNEL_UNWIND_USER_FAST_RULE_H */
