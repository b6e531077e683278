// SPDX-License-Identifier: GPL-2.0
/*
 * Get back a register that a rule counts from, and that the walk has lost or has not followed.
 */
#include <linux/nospec.h>
#include <linux/unwind_code_arch.h>

#include "apply.h"
#include "order.h"
#include "recover.h"

int unwind_user_read_code(const struct unwind_user_state *state, void *dst, unsigned long addr,
			  u32 len)
{
	struct unwind_walk *walk = container_of(state->io, struct unwind_walk, io);
	const struct unwind_object *object = unwind_recent_object(&walk->objects, unwind_pc(state));
	struct unwind_query *query;
	int err;

	if (!object)
		return -ENOENT;

	query = unwind_query_begin(walk, state, object);
	err = unwind_query_read_code(query, dst, addr, len);
	unwind_query_end(query);
	return err;
}

/* Ask all methods afresh: for the row of the frame's table, or else for any rule. */
static int decode(struct unwind_walk *walk, const struct unwind_user_state *state,
		  struct unwind_row *row, struct unwind_rule *rule)
{
	const struct unwind_object *object = unwind_object_of(walk, state);
	struct unwind_query *query;
	int err;

	if (IS_ERR(object))
		return PTR_ERR(object);

	query = unwind_query_begin(walk, state, object);
	query->methods = unwind_all_methods;
	err = row ? unwind_find_row(query, unwind_pc(state)) : unwind_ask_methods(query, rule);
	unwind_query_end(query);
	if (row)
		*row = query->row;
	return err;
}

/*
 * After a %UNWIND_RULE_CFA_BOUND step, the frame's table or its signal frame may give SP away.
 * Return: 0 if @state now has it, or else why not.
 */
static int recover_sp(struct unwind_walk *walk, struct unwind_user_state *state,
		      const struct unwind_rule *rule)
{
	struct unwind_row *row = &walk->recovery.row;
	unsigned long sp;
	int err = 0;

	row->rule = *rule;
	if (unwind_user_is_table(rule->method))
		err = decode(walk, state, row, NULL);
	else if (rule->method != UNWIND_USER_SIGNAL)
		return -ENOENT;

	err = err ?: arch_unwind_user_recover_sp(state, row, &sp);
	if (err)
		return err;
	if (sp < state->sp)
		return -ENOENT;

	state->sp = sp;
	state->sp_lost = false;
	return 0;
}

/*
 * A few callers count their CFA from an unusual register: OpenSSL's AES-GCM from %rax, which its
 * subroutine leaves alone. Others use &unwind_abi.aux, of which SFrame says nothing. Following
 * every register would make every frame more expensive. Instead, the steps since the interrupted
 * frame are taken again, with that one register as the one to follow.
 *
 * @state is a copy of the cursor, and is spoilt. @step is working memory, but for its rule.
 * Return: 0 if the steps have led to the same frame again, whose @reg is then in @value.
 */
static int replay(struct unwind_walk *walk, struct unwind_user_state *state,
		  struct unwind_step *step, u8 reg, unsigned long *value)
{
	const unsigned long *entry = walk->next_entry - 1 - state->depth;
	const unsigned long sp = state->sp;
	struct unwind_rule *rule = &walk->recovery.row.rule;

	walk->recovery.abi = *state->abi;
	walk->recovery.abi.aux = reg;
	state->abi = &walk->recovery.abi;
	if (!(state->regs || state->signal_regs) || unwind_load_interrupted(state))
		return -ENOENT;

	for (; entry < walk->next_entry - 1; entry++) {
		state->ip = *entry;
		if (decode(walk, state, NULL, rule) ||
		    unwind_apply(state, rule, &step->caller) != UNWIND_USER_STEPPED)
			return -ENOENT;
		*state = step->caller;
	}
	return state->sp == sp ? unwind_get_reg(state, reg, value) : -ENOENT;
}

/* Return: 0 if the CFA of the step's rule now counts from SP, or else -ENOENT. */
static int replay_for_cfa(struct unwind_walk *walk, struct unwind_user_state *copy,
			  struct unwind_step *step)
{
	const struct unwind_abi *abi = copy->abi;
	struct unwind_cfa *cfa = &step->rule.cfa;
	unsigned long value;
	long offset;

	if (!unwind_user_is_table(step->rule.method) || cfa->reg == abi->sp || cfa->reg == abi->fp ||
	    cfa->reg >= UNWIND_CODE_NR_REGS || copy->depth > UNWIND_MAX_REPLAYED_FRAMES ||
	    replay(walk, copy, step, array_index_nospec(cfa->reg, UNWIND_CODE_NR_REGS), &value))
		return -ENOENT;

	offset = value - copy->sp + cfa->offset;
	cfa->reg = abi->sp;
	cfa->offset = offset;
	step->is_replayed = true;
	return cfa->offset == offset ? 0 : -ENOENT;
}

/**
 * unwind_apply_with_recovery - apply a rule that has failed for want of a register
 * @walk: the trace
 * @state: the frame, which was recorded last
 * @step: has the rule, and receives the caller
 *
 * Return: as unwind_apply().
 */
enum unwind_user_outcome unwind_apply_with_recovery(struct unwind_walk *walk,
						    const struct unwind_user_state *state,
						    struct unwind_step *step)
{
	struct unwind_user_state *copy = &walk->recovery.state;
	int err;

	*copy = *state;
	if (state->sp_lost)
		err = recover_sp(walk, copy, &step->rule);
	else
		err = replay_for_cfa(walk, copy, step);
	if (err)
		return unwind_outcome_of(err);

	return unwind_apply(state->sp_lost ? copy : state, &step->rule, &step->caller);
}
