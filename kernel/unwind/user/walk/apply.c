// SPDX-License-Identifier: GPL-2.0
/*
 * Apply any rule to any frame, and say why if that fails.
 */
#include "apply.h"
#include "check.h"

/* Return: how a trace ends that cannot go on because of @err, from a lookup or a read. */
enum unwind_user_outcome unwind_outcome_of(int err)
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
int unwind_load_interrupted(struct unwind_user_state *state)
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
	state->depth = 0;

	return abi->aux == UNWIND_REG_NONE ? 0 : arch_unwind_user_reg(state, abi->aux, &state->aux);
}

/* Return: 0, -ENOENT if the frame's value of @reg is not known, or a read error. */
int unwind_get_reg(const struct unwind_user_state *state, u8 reg, unsigned long *value)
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

	err = unwind_get_reg(state, rule->cfa.reg, link);
	if (err)
		return err;
	*cfa = *link + rule->cfa.offset;

	if (rule->flags & UNWIND_RULE_CFA_INDEXED) {
		err = unwind_get_reg(state, rule->cfa.index, &index);
		if (err)
			return err;
		*cfa += index * rule->cfa.scale;
	} else if (rule->cfa.has_link) {
		err = unwind_user_read_word(state, *cfa, cfa);
		if (err)
			return err;
		*cfa += rule->cfa.link_offset;
	}

	if (rule->flags & UNWIND_RULE_CFA_LOADED) {
		err = unwind_user_read_word(state, *cfa, link);
		if (err)
			return err;
		*cfa = *link + rule->cfa.addend;
	}
	return 0;
}

/* Find the value that the caller has in @reg. Return: as unwind_get_reg(). */
static int get_saved(const struct unwind_user_state *state, const struct unwind_loc *loc,
		     u8 reg, unsigned long cfa, unsigned long *value)
{
	unsigned long base;
	int err;

	switch (loc->how) {
	case UNWIND_SAME:
		return unwind_get_reg(state, reg, value);
	case UNWIND_AT_CFA:
		return unwind_user_read_word(state, cfa + loc->offset, value);
	case UNWIND_AT_REG:
		return unwind_get_reg(state, loc->reg, &base) ?:
		       unwind_user_read_word(state, base + loc->offset, value);
	case UNWIND_IN_REG:
		err = unwind_get_reg(state, loc->reg, &base);
		if (!err)
			*value = base + loc->offset;
		return err;
	default:
		return -ENOENT;
	}
}

static enum unwind_user_outcome cross_signal(struct unwind_user_state *caller,
					     unsigned long signal_regs)
{
	int err;

	caller->regs = NULL;
	caller->signal_regs = signal_regs;

	err = signal_regs ? unwind_load_interrupted(caller) : -EFAULT;
	return err ? unwind_outcome_of(err) : UNWIND_USER_INTERRUPTED;
}

/*
 * Return: whether the frame pointer has been restored already, though the table has it saved where
 * it points. GCC leaves it so in the epilogue of a function that realigns its stack. The register
 * then no longer points into the frame.
 */
static bool is_fp_restored(const struct unwind_user_state *state, const struct unwind_loc *saved,
			   unsigned long cfa)
{
	return !state->depth && saved->how == UNWIND_AT_REG && saved->reg == state->abi->fp &&
	       !saved->offset && state->fp - state->sp >= cfa - state->sp && cfa > state->sp;
}

/* Of a caller's registers, only those in its &unwind_user_frame are known. */
static int restore_registers(const struct unwind_user_state *state, const struct unwind_rule *rule,
			     unsigned long cfa, struct unwind_user_state *caller)
{
	const struct unwind_abi *abi = state->abi;
	int err;

	if (rule->ra.how == UNWIND_SAME && !abi->has_link_register)
		return -ENOENT;

	err = get_saved(state, &rule->ra, abi->ra, cfa, &caller->ip);
	if (err)
		return err;

	/* The caller may well do without its frame pointer. */
	if (!is_fp_restored(state, &rule->fp, cfa))
		err = get_saved(state, &rule->fp, abi->fp, cfa, &caller->fp);
	if (err == -ENOENT)
		caller->fp = UNWIND_USER_FP_LOST;
	else if (err)
		return err;

	caller->ip = arch_unwind_user_strip(caller->ip);
	caller->sp = cfa + abi->sp_offset;
	caller->sp_lost = rule->flags & UNWIND_RULE_CFA_BOUND;

	if (rule->aux.how == UNWIND_AT_CFA)
		caller->aux_slot = cfa + rule->aux.offset;
	else if (rule->aux.how != UNWIND_SAME)
		caller->aux_slot = UNWIND_USER_AUX_LOST;
	return 0;
}

/**
 * unwind_apply - work out the caller of a frame
 * @state: the frame
 * @rule: how to get there
 * @caller: the result, after %UNWIND_USER_STEPPED and %UNWIND_USER_INTERRUPTED
 *
 * Return: the outcome.
 */
enum unwind_user_outcome unwind_apply(const struct unwind_user_state *state,
				      const struct unwind_rule *rule,
				      struct unwind_user_state *caller)
{
	enum unwind_user_outcome outcome;
	unsigned long cfa, link;
	int err;

	if (rule->flags & UNWIND_RULE_OUTERMOST)
		return UNWIND_USER_OUTERMOST;

	unwind_charge(state->io, UNWIND_WORK_PER_RULE);
	err = get_cfa(state, rule, &cfa, &link);
	if (err)
		return unwind_outcome_of(err);

	*caller = *state;
	caller->method = rule->method;
	if (rule->flags & UNWIND_RULE_SIGCONTEXT)
		return cross_signal(caller, cfa);

	outcome = unwind_check_cfa(state, rule, cfa, link);
	if (outcome != UNWIND_USER_STEPPED)
		return outcome;

	err = restore_registers(state, rule, cfa, caller);
	if (rule->flags & UNWIND_RULE_SIGNAL) {
		/* Only a table knows of this signal, and not where all registers are. */
		caller->depth = 0;
		caller->regs = NULL;
		caller->signal_regs = 0;
		return err ? unwind_outcome_of(err) : UNWIND_USER_INTERRUPTED;
	}

	caller->depth++;
	if (cfa + state->abi->sp_offset < state->sp) {
		caller->switches++;
		caller->stack_low = caller->sp;
		return err ? UNWIND_USER_BAD_FRAME : UNWIND_USER_STEPPED;
	}
	return err ? unwind_outcome_of(err) : UNWIND_USER_STEPPED;
}
