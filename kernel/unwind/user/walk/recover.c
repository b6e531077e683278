// SPDX-License-Identifier: GPL-2.0
/*
 * Get back a register that a rule counts from, and that the walk has lost or has not followed.
 */
#include <linux/nospec.h>
#include <linux/unwind_code_arch.h>

#include "../rules/cache.h"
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
 * How far SP is below the frame pointer follows from the file alone. Every trace that comes back
 * from JIT code asks, so the answer is cached among the rows, also if it is that nothing is known.
 */
static int find_sp_by_table(struct unwind_walk *walk, const struct unwind_user_state *state,
			    enum unwind_user_method table, unsigned long *sp)
{
	const struct unwind_object *object = unwind_object_of(walk, state);
	struct unwind_row *row = &walk->recovery.row;
	struct { unsigned long distance; int err; } answer;
	struct set_cache_key key;
	bool is_shared;

	if (IS_ERR(object))
		return PTR_ERR(object);
	if (state->fp == UNWIND_USER_FP_LOST)
		return -ENOENT;

	/* No table's row has the ID of an interrupted frame. */
	key.id = unwind_rule_id(object->id, state->abi, BIT(table), true);
	key.pos = state->ip - object->backing.origin;
	is_shared = object->id != UNWIND_ID_UNSHARED;
	if (is_shared && unwind_cache_lookup_row(unwind_rule_cache, key, &answer, sizeof(answer))) {
		*sp = state->fp - answer.distance;
		return answer.err;
	}

	answer.err = decode(walk, state, row, NULL) ?: arch_unwind_user_recover_sp(state, row, sp);
	answer.distance = answer.err ? 0 : state->fp - *sp;
	if (is_shared && (!answer.err || answer.err == -ENOENT))
		unwind_cache_insert_row(unwind_rule_cache, key, 0, 1, &answer, sizeof(answer));
	return answer.err;
}

/*
 * After a %UNWIND_RULE_CFA_BOUND step, the frame's table or its signal frame may give SP away.
 * Return: 0 if @state now has it, or else why not.
 */
static int recover_sp(struct unwind_walk *walk, struct unwind_user_state *state,
		      const struct unwind_rule *rule)
{
	struct unwind_row *row = &walk->recovery.row;
	unsigned long sp = 0;
	int err = -ENOENT;

	if (unwind_user_is_table(rule->method)) {
		err = find_sp_by_table(walk, state, rule->method, &sp);
	} else if (rule->method == UNWIND_USER_SIGNAL) {
		row->rule = *rule;
		err = arch_unwind_user_recover_sp(state, row, &sp);
	}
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
 * subroutine leaves alone. Others use &unwind_abi.aux, of which SFrame says nothing. And glibc's
 * sigsetjmp() on arm64 keeps its return address in x13 during a call. Following every register
 * would make every frame more expensive. Instead, the steps since the interrupted frame are taken
 * again, with that one register as the one to follow.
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

/* Return: the register that a table's rule needs, other than SP and the frame pointer. */
static u8 unusual_register(const struct unwind_abi *abi, const struct unwind_rule *rule)
{
	if (!unwind_user_is_table(rule->method))
		return UNWIND_REG_NONE;
	if (rule->cfa.reg != abi->sp && rule->cfa.reg != abi->fp)
		return rule->cfa.reg;
	if (rule->ra.how == UNWIND_IN_REG && rule->ra.reg != abi->sp && rule->ra.reg != abi->fp)
		return rule->ra.reg;
	return UNWIND_REG_NONE;
}

static enum unwind_user_outcome apply_after_replay(struct unwind_walk *walk,
						   const struct unwind_user_state *state,
						   struct unwind_step *step)
{
	struct unwind_user_state *copy = &walk->recovery.state, *caller = &step->caller;
	u8 reg = unusual_register(state->abi, &step->rule);
	enum unwind_user_outcome outcome;
	unsigned long value;

	if (reg >= UNWIND_CODE_NR_REGS || state->depth > UNWIND_MAX_REPLAYED_FRAMES ||
	    replay(walk, copy, step, array_index_nospec(reg, UNWIND_CODE_NR_REGS), &value))
		return UNWIND_USER_NO_INFO;

	/* For this one step, that register takes the place of the usual one. */
	*copy = *state;
	copy->abi = &walk->recovery.abi;
	copy->aux = value;
	copy->aux_slot = 0;
	outcome = unwind_apply(copy, &step->rule, caller);

	caller->abi = state->abi;
	caller->aux = state->aux;
	if (step->rule.aux.how == UNWIND_SAME)
		caller->aux_slot = state->aux_slot;

	step->is_replayed = true;
	return outcome == UNWIND_USER_STEPPED ? outcome : UNWIND_USER_NO_INFO;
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
	if (!state->sp_lost)
		return apply_after_replay(walk, state, step);

	err = recover_sp(walk, copy, &step->rule);
	return err ? unwind_outcome_of(err) : unwind_apply(copy, &step->rule, &step->caller);
}

static int read_rule_from_code(struct unwind_walk *walk, const struct unwind_user_state *state,
			       struct unwind_rule *rule)
{
	const struct unwind_object *object = unwind_object_of(walk, state);
	struct unwind_query *query;
	int err = 0;

	if (IS_ERR(object))
		return PTR_ERR(object);

	query = unwind_query_begin(walk, state, object);
	query->enabled &= ~UNWIND_USER_TABLES;
	if (!unwind_load_rule(query, rule))
		err = unwind_make_rule(query, rule);
	unwind_query_end(query);
	return err;
}

/**
 * unwind_recover_caller_of_top - find the SP of an interrupted frame's caller anew, from the code
 * @walk: the trace
 * @state: that caller
 *
 * Return: @state with another SP, or NULL if its address is not from the link register or the code
 * gives no other SP.
 */
const struct unwind_user_state *unwind_recover_caller_of_top(struct unwind_walk *walk,
							     const struct unwind_user_state *state)
{
	struct unwind_user_state *top = &walk->recovery.state, *caller = &walk->recovery.caller;
	struct unwind_rule *rule = &walk->recovery.row.rule;
	unsigned long link;

	*top = *state;
	if (!(top->regs || top->signal_regs) || unwind_load_interrupted(top) ||
	    unwind_get_reg(top, top->abi->ra, &link) || arch_unwind_user_strip(link) != state->ip)
		return NULL;

	if (read_rule_from_code(walk, top, rule) || rule->method != UNWIND_USER_CODE ||
	    unwind_apply(top, rule, caller) != UNWIND_USER_STEPPED)
		return NULL;

	return caller->ip == state->ip && caller->sp != state->sp && !caller->sp_lost ?
	       caller : NULL;
}
