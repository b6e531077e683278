// SPDX-License-Identifier: GPL-2.0
/*
 * A step that the loop over frames cannot take: which ways to try in which order, and how far
 * to believe each.
 */
#include "guess.h"
#include "rule.h"
#include "slow.h"

const struct unwind_object unwind_no_object = { .id = UNWIND_ID_NO_TABLES };

/**
 * enum way - how to come by a rule
 * @BY_RULE: the one that unwind_find_rule() chooses, and caches
 * @BY_REPLAY: the same, after getting back the register that its CFA counts from
 * @BY_CODE: read the code afresh
 * @BY_FRAME_POINTER: follow that, whatever else there is
 */
enum way { BY_RULE, BY_REPLAY, BY_CODE, BY_FRAME_POINTER };

static bool is_table(enum unwind_user_method method)
{
	return method == UNWIND_USER_SFRAME || method == UNWIND_USER_EH_FRAME;
}

static bool follows_call(struct unwind_walk *walk)
{
	return unwind_origin_of_return(walk) == UNWIND_LEFT_BY_CALL;
}

/*
 * Fibers, Go's calls of C and run times that grow their stacks all make calls on another
 * stack, which may lie above the caller's. A table is believed when it says so. A frame
 * pointer that leads down looks much like junk, so it must lead well clear of this stack, and
 * to an address that a call has left or that goes on with a chain within one object.
 */
static noinline enum unwind_user_outcome step_to_lower_stack(struct unwind_walk *walk,
							     const struct unwind_rule *rule)
{
	struct unwind_user_state *state = &walk->state;
	bool in_chain = rule->method == UNWIND_USER_FP && unwind_user_is_fp(state->method);
	enum unwind_user_outcome outcome;
	unsigned long sp = state->sp;

	if (walk->switches == UNWIND_USER_MAX_SWITCHES ||
	    (rule->cfa.reg == state->abi->sp && !(rule->flags & UNWIND_RULE_CFA_LOADED)))
		return UNWIND_USER_BAD_FRAME;

	/* Frames that the trace has just been through would be a loop. */
	if (unwind_user_apply(state, rule, true) != UNWIND_USER_STEPPED ||
	    state->sp >= walk->run_sp || !state->ip)
		return UNWIND_USER_BAD_FRAME;

	in_chain &= unwind_object_holds(walk->object, state->ip - 1);
	outcome = unwind_enter_caller(walk);
	if (outcome != UNWIND_USER_STEPPED)
		return outcome;

	if (!is_table(rule->method) &&
	    (sp - state->sp < UNWIND_USER_MIN_SWITCH || !(in_chain || follows_call(walk))))
		return UNWIND_USER_BAD_FRAME;

	walk->switches++;
	walk->run_sp = state->sp;
	return UNWIND_USER_STEPPED;
}

/*
 * Where callers provide a save area, assembly can keep its return address there, and call a
 * leaf without opening a frame. Only the caller of the interrupted frame is allowed such a step,
 * so there can be no loop. Return: whether it was taken. If not, the state is unchanged.
 */
static noinline bool step_in_place(struct unwind_walk *walk, const struct unwind_rule *rule)
{
	struct unwind_user_state *state = &walk->state;
	const struct unwind_abi *abi = state->abi;

	return abi->sp_offset && walk->next_entry - walk->run_entry == 2 && !rule->flags &&
	       rule->cfa.reg == abi->sp && rule->cfa.offset == -abi->sp_offset &&
	       rule->ra.how == UNWIND_AT_CFA &&
	       unwind_user_apply(state, rule, true) == UNWIND_USER_STEPPED;
}

static __always_inline enum unwind_user_outcome follow_rule(struct unwind_walk *walk,
							    const struct unwind_rule *rule)
{
	struct unwind_user_state *state = &walk->state;
	enum unwind_user_outcome outcome = unwind_user_apply(state, rule, false);

	if (outcome == UNWIND_USER_NO_INFO && state->sp_lost) {
		int err = unwind_recover_sp(walk, rule);

		outcome = err ? unwind_user_outcome_of(err) : unwind_user_apply(state, rule, false);
	}

	if (outcome == UNWIND_USER_BAD_FRAME) {
		if (!step_in_place(walk, rule))
			return step_to_lower_stack(walk, rule);
		outcome = UNWIND_USER_STEPPED;
	}
	return outcome == UNWIND_USER_STEPPED ? unwind_enter_caller(walk) : outcome;
}

/* Go back to the callee, and into its object. Return: 0, or why that cannot be looked up now. */
static int restart_step(struct unwind_walk *walk, bool interrupted)
{
	int err;

	walk->state = walk->callee;
	err = unwind_enter_object(walk, walk->state.ip - !interrupted);
	return err == -ENOENT ? 0 : err;
}

/*
 * A zero ends a chain of frame pointers, but it is also the commonest junk in a register that
 * is used for something else. So there must have been a chain, and its last frame must look
 * like the first of a stack: no call has left its address, as with a goroutine, or it is in a
 * file whose code shows no way to return, as with clone().
 */
static __always_inline bool is_end_of_chain(struct unwind_walk *walk, enum way way)
{
	u8 method = walk->callee.method;

	if (!unwind_user_is_fp(method) ||
	    (method == UNWIND_USER_FP && unwind_user_fp_frames(&walk->stats) < 2) ||
	    restart_step(walk, false))
		return false;

	if (way == BY_RULE && !unwind_is_in_jit_code(walk))
		return true;
	return unwind_origin_of_return(walk) == UNWIND_LEFT_BY_OTHER;
}

/* Return: what becomes of a step by a rule from code, which has had @outcome so far. */
static __always_inline enum unwind_user_outcome check_guess(struct unwind_walk *walk,
							    enum unwind_user_outcome outcome)
{
	bool fp_agrees;

	if (unwind_is_dead_end(outcome))
		return outcome;

	fp_agrees = unwind_frame_pointer_agrees(&walk->callee, &walk->rule, walk->state.sp);
	walk->state.method = unwind_method_of_guess(walk, fp_agrees);
	if (fp_agrees) {
		/* The frame record has what the code may not show, and keeps the chain going. */
		if (walk->state.fp == UNWIND_USER_FP_LOST && !walk->state.abi->sp_offset &&
		    unwind_user_read_word(&walk->callee, walk->callee.fp, &walk->state.fp))
			walk->state.fp = UNWIND_USER_FP_LOST;
		return outcome;
	}

	if (outcome != UNWIND_USER_STEPPED || !follows_call(walk) ||
	    unwind_guess_overruns_chain(&walk->callee.frame, walk->state.fp))
		return UNWIND_USER_NO_INFO;
	return outcome;
}

static __always_inline int find_rule(struct unwind_walk *walk, bool interrupted, enum way way)
{
	switch (way) {
	case BY_RULE:
		return unwind_find_rule(walk, interrupted, &walk->rule);
	case BY_REPLAY:
		return unwind_replay_for_cfa(walk);
	case BY_CODE:
		/* Such a rule counts from SP, unless it is the frame pointer's anyway. */
		return walk->state.sp_lost ? -ENOENT :
		       unwind_guess_rule(walk, walk->state.abi, interrupted, &walk->rule);
	default:
		return unwind_find_fp_rule(walk, &walk->rule);
	}
}

/* This leaves the rule that it tried in the walk, with %UNWIND_USER_NONE if there was none. */
static enum unwind_user_outcome try_step(struct unwind_walk *walk, bool interrupted, enum way way)
{
	struct unwind_rule *rule = &walk->rule;
	enum unwind_user_outcome outcome;
	int err;

	err = restart_step(walk, interrupted) ?: find_rule(walk, interrupted, way);
	if (err) {
		rule->method = UNWIND_USER_NONE;
		return unwind_user_outcome_of(err);
	}
	if ((rule->flags & UNWIND_RULE_OUTERMOST) || unwind_is_new_thread(&walk->state, rule))
		return UNWIND_USER_OUTERMOST;

	outcome = follow_rule(walk, rule);

	if (IS_ENABLED(CONFIG_UNWIND_USER_CODE) && rule->method == UNWIND_USER_CODE)
		return check_guess(walk, outcome);
	if (rule->method == UNWIND_USER_FP && outcome == UNWIND_USER_OUTERMOST)
		return is_end_of_chain(walk, way) ? outcome : UNWIND_USER_NO_INFO;

	/* A table need not mention a scratch register that its function has changed. */
	if (way == BY_REPLAY && (outcome != UNWIND_USER_STEPPED || !follows_call(walk)))
		return UNWIND_USER_NO_INFO;
	return outcome;
}

/* The code is read only if the frame pointer is in doubt, or has led nowhere. */
static __always_inline enum unwind_user_outcome step_from_jit_code(struct unwind_walk *walk,
								   bool interrupted)
{
	bool is_own = !walk->in_jit_chain && unwind_frame_pointer_is_own(walk, interrupted);
	enum unwind_user_outcome by_fp = UNWIND_USER_NO_INFO, by_code;
	bool is_trusted = is_own || walk->in_jit_chain;

	if (is_trusted) {
		by_fp = try_step(walk, interrupted, BY_RULE);
		if (is_own)
			walk->state.method = UNWIND_USER_CHECKED_FP;
		if (!unwind_is_dead_end(by_fp))
			return by_fp;
	}

	by_code = try_step(walk, interrupted, BY_CODE);
	if (!unwind_is_dead_end(by_code))
		return by_code;

	return is_trusted ? by_fp : try_step(walk, interrupted, BY_RULE);
}

/*
 * The frame's table is not in memory, is broken, leads nowhere or is beyond the budget; or the
 * rule from its code has failed the check. The frame pointer may still be right, and a walk
 * that knows nothing else would follow it.
 */
static __always_inline enum unwind_user_outcome
fall_back(struct unwind_walk *walk, bool interrupted, enum unwind_user_outcome failure)
{
	enum unwind_user_outcome outcome;

	if (walk->rule.method == UNWIND_USER_CODE) {
		outcome = try_step(walk, interrupted, BY_FRAME_POINTER);
		if (unwind_is_dead_end(outcome))
			return failure;
		/* Without SP, the rule has only gone unused. Otherwise the two disagree. */
		if (!walk->callee.sp_lost)
			walk->excuse = failure;
		return outcome;
	}

	if (failure == UNWIND_USER_NO_INFO) {
		/*
		 * SP stays lost only in a function that has no frame record, so the frame pointer
		 * is sure to pass over its caller. Only an immediate trace goes on, as arm64's
		 * own walker does.
		 */
		if (!walk->rule.method || (walk->callee.sp_lost && walk->waiter))
			return failure;
		if (try_step(walk, interrupted, BY_REPLAY) == UNWIND_USER_STEPPED)
			return UNWIND_USER_STEPPED;
	}

	if (try_step(walk, interrupted, BY_CODE) != UNWIND_USER_STEPPED &&
	    try_step(walk, interrupted, BY_FRAME_POINTER) != UNWIND_USER_STEPPED)
		return failure;

	walk->excuse = failure;
	return UNWIND_USER_STEPPED;
}

/**
 * unwind_step_slowly - step from &unwind_walk.callee by any rule
 * @walk: the trace. Its state becomes the caller's, or is spoilt if there is none.
 * @interrupted: the callee can be at any instruction, and need not have made a call
 *
 * Return: the outcome.
 */
enum unwind_user_outcome unwind_step_slowly(struct unwind_walk *walk, bool interrupted)
{
	enum unwind_user_outcome outcome;

	walk->work_left -= UNWIND_WORK_PER_SLOW_STEP;
	if (unlikely(walk->work_left < 0) && !unwind_is_in_jit_code(walk))
		unwind_forget_objects(walk);

	if (!restart_step(walk, interrupted) && unwind_is_in_jit_code(walk) && walk->work_left >= 0)
		return step_from_jit_code(walk, interrupted);

	outcome = try_step(walk, interrupted, BY_RULE);
	if (!unwind_is_dead_end(outcome) || walk->rule.method == UNWIND_USER_FP)
		return outcome;
	return fall_back(walk, interrupted, outcome);
}
