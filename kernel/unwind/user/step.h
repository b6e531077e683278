/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Apply a rule to a frame: the one place that reads the stack.
 *
 * What every frame needs is inline, so that it folds with a constant ABI into
 * the loop in user.c. What is rare is in user_step.c.
 */
#ifndef _KERNEL_UNWIND_USER_STEP_H
#define _KERNEL_UNWIND_USER_STEP_H

#include "access.h"

enum unwind_user_outcome unwind_user_outcome_of(int err);
int unwind_user_load_interrupted(struct unwind_user_state *state);
void unwind_user_classify(const struct unwind_abi *abi, struct unwind_rule *rule);
enum unwind_user_outcome unwind_user_apply(struct unwind_user_state *state,
					   const struct unwind_rule *rule);
enum unwind_user_outcome unwind_user_switch_stack(struct unwind_user_state *state,
						  const struct unwind_rule *rule);

static __always_inline void unwind_user_move(struct unwind_user_frame *frame,
					     const struct unwind_abi *abi,
					     const struct unwind_rule *rule, unsigned long cfa,
					     unsigned long ra, unsigned long fp)
{
	frame->ip = arch_unwind_user_strip(ra);
	frame->sp = cfa + abi->sp_offset;
	frame->fp = fp;
	frame->method = rule->method;

	if (abi->can_lose_sp)
		frame->sp_lost = rule->flags & UNWIND_RULE_CFA_BOUND;

	/* Hardly any frame needs the register, so only note where it is. */
	if (abi->aux != UNWIND_REG_NONE && rule->aux.how != UNWIND_SAME) {
		frame->aux_how = rule->aux.how;
		frame->aux = cfa + rule->aux.offset;
	}
}

/*
 * Step out of a frame, if its rule is of the everyday kind and all goes well.
 * Otherwise change nothing: unwind_user_apply() finds out why.
 */
static __always_inline bool unwind_user_try_apply(struct unwind_user_frame *frame,
						  const struct unwind_abi *abi,
						  const struct unwind_rule *rule)
{
	unsigned long cfa, ra, fp = frame->fp;

	if (unlikely(!(rule->flags & UNWIND_RULE_EVERYDAY)))
		return false;

	if (rule->cfa.reg == abi->sp) {
		if (unlikely(abi->can_lose_sp && frame->sp_lost))
			return false;
		cfa = frame->sp + rule->cfa.offset;
	} else {
		if (unlikely(fp == UNWIND_USER_FP_LOST))
			return false;
		cfa = fp + rule->cfa.offset;
	}

	if (unlikely(rule->flags & UNWIND_RULE_CFA_LOADED)) {
		if (!unwind_user_try_word(cfa, &cfa))
			return false;
		cfa += rule->cfa.addend;
	}

	if (unlikely(cfa + abi->sp_offset <= frame->sp || cfa % sizeof(long)))
		return false;

	if (likely(rule->fp.how == UNWIND_AT_CFA)) {
		if (!unwind_user_try_pair(cfa + rule->fp.offset,
					  (long)rule->ra.offset - rule->fp.offset, &fp, &ra))
			return false;
	} else {
		if (!unwind_user_try_word(cfa + rule->ra.offset, &ra))
			return false;
		if (rule->fp.how == UNWIND_LOST)
			fp = UNWIND_USER_FP_LOST;
	}

	unwind_user_move(frame, abi, rule, cfa, ra, fp);
	return true;
}

#endif /* _KERNEL_UNWIND_USER_STEP_H */
