// SPDX-License-Identifier: GPL-2.0
/*
 * Apply any rule to any frame, and say why if that fails.
 */
#include "step.h"

/* Return: how a trace ends that cannot go on because of @err, from a lookup or a read. */
enum unwind_user_outcome unwind_user_outcome_of(int err)
{
	switch (err) {
	case -ENOENT:
		return UNWIND_USER_NO_INFO;
	case -EFAULT:
		return UNWIND_USER_FAULT;
	case -E2BIG:
		return UNWIND_USER_LIMIT;
	case -EAGAIN:
		return UNWIND_USER_NOT_RESIDENT;
	default:
		return UNWIND_USER_BAD_TABLE;
	}
}

/* Fill in the frame from wherever all its registers are. */
int unwind_user_load_interrupted(struct unwind_user_state *state)
{
	const struct unwind_abi *abi = state->abi;
	int err;

	err = arch_unwind_user_reg(state, abi->pc, &state->ip) ?:
	      arch_unwind_user_reg(state, abi->sp, &state->sp) ?:
	      arch_unwind_user_reg(state, abi->fp, &state->fp);
	if (err)
		return err;

	/* A failed authentication leaves a poisoned address. */
	state->ip = arch_unwind_user_strip(state->ip);
	state->sp_lost = false;
	state->aux_slot = 0;

	return abi->aux == UNWIND_REG_NONE ? 0 : arch_unwind_user_reg(state, abi->aux, &state->aux);
}

/* Return: 0, -ENOENT if the frame's value of @reg is not known, or a read error. */
int unwind_user_get_reg(const struct unwind_user_state *state, u8 reg, unsigned long *value)
{
	const struct unwind_abi *abi = state->abi;

	if (reg == UNWIND_REG_NONE)
		return -ENOENT;

	if (reg == abi->sp) {
		*value = state->sp;
		return state->sp_lost ? -ENOENT : 0;
	}
	if (reg == abi->fp) {
		*value = state->fp;
		return state->fp == UNWIND_USER_FP_LOST ? -ENOENT : 0;
	}
	if (reg == abi->aux) {
		if (state->aux_slot & UNWIND_USER_AUX_LOST)
			return -ENOENT;
		if (state->aux_slot)
			return unwind_user_read_word(state, state->aux_slot, value);
		*value = state->aux;
		return 0;
	}

	if (reg == abi->vg || unwind_user_has_regs(state))
		return arch_unwind_user_reg(state, reg, value);
	return -ENOENT;
}

/* @link receives the register or the loaded word that the CFA is counted from. */
static int get_cfa(const struct unwind_user_state *state, const struct unwind_rule *rule,
		   unsigned long *cfa, unsigned long *link)
{
	unsigned long index;
	int err;

	err = unwind_user_get_reg(state, rule->cfa.reg, link);
	if (err)
		return err;
	*cfa = *link + rule->cfa.offset;

	if (rule->flags & UNWIND_RULE_CFA_INDEXED) {
		err = unwind_user_get_reg(state, rule->cfa.index, &index);
		if (err)
			return err;
		*cfa += index * rule->cfa.scale;
	}

	if (rule->flags & UNWIND_RULE_CFA_LOADED) {
		err = unwind_user_read_word(state, *cfa, link);
		if (err)
			return err;
		*cfa = *link + rule->cfa.addend;
	}
	return 0;
}

/* Find the value that the caller has in @reg. Return: as unwind_user_get_reg(). */
static int get_saved(const struct unwind_user_state *state, const struct unwind_loc *loc,
		     u8 reg, unsigned long cfa, unsigned long *value)
{
	unsigned long base;
	int err;

	switch (loc->how) {
	case UNWIND_SAME:
		return unwind_user_get_reg(state, reg, value);
	case UNWIND_AT_CFA:
		return unwind_user_read_word(state, cfa + loc->offset, value);
	case UNWIND_AT_REG:
		return unwind_user_get_reg(state, loc->reg, &base) ?:
		       unwind_user_read_word(state, base + loc->offset, value);
	case UNWIND_IN_REG:
		err = unwind_user_get_reg(state, loc->reg, &base);
		if (!err)
			*value = base + loc->offset;
		return err;
	default:
		return -ENOENT;
	}
}

/* Every step must move up the stack, but for the few kinds that a trace has few of. */
static bool is_plausible(const struct unwind_user_state *state, const struct unwind_rule *rule,
			 unsigned long cfa, bool other_stack)
{
	unsigned long sp = cfa + state->abi->sp_offset;

	if (cfa & (state->abi->word_size - 1))
		return false;

	/* A handler may have run on an alternate stack. */
	if (other_stack || (rule->flags & UNWIND_RULE_SIGNAL))
		return true;

	/* With no frame, the return address is in a register or the caller's save area. */
	if (sp == state->sp)
		return unwind_user_has_regs(state) &&
		       (rule->ra.how != UNWIND_AT_CFA || cfa + rule->ra.offset >= sp);

	return sp > state->sp;
}

static enum unwind_user_outcome cross_signal(struct unwind_user_state *state,
					     unsigned long sigcontext)
{
	int err;

	state->regs = NULL;
	state->sigcontext = sigcontext;
	state->method = UNWIND_USER_SIGNAL;

	err = sigcontext ? unwind_user_load_interrupted(state) : -EFAULT;
	return err ? unwind_user_outcome_of(err) : UNWIND_USER_INTERRUPTED;
}

/* Of a caller's registers, only those in its &unwind_user_frame are known. */
static void move_to_caller(struct unwind_user_state *state, const struct unwind_rule *rule,
			   unsigned long cfa, unsigned long ra, unsigned long fp)
{
	state->ip = arch_unwind_user_strip(ra);
	state->sp = cfa + state->abi->sp_offset;
	state->fp = fp;
	state->sp_lost = rule->flags & UNWIND_RULE_CFA_BOUND;
	state->method = rule->method;
	state->regs = NULL;
	state->sigcontext = 0;

	if (rule->aux.how == UNWIND_AT_CFA)
		state->aux_slot = cfa + rule->aux.offset;
	else if (rule->aux.how != UNWIND_SAME)
		state->aux_slot = UNWIND_USER_AUX_LOST;
}

/**
 * unwind_user_apply - step from a frame to its caller
 * @state: the frame, and afterwards the caller. Unchanged on %UNWIND_USER_NO_INFO and
 *	   %UNWIND_USER_BAD_FRAME.
 * @rule: how to get there
 * @other_stack: the caller may be on another stack, which may be a lower one
 *
 * Return: the outcome.
 */
enum unwind_user_outcome unwind_user_apply(struct unwind_user_state *state,
					   const struct unwind_rule *rule, bool other_stack)
{
	const struct unwind_abi *abi = state->abi;
	unsigned long cfa, link, ra, fp;
	int err;

	if (rule->flags & UNWIND_RULE_OUTERMOST)
		return UNWIND_USER_OUTERMOST;

	err = get_cfa(state, rule, &cfa, &link);
	if (err)
		return unwind_user_outcome_of(err);

	if (rule->flags & UNWIND_RULE_SIGCONTEXT)
		return cross_signal(state, cfa);

	/* Zero ends a chain of frame pointers. Where there was no chain, it is chance. */
	if (rule->method == UNWIND_USER_FP && !link)
		return unwind_user_is_fp(state->method) ? UNWIND_USER_OUTERMOST :
							  UNWIND_USER_NO_INFO;

	if (!is_plausible(state, rule, cfa, other_stack))
		return UNWIND_USER_BAD_FRAME;

	if (rule->ra.how == UNWIND_SAME && !abi->has_link_register)
		return UNWIND_USER_NO_INFO;

	err = get_saved(state, &rule->ra, abi->ra, cfa, &ra);
	if (err)
		return unwind_user_outcome_of(err);

	/* The caller may well do without its frame pointer. */
	err = get_saved(state, &rule->fp, abi->fp, cfa, &fp);
	if (err == -ENOENT)
		fp = UNWIND_USER_FP_LOST;
	else if (err)
		return unwind_user_outcome_of(err);

	move_to_caller(state, rule, cfa, ra, fp);
	return rule->flags & UNWIND_RULE_SIGNAL ? UNWIND_USER_INTERRUPTED : UNWIND_USER_STEPPED;
}
