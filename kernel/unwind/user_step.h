/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Apply a rule to a frame: the one place that reads the stack.
 *
 * What every frame needs is inline, so that it folds with a constant ABI into
 * the loop in user.c. What is rare is in user_step.c.
 */
#ifndef _KERNEL_UNWIND_USER_STEP_H
#define _KERNEL_UNWIND_USER_STEP_H

#include "user_access.h"

enum unwind_user_outcome unwind_user_outcome_of(int err);
int unwind_user_load_interrupted(struct unwind_user_state *state);
enum unwind_user_outcome unwind_user_apply(struct unwind_user_state *state,
					   const struct unwind_rule *rule);

static __always_inline void unwind_user_move(struct unwind_user_state *state,
					     const struct unwind_abi *abi,
					     const struct unwind_rule *rule, unsigned long cfa,
					     unsigned long ra, unsigned long fp)
{
	state->ip = arch_unwind_user_strip(ra);
	state->sp = cfa + abi->sp_offset;
	state->sp_lost = rule->flags & UNWIND_RULE_CFA_BOUND;
	state->fp = fp;
	state->method = rule->method;

	/* Hardly any frame needs the register, so only note where it is. */
	if (abi->aux != UNWIND_REG_NONE && rule->aux.how != UNWIND_SAME) {
		state->aux_how = rule->aux.how;
		state->aux = cfa + rule->aux.offset;
	}
}

/*
 * Step out of a frame that has made a call, if its rule is of the everyday kind
 * and all goes well. Otherwise change nothing: unwind_user_apply() finds out why.
 */
static __always_inline bool unwind_user_try_apply(struct unwind_user_state *state,
						  const struct unwind_abi *abi,
						  const struct unwind_rule *rule)
{
	unsigned long cfa, ra, fp = state->fp;

	if (rule->cfa.reg == abi->sp && !state->sp_lost)
		cfa = state->sp;
	else if (likely(rule->cfa.reg == abi->fp && fp != UNWIND_USER_FP_LOST))
		cfa = fp;
	else
		return false;
	cfa += rule->cfa.offset;

	if (rule->flags & ~(UNWIND_RULE_RA_SIGNED | UNWIND_RULE_CFA_BOUND)) {
		if (rule->flags != UNWIND_RULE_CFA_LOADED || !unwind_user_try_word(abi, cfa, &cfa))
			return false;
		cfa += rule->cfa.addend;
	}

	if (unlikely(cfa + abi->sp_offset <= state->sp || (cfa & (abi->word_size - 1))))
		return false;

	if (unlikely(rule->ra.how != UNWIND_AT_CFA ||
		     !unwind_user_try_word(abi, cfa + rule->ra.offset, &ra)))
		return false;

	if (rule->fp.how == UNWIND_AT_CFA) {
		if (unlikely(!unwind_user_try_word(abi, cfa + rule->fp.offset, &fp)))
			return false;
	} else if (rule->fp.how != UNWIND_SAME) {
		if (unlikely(rule->fp.how != UNWIND_LOST))
			return false;
		fp = UNWIND_USER_FP_LOST;
	}

	unwind_user_move(state, abi, rule, cfa, ra, fp);
	return true;
}

#endif /* _KERNEL_UNWIND_USER_STEP_H */
