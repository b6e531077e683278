/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Nearly all rules only add a constant to SP or to the frame pointer, and load one or
 * two words from there. The loop over frames takes those in a form of one word.
 */
#ifndef _KERNEL_UNWIND_USER_QUICK_H
#define _KERNEL_UNWIND_USER_QUICK_H

#include <linux/unwind_user_arch.h>

#include "task_memory.h"

/* The rule has this form, and counts from SP, from the frame pointer or from the word at SP. */
#define QUICK_FROM_SP		BIT(0)
#define QUICK_FROM_FP		BIT(1)
#define QUICK_FROM_BACK_CHAIN	BIT(2)
/* The rest are the UNWIND_RULE_* flags and the UNWIND_LOST states of the same names. */
#define QUICK_OUTERMOST		BIT(3)
#define QUICK_CFA_BOUND		BIT(4)
#define QUICK_FP_LOST		BIT(5)
/* The rule was read from code. The loop over frames does not take it; guess.c does. */
#define QUICK_GUESS		BIT(6)
/* Whatever the rule is, a call leaves this address. */
#define QUICK_AFTER_CALL	BIT(7)

/* Only in &unwind_quick_rule.guess_flags: the rule holds if the word after the RA is its SP. */
#define QUICK_SP_SAVED		QUICK_GUESS

/* For &unwind_quick_rule.aux_offset. No slot is at an odd offset. */
#define QUICK_AUX_SAME		0
#define QUICK_AUX_LOST		UNWIND_USER_AUX_LOST

/**
 * union unwind_quick_rule - a rule in one word, which is zero if the rule does not fit
 * @flags: QUICK_*
 * @method: as in the rule
 * @guess_flags: with QUICK_GUESS, what @flags would otherwise be
 * @fp_gap: how far the saved frame pointer is below the return address, or 0 if none is
 * @aux_offset: where &unwind_abi.aux is saved, from the CFA, or QUICK_AUX_*
 * @ra_offset: where the return address is, from the caller's SP
 * @sp_offset: what to add for the caller's SP. With QUICK_FROM_SP, it is a positive number of
 *	       words, so such a step needs no check.
 * @word: all of them
 */
union unwind_quick_rule {
	struct {
		u8	flags;
		union {
			u8	method;
			u8	guess_flags;
		};
		u8	fp_gap;
		s8	aux_offset;
		s16	ra_offset;
		s16	sp_offset;
	};
	u64	word;
};

union unwind_quick_rule unwind_make_quick(const struct unwind_abi *abi,
					  const struct unwind_rule *rule);

/*
 * Find the caller of a frame, if that goes without any hitch. If not, unwind_user_apply()
 * finds out why. Always inline, so that what does not apply to a constant @abi folds away.
 * The frame's SP must be aligned.
 *
 * The rule may be changing in the cache, which the caller finds out afterwards. No mix of
 * values can do worse than read a wrong word of the task's memory.
 */
static __always_inline bool unwind_quick_step(const struct unwind_abi *abi,
					      const union unwind_quick_rule *rule,
					      const struct unwind_user_frame *frame,
					      struct unwind_user_frame *caller)
{
	unsigned long sp, slot, ra, fp = frame->fp;

	if (likely(rule->flags & QUICK_FROM_SP)) {
		if (unlikely(abi->can_lose_sp && frame->sp_lost))
			return false;
		sp = frame->sp + rule->sp_offset;
		caller->sp_lost = false;
	} else {
		/* Only an ABI with a save area below the CFA has a back chain. */
		if (abi->sp_offset && (rule->flags & QUICK_FROM_BACK_CHAIN)) {
			if (!unwind_try_word(frame->sp, abi->word_size, &sp))
				return false;
		} else {
			if (unlikely(!(rule->flags & QUICK_FROM_FP) || fp == UNWIND_USER_FP_LOST))
				return false;
			sp = fp;
		}

		sp += rule->sp_offset;
		if (unlikely(sp <= frame->sp || sp % abi->word_size))
			return false;
		caller->sp_lost = abi->can_lose_sp && (rule->flags & QUICK_CFA_BOUND);
	}

	slot = sp + rule->ra_offset;
	if (rule->fp_gap) {
		if (abi->sp_offset ? !unwind_try_save_area(slot, &fp, &ra) :
		    !unwind_try_pair(slot - rule->fp_gap, rule->fp_gap, abi->word_size, &fp, &ra))
			return false;
	} else {
		if (!unwind_try_word(slot, abi->word_size, &ra))
			return false;
		if (abi->sp_offset && (rule->flags & QUICK_FP_LOST))
			fp = UNWIND_USER_FP_LOST;
	}

	caller->ip = arch_unwind_user_strip(ra);
	caller->sp = sp;
	caller->fp = fp;
	caller->method = rule->method;

	/* Hardly any frame needs the register, so only note where it is. */
	caller->aux_slot = abi->aux != UNWIND_REG_NONE ? frame->aux_slot : 0;
	if (abi->aux != UNWIND_REG_NONE && rule->aux_offset != QUICK_AUX_SAME)
		caller->aux_slot = sp - abi->sp_offset + rule->aux_offset;
	return true;
}

#endif /* _KERNEL_UNWIND_USER_QUICK_H */
