// SPDX-License-Identifier: GPL-2.0
/*
 * One step: for each method in the order that the frame's kind of object has, find a rule, apply
 * it and check the result. The first that passes gives the caller.
 */
#include "apply.h"
#include "check.h"
#include "order.h"
#include "recover.h"
#include "shared_frame.h"
#include "step.h"
#include "uprobe.h"

/* Get the rule of the first of @methods that has one. Return: as a method. */
static int find_rule(struct unwind_walk *walk, const struct unwind_user_state *state,
		     unsigned int methods, struct unwind_rule *rule)
{
	const struct unwind_object *object = unwind_object_of(walk, state);
	struct unwind_query *query;
	int err;

	rule->method = UNWIND_USER_NONE;
	if (IS_ERR(object))
		return PTR_ERR(object);

	query = unwind_query_begin(walk, state, object);
	query->enabled = methods;
	if (unwind_load_rule(query, rule)) {
		err = rule->method ? 0 : -ENOENT;
	} else {
		unwind_query_examine_stack(query, state);
		err = unwind_make_rule(query, rule);
	}
	unwind_query_end(query);

	if (query->exit && (!err || err == -ENOENT))
		return unwind_find_shared_frame(walk, state, rule);

	if (!err && rule->method == UNWIND_USER_FP)
		arch_unwind_user_adjust_fp_rule(state, object->kind == UNWIND_OBJECT_VDSO, rule);
	return err;
}

/* Apply the step's rule to @state, and check the result. */
static __always_inline enum unwind_user_outcome try_rule(struct unwind_walk *walk,
							 const struct unwind_user_state *state,
							 struct unwind_step *step, bool may_recover)
{
	enum unwind_user_outcome outcome = unwind_apply(state, &step->rule, &step->caller);

	if (outcome == UNWIND_USER_NO_INFO && may_recover)
		outcome = unwind_apply_with_recovery(walk, state, step);
	if (outcome == UNWIND_USER_STEPPED && unwind_uprobe_fix_return(&step->caller))
		return UNWIND_USER_NO_INFO;
	return unwind_check_step(walk, state, step, outcome);
}

static enum unwind_user_outcome follow_rule(struct unwind_walk *walk,
					    const struct unwind_user_state *state,
					    struct unwind_step *step)
{
	enum unwind_user_outcome outcome;

	if (unwind_rule_ends_stack(state, &step->rule))
		return UNWIND_USER_OUTERMOST;

	step->is_replayed = false;
	outcome = try_rule(walk, state, step, true);
	if (!unwind_doubts_top(state, step, outcome))
		return outcome;

	state = unwind_recover_caller_of_top(walk, state);
	if (!state)
		return outcome;

	/* The same rule is no second opinion on what it has just found. */
	step->doubtful_slot = 0;
	return try_rule(walk, state, step, false);
}

/* Return: what is left of @methods once @failed has had its turn. */
static unsigned int methods_after(unsigned int methods, const struct unwind_user_state *state,
				  enum unwind_user_method failed)
{
	/* A rule from code counts from SP, unless it is the frame pointer's anyway. */
	if (state->sp_lost)
		methods &= ~BIT(UNWIND_USER_CODE);

	/* All of a file's tables come from the same directives. */
	if (unwind_user_is_table(failed))
		methods &= ~UNWIND_USER_TABLES;
	return methods & ~BIT(failed);
}

/* Return: the kind of the frame's object. @failure is set if its best methods are out of reach. */
static enum unwind_object_kind kind_of(struct unwind_walk *walk,
				       const struct unwind_user_state *state,
				       struct unwind_failure *failure)
{
	const struct unwind_object *object;

	object = unwind_object_of(walk, state);
	if (!IS_ERR(object) && object->kind != UNWIND_OBJECT_UNEXAMINED &&
	    unwind_is_over_budget(&walk->io)) {
		unwind_objects_forget(&walk->objects);
		object = unwind_object_of(walk, state);
	}
	if (IS_ERR(object))
		return UNWIND_OBJECT_UNMAPPED;

	if (object->kind == UNWIND_OBJECT_PENDING)
		failure->outcome = unwind_outcome_of(object->err);
	return object->kind;
}

/**
 * unwind_step - find the caller of a frame
 * @walk: the trace
 * @state: the frame, which was recorded last
 * @step: the result. It has a caller after %UNWIND_USER_STEPPED and %UNWIND_USER_INTERRUPTED.
 *
 * Return: the outcome. If all methods fail, it is that of the first.
 */
enum unwind_user_outcome unwind_step(struct unwind_walk *walk,
				     const struct unwind_user_state *state,
				     struct unwind_step *step)
{
	struct unwind_failure failure = { .outcome = UNWIND_USER_STEPPED };
	unsigned int methods = unwind_methods_for(walk, !state->depth);

	step->kind = kind_of(walk, state, &failure);
	step->degraded_reason = UNWIND_USER_STEPPED;
	step->doubtful_slot = 0;

	do {
		int err = find_rule(walk, state, methods, &step->rule);
		enum unwind_user_outcome outcome = err ? unwind_outcome_of(err) :
							 follow_rule(walk, state, step);

		if (!unwind_is_dead_end(outcome)) {
			if (outcome != UNWIND_USER_OUTERMOST &&
			    unwind_is_degraded(state, &failure, step))
				step->degraded_reason = failure.outcome;
			return outcome;
		}

		if (!err && unwind_caller_is_hidden(state, step, outcome))
			return outcome;

		/* Where there can be no table, the frame pointer's failure tells the most. */
		if (failure.outcome == UNWIND_USER_STEPPED ||
		    (step->kind >= UNWIND_OBJECT_JIT && step->rule.method == UNWIND_USER_FP))
			failure = (struct unwind_failure) { outcome, step->rule.method, !err };

		methods = methods_after(methods, state, step->rule.method);
	} while (step->rule.method && unwind_may_fall_back(state, step->rule.method, &failure));

	return failure.outcome;
}
