// SPDX-License-Identifier: GPL-2.0
/*
 * Every test of whether a step stands, and of whether a stack has ended.
 */
#include <linux/mm.h>

#include "apply.h"
#include "check.h"
#include "order.h"

/* How many mappings unwind_user_record_is_own() looks up. */
#define MAX_MAPPINGS	3

static enum unwind_origin origin_of(struct unwind_walk *walk, const struct unwind_user_state *state)
{
	struct unwind_query query __uninitialized;
	enum unwind_origin origin;

	if (unwind_query_begin(&query, walk, state))
		return UNWIND_ORIGIN_UNKNOWN;

	origin = unwind_find_origin(&query);
	unwind_query_end(&query);
	return origin;
}

static bool follows_call(struct unwind_walk *walk, const struct unwind_user_state *state)
{
	return origin_of(walk, state) == UNWIND_LEFT_BY_CALL;
}

/* Return: whether @rule says that the frame has no caller. */
bool unwind_rule_ends_stack(const struct unwind_user_state *state, const struct unwind_rule *rule)
{
	unsigned long result;

	if (rule->flags & UNWIND_RULE_OUTERMOST)
		return true;

	/* A child that has just come out of clone() is on a new stack. */
	return (rule->flags & UNWIND_RULE_AFTER_CLONE) && unwind_user_has_regs(state) &&
	       !arch_unwind_user_reg(state, state->abi->result, &result) && !result;
}

/*
 * Fibers, Go's calls of C and run times that grow their stacks all make calls on another stack,
 * which may lie above the caller's. A constant added to SP cannot lead there, and frames that the
 * trace has just been through would be a loop.
 */
static bool may_switch_stacks(const struct unwind_user_state *state, const struct unwind_rule *rule,
			      unsigned long sp)
{
	return state->switches < UNWIND_USER_MAX_SWITCHES && sp < state->stack_low &&
	       (rule->cfa.reg != state->abi->sp || (rule->flags & UNWIND_RULE_CFA_LOADED));
}

/* With no frame, the return address is in a register or in an area that the caller provides. */
static bool may_step_in_place(const struct unwind_user_state *state, const struct unwind_rule *rule)
{
	if (unwind_user_has_regs(state))
		return rule->ra.how != UNWIND_AT_CFA || rule->ra.offset >= state->abi->sp_offset;

	/* Only the caller of an interrupted frame is allowed this, so there can be no loop. */
	return state->depth == 1 && arch_unwind_user_calls_without_frame(rule);
}

/**
 * unwind_check_cfa - test a CFA before anything is read from it
 * @state: the frame
 * @rule: its rule
 * @cfa: what that gives
 * @link: the register or the loaded word that @cfa was counted from
 *
 * Every step must move up the stack, but for the few kinds that a trace has few of.
 *
 * Return: %UNWIND_USER_STEPPED if the step may go on.
 */
enum unwind_user_outcome unwind_check_cfa(const struct unwind_user_state *state,
					  const struct unwind_rule *rule, unsigned long cfa,
					  unsigned long link)
{
	unsigned long sp = cfa + state->abi->sp_offset;

	/* is_end_of_chain() has the last word on this. */
	if (rule->method == UNWIND_USER_FP && !link)
		return UNWIND_USER_OUTERMOST;

	if (!IS_ALIGNED(cfa, state->abi->word_size))
		return UNWIND_USER_BAD_FRAME;

	/* A signal handler may have run on an alternate stack. */
	if (sp > state->sp || (rule->flags & UNWIND_RULE_SIGNAL) ||
	    (sp == state->sp ? may_step_in_place(state, rule) : may_switch_stacks(state, rule, sp)))
		return UNWIND_USER_STEPPED;
	return UNWIND_USER_BAD_FRAME;
}

/*
 * A table is believed when it leads to a lower stack. A frame pointer that does looks much like
 * junk, so it must lead well clear of this stack, and to an address that follows a call or that
 * goes on with a chain within one object.
 */
static bool is_credible_switch(struct unwind_walk *walk, const struct unwind_user_state *state,
			       const struct unwind_step *step, const struct unwind_object *object)
{
	if (unwind_user_is_table(step->rule.method))
		return true;
	if (state->sp - step->caller.sp < UNWIND_USER_MIN_SWITCH)
		return false;

	return (step->rule.method == UNWIND_USER_FP && unwind_user_is_fp(state->method) &&
		unwind_object_holds(object, unwind_pc(state))) ||
	       follows_call(walk, &step->caller);
}

/* A return address enters the trace only if it is executable. */
static enum unwind_user_outcome check_caller(struct unwind_walk *walk,
					     const struct unwind_user_state *state,
					     const struct unwind_step *step)
{
	const bool has_switched = step->caller.switches != state->switches;
	const struct unwind_object *object;

	if (!step->caller.ip)
		return has_switched ? UNWIND_USER_BAD_FRAME : UNWIND_USER_OUTERMOST;

	object = unwind_object_at(&walk->io, &walk->objects, unwind_pc(&step->caller));
	if (IS_ERR(object))
		return PTR_ERR(object) == -ENOENT ? UNWIND_USER_BAD_FRAME :
						    unwind_outcome_of(PTR_ERR(object));

	if (has_switched && !is_credible_switch(walk, state, step, object))
		return UNWIND_USER_BAD_FRAME;
	return UNWIND_USER_STEPPED;
}

/*
 * A zero ends a chain of frame pointers, but it is also the commonest junk in a register that is
 * used for something else. So there must have been a chain, and its last frame must look like the
 * first of a stack. Either its address follows no call, as with a goroutine, or it is in a file
 * whose code shows no way to return, as with clone().
 */
static bool is_end_of_chain(struct unwind_walk *walk, const struct unwind_user_state *state,
			    const struct unwind_step *step)
{
	const struct unwind_object *object;

	if (!unwind_user_is_fp(state->method) ||
	    (state->method == UNWIND_USER_FP && unwind_user_fp_frames(&walk->stats) < 2))
		return false;

	object = unwind_object_at(&walk->io, &walk->objects, unwind_pc(state));
	if (!step->is_fallback && !IS_ERR(object) && unwind_object_is_elf(object))
		return true;
	return origin_of(walk, state) == UNWIND_LEFT_BY_OTHER;
}

/* Return: whether the frame pointer's rule, whose CFA is then in @cfa, finds the same caller. */
static bool fp_agrees(const struct unwind_user_state *state, const struct unwind_step *step,
		      unsigned long *cfa)
{
	const struct unwind_abi *abi = state->abi;
	const struct unwind_loc *ra = &step->rule.ra;
	unsigned long base, link = state->fp;

	if (ra->how == UNWIND_AT_CFA)
		base = step->caller.sp - abi->sp_offset;
	else if (ra->how != UNWIND_AT_REG || unwind_get_reg(state, ra->reg, &base))
		return false;

	if (unwind_has_back_chain(abi) && unwind_user_read_word(state, state->sp, &link))
		return false;

	*cfa = unwind_cfa_of_link(abi, link);
	return base + ra->offset == *cfa + abi->fp_rule.ra.offset;
}

/*
 * A rule from code is a guess. A step by it stands only if the frame pointer leads to the same
 * caller, or if the address that it finds follows a call.
 */
static enum unwind_user_outcome check_guess(struct unwind_walk *walk,
					    const struct unwind_user_state *state,
					    struct unwind_step *step,
					    enum unwind_user_outcome outcome)
{
	const struct unwind_loc *saved_fp = &state->abi->fp_rule.fp;
	struct unwind_user_state *caller = &step->caller;
	unsigned long cfa;
	bool agrees = fp_agrees(state, step, &cfa);

	caller->method = unwind_method_of_guess(walk, agrees);
	if (agrees) {
		/* The frame record has what the code may not show, and keeps the chain going. */
		if (step->rule.fp.how == UNWIND_LOST && saved_fp->how == UNWIND_AT_CFA &&
		    unwind_user_read_word(state, cfa + saved_fp->offset, &caller->fp))
			caller->fp = UNWIND_USER_FP_LOST;
		return outcome;
	}

	if (outcome != UNWIND_USER_STEPPED || !follows_call(walk, caller) ||
	    unwind_guess_overruns_chain(&state->frame, caller->fp))
		return UNWIND_USER_NO_INFO;
	return outcome;
}

/**
 * unwind_check_step - decide what becomes of a step
 * @walk: the trace
 * @state: the frame
 * @step: the step, whose rule has been applied. This settles which method it counts as.
 * @outcome: what applying the rule gave
 *
 * Return: the step's outcome.
 */
enum unwind_user_outcome unwind_check_step(struct unwind_walk *walk,
					   const struct unwind_user_state *state,
					   struct unwind_step *step,
					   enum unwind_user_outcome outcome)
{
	if (outcome == UNWIND_USER_STEPPED)
		outcome = check_caller(walk, state, step);

	/* A table need not mention a scratch register that its function has changed. */
	if (step->is_replayed && (outcome != UNWIND_USER_STEPPED || !follows_call(walk, &step->caller)))
		return UNWIND_USER_NO_INFO;

	if (unwind_is_dead_end(outcome))
		return outcome;
	if (step->rule.method == UNWIND_USER_CODE)
		return check_guess(walk, state, step, outcome);
	if (step->rule.method == UNWIND_USER_FP && outcome == UNWIND_USER_OUTERMOST)
		return is_end_of_chain(walk, state, step) ? outcome : UNWIND_USER_NO_INFO;
	return outcome;
}

/* Return: whether other methods get their turn after the preferred one has had this @failure. */
bool unwind_may_fall_back(const struct unwind_user_state *state, enum unwind_object_kind kind,
			  const struct unwind_step *step, enum unwind_user_outcome failure)
{
	const enum unwind_user_method failed = step->rule.method;

	if (kind == UNWIND_OBJECT_JIT || kind == UNWIND_OBJECT_PENDING || failed == UNWIND_USER_CODE)
		return true;

	/* Every other method has been asked already. */
	if (failed == UNWIND_USER_FP || failed == UNWIND_USER_NONE)
		return false;

	/*
	 * SP stays lost only in a function that has no frame record, so the frame pointer is sure
	 * to pass over its caller. Only an immediate trace goes on, as the walker of Linux 7.3 does.
	 */
	return !(failure == UNWIND_USER_NO_INFO && state->sp_lost && state->io->waiter);
}

/* If the frame record were a caller's, a return address would lie between SP and it. */
bool unwind_user_record_is_own(const struct unwind_user_state *state)
{
	const struct unwind_abi *abi = state->abi;
	struct vma_snapshot data = {};
	int mappings = 0;

	if (state->fp - state->sp > UNWIND_USER_MAX_LOCALS * abi->word_size)
		return false;

	for (unsigned long slot = state->sp; slot < state->fp; slot += abi->word_size) {
		unsigned long word;
		int err;

		if (unwind_user_read_word(state, slot, &word))
			return false;

		word = arch_unwind_user_strip(word);
		if (word < PAGE_SIZE || word - data.start < data.end - data.start)
			continue;
		if (mappings++ == MAX_MAPPINGS)
			return false;

		err = unwind_find_mapping(state->io, word, &data);
		if (err ? err != -ENOENT : data.flags & VM_EXEC)
			return false;
	}
	return true;
}

/*
 * Return: whether the stack shows that the frame pointer is the frame's own. Most frames are small,
 * so this is much cheaper than reading their code.
 */
bool unwind_fp_is_own(const struct unwind_user_state *state)
{
	if (!IS_ENABLED(CONFIG_UNWIND_USER_CODE) || (!state->depth && state->abi->has_link_register) ||
	    state->sp_lost || !unwind_can_afford_code(state->io))
		return false;

	unwind_charge(state->io, UNWIND_WORK_PER_FRAME_SCAN);
	return arch_unwind_user_fp_is_own(state);
}

/* The entry points of ld.so and musl have no CFI, but leave SP where exec put it. */
static bool is_at_initial_sp(const struct unwind_user_state *state)
{
	const struct unwind_abi *abi = state->abi;
	unsigned long link;

	if (state->sp_lost || state->io->mm->start_stack - state->sp > -abi->sp_offset)
		return false;

	/* So does a function without a frame, but that has somewhere to return to. */
	return !abi->has_link_register || !unwind_user_has_regs(state) ||
	       (!arch_unwind_user_reg(state, abi->ra, &link) && !link);
}

/* Return: the reason to give for a trace whose last step has had @outcome. */
enum unwind_user_outcome unwind_check_end(const struct unwind_walk *walk,
					  enum unwind_user_outcome outcome)
{
	if (outcome == UNWIND_USER_DEPTH || outcome == UNWIND_USER_NO_MEMORY)
		return outcome;

	/* A frame pointer that took over may have passed over callers, even if it led to the end. */
	if (walk->objects.any_unexamined)
		return UNWIND_USER_LIMIT;
	if (walk->degraded_reason != UNWIND_USER_STEPPED)
		return walk->degraded_reason;

	if (outcome == UNWIND_USER_OUTERMOST || is_at_initial_sp(&walk->state))
		return UNWIND_USER_OUTERMOST;
	return walk->io.skipped_code ? UNWIND_USER_LIMIT : outcome;
}
