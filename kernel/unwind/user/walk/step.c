// SPDX-License-Identifier: GPL-2.0
/*
 * One step: for each method in the order that the frame's kind of object has, find a rule, apply
 * it and check the result. The first that passes gives the caller.
 */
#include "apply.h"
#include "check.h"
#include "order.h"
#include "recover.h"
#include "step.h"
#include "uprobe.h"

/* Get the rule of @fallback, or with NULL the one that the frame's object prefers. */
static noinline int find_rule(struct unwind_walk *walk, const struct unwind_user_state *state,
			      const struct unwind_method *fallback, struct unwind_rule *rule)
{
	struct unwind_query query __uninitialized;
	int err = unwind_query_begin(&query, walk, state);

	if (err)
		return err;

	err = fallback ? unwind_ask_method(&query, fallback, rule) : unwind_find_rule(&query, rule);
	unwind_query_end(&query);

	if (!err && rule->method == UNWIND_USER_FP)
		arch_unwind_user_adjust_fp_rule(state, query.object->kind == UNWIND_OBJECT_VDSO, rule);
	return err;
}

static enum unwind_user_outcome try_method(struct unwind_walk *walk,
					   const struct unwind_user_state *state,
					   const struct unwind_method *fallback,
					   struct unwind_step *step)
{
	enum unwind_user_outcome outcome;
	int err;

	step->is_fallback = fallback;
	step->is_replayed = false;

	err = find_rule(walk, state, fallback, &step->rule);
	if (err)
		return unwind_outcome_of(err);
	if (unwind_rule_ends_stack(state, &step->rule))
		return UNWIND_USER_OUTERMOST;

	outcome = unwind_apply(state, &step->rule, &step->caller);
	if (outcome == UNWIND_USER_NO_INFO)
		outcome = unwind_apply_with_recovery(walk, state, step);
	if (outcome == UNWIND_USER_STEPPED && unwind_uprobe_fix_return(&step->caller))
		return UNWIND_USER_NO_INFO;

	return unwind_check_step(walk, state, step, outcome);
}

static bool is_worth_trying(const struct unwind_method *fallback,
			    const struct unwind_user_state *state, enum unwind_user_method failed)
{
	/* A rule from code counts from SP, unless it is the frame pointer's anyway. */
	return fallback->id != failed && !(fallback->id == UNWIND_USER_CODE && state->sp_lost);
}

/*
 * The frame's table is not in memory, is broken, leads nowhere or is beyond the budget; or the
 * rule from its code has failed the checks. The frame pointer may still be right, and a walk that
 * knows nothing else would follow it. But it may pass over a caller, so the trace is degraded.
 */
static enum unwind_user_outcome fall_back(struct unwind_walk *walk,
					  const struct unwind_user_state *state,
					  enum unwind_object_kind kind,
					  enum unwind_user_outcome failure, struct unwind_step *step)
{
	const enum unwind_user_method failed = step->rule.method;
	const struct unwind_method *method;

	/* JIT code has no better method to fail. Without SP, a rule from code has only gone unused. */
	const bool degrades = kind != UNWIND_OBJECT_JIT &&
			      !(failed == UNWIND_USER_CODE && state->sp_lost);

	for_each_unwind_method(method, unwind_orders[kind].fallbacks) {
		enum unwind_user_outcome outcome;

		if (!is_worth_trying(method, state, failed))
			continue;

		outcome = try_method(walk, state, method, step);
		if (degrades ? outcome == UNWIND_USER_STEPPED : !unwind_is_dead_end(outcome)) {
			if (degrades)
				step->degraded_reason = failure;
			return outcome;
		}
		if (kind == UNWIND_OBJECT_JIT && method->id == UNWIND_USER_FP)
			failure = outcome;
	}
	return failure;
}

/*
 * Reading JIT code for each frame would cost a hundred times what a frame pointer does. So only
 * the frame by which a trace enters such code is examined. If that keeps a frame pointer, its
 * callers are taken to do so too.
 */
static enum unwind_user_outcome try_jit_fp(struct unwind_walk *walk,
					   const struct unwind_user_state *state,
					   struct unwind_step *step)
{
	bool is_in_chain = state->depth && state->in_jit_chain;
	enum unwind_user_outcome outcome;

	if (!is_in_chain && !unwind_fp_is_own(state))
		return UNWIND_USER_NO_INFO;

	outcome = try_method(walk, state, NULL, step);
	if (!is_in_chain)
		step->caller.method = UNWIND_USER_CHECKED_FP;
	return outcome;
}

/**
 * unwind_step - find the caller of a frame
 * @walk: the trace
 * @state: the frame, which was recorded last
 * @step: the result. It has a caller after %UNWIND_USER_STEPPED and %UNWIND_USER_INTERRUPTED.
 *
 * Return: the outcome.
 */
enum unwind_user_outcome unwind_step(struct unwind_walk *walk,
				     const struct unwind_user_state *state,
				     struct unwind_step *step)
{
	const struct unwind_object *object;
	enum unwind_user_outcome outcome;
	enum unwind_object_kind kind;

	step->degraded_reason = UNWIND_USER_STEPPED;
	step->rule.method = UNWIND_USER_NONE;

	object = unwind_object_at(&walk->io, &walk->objects, unwind_pc(state));
	if (!IS_ERR(object) && object->kind != UNWIND_OBJECT_UNEXAMINED &&
	    unwind_is_over_budget(&walk->io)) {
		unwind_objects_forget(&walk->objects);
		object = unwind_object_at(&walk->io, &walk->objects, unwind_pc(state));
	}
	kind = IS_ERR(object) ? UNWIND_OBJECT_JIT : object->kind;

	if (kind == UNWIND_OBJECT_PENDING)
		outcome = unwind_outcome_of(object->err);
	else if (kind == UNWIND_OBJECT_JIT)
		outcome = try_jit_fp(walk, state, step);
	else
		outcome = try_method(walk, state, NULL, step);

	if (unwind_is_dead_end(outcome) && unwind_may_fall_back(state, kind, step, outcome))
		outcome = fall_back(walk, state, kind, outcome, step);

	step->caller.in_jit_chain = kind == UNWIND_OBJECT_JIT && unwind_user_is_fp(step->caller.method);
	return outcome;
}
