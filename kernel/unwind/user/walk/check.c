// SPDX-License-Identifier: GPL-2.0
/*
 * Every test of whether a step stands, and of whether a stack has ended.
 *
 * Any rule can be wrong, a table's too. So a step needs evidence: that its return address follows a
 * call, or that a second method finds the same caller. The end of a stack needs evidence as well,
 * since zero is the commonest junk. Only the frame pointer, the last resort, is followed without.
 */
#include <linux/mm.h>
#include <linux/sizes.h>

#include "apply.h"
#include "check.h"
#include "order.h"

/* How many mappings unwind_user_record_is_own() looks up. */
#define MAX_MAPPINGS	8

/* How far from SP a frame pointer may lead, to overrule a method that has found the end. */
#define MAX_FRAME_SIZE	SZ_64K

/* A Java method can have 65,535 local variables. */
#define MAX_INTERPRETED_FRAME	SZ_1M

/* How long a function in assembly is taken to be, at most, whose FDE is empty. */
#define MAX_UNDESCRIBED_SIZE	SZ_4K

/* How much of the stack a program's entry point takes before it calls the first function. */
#define MAX_ENTRY_FRAME	64

static enum unwind_origin origin_of(struct unwind_walk *walk, const struct unwind_user_state *state,
				    const struct unwind_object *object)
{
	struct unwind_query *query = unwind_query_begin(walk, state, object);
	enum unwind_origin origin;

	/* The frame's rule may be cached on the way, and must be what a step would find. */
	if (object->kind == UNWIND_OBJECT_JIT && !unwind_load_rule(query, &walk->recovery.row.rule))
		unwind_query_examine_stack(query, state);

	origin = unwind_find_origin(query);
	unwind_query_end(query);
	return origin;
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
 * which may lie above the caller's. A constant added to SP cannot lead there.
 */
static bool may_switch_stacks(const struct unwind_user_state *state, const struct unwind_rule *rule)
{
	return state->switches < UNWIND_USER_MAX_SWITCHES &&
	       (rule->cfa.reg != state->abi->sp || (rule->flags & UNWIND_RULE_CFA_LOADED));
}

/* With no frame, the return address is in a register or in an area that the caller provides. */
static bool may_step_in_place(const struct unwind_user_state *state, const struct unwind_rule *rule)
{
	const bool is_above_sp = rule->ra.how == UNWIND_AT_CFA &&
				 rule->ra.offset >= state->abi->sp_offset;

	if (unwind_user_has_regs(state))
		return rule->ra.how != UNWIND_AT_CFA || is_above_sp;

	/* Only the caller of an interrupted frame is allowed this, so there can be no loop. */
	return state->depth == 1 &&
	       (rule->ra.how == UNWIND_IN_REG ||
		(is_above_sp && !rule->flags && rule->cfa.reg == state->abi->sp));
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

	/* check_end() has the last word on this. */
	if (unwind_user_is_fp(rule->method) && !link)
		return UNWIND_USER_OUTERMOST;

	if (!IS_ALIGNED(cfa, state->abi->word_size))
		return UNWIND_USER_BAD_FRAME;

	/* A signal handler may have run on an alternate stack. */
	if (sp > state->sp || (rule->flags & UNWIND_RULE_SIGNAL) ||
	    (sp == state->sp ? may_step_in_place(state, rule) : may_switch_stacks(state, rule)))
		return UNWIND_USER_STEPPED;
	return UNWIND_USER_BAD_FRAME;
}

/*
 * A callback returns to a stack that the trace has been on, further up than it was. A loop comes
 * back to a frame that is in the trace, and from then on to the same SP each time. The address of a
 * nested callback is in the trace too, but that comes from another stack, and so from far away.
 */
static bool is_loop(const struct unwind_walk *walk, const struct unwind_user_state *state,
		    const struct unwind_user_state *caller)
{
	if (state->switches)
		return caller->sp == state->stack_low;
	if (caller->sp < state->stack_low || state->sp - caller->sp > MAX_FRAME_SIZE)
		return false;

	for (const unsigned long *entry = walk->first_entry; entry < walk->next_entry; entry++) {
		if (*entry == caller->ip)
			return true;
	}
	return false;
}

/*
 * A table is believed when it leads to a lower stack. A frame pointer that does looks much like
 * junk, so it must lead well clear of this stack, and to an address that follows a call or that
 * goes on with a chain within one object.
 */
static bool is_credible_switch(struct unwind_walk *walk, const struct unwind_user_state *state,
			       const struct unwind_step *step, const struct unwind_object *object)
{
	if (is_loop(walk, state, &step->caller))
		return false;
	if (unwind_user_is_table(step->rule.method))
		return true;
	if (state->sp - step->caller.sp < UNWIND_USER_MIN_SWITCH)
		return false;

	return (unwind_user_is_fp(step->rule.method) && unwind_user_is_fp(state->method) &&
		unwind_object_holds(object, unwind_pc(state))) ||
	       origin_of(walk, &step->caller, object) == UNWIND_LEFT_BY_CALL;
}

/* Return: the address of the word that the step has taken for the return address, or else 1. */
static unsigned long ra_slot_of(const struct unwind_user_state *state,
				const struct unwind_step *step)
{
	const struct unwind_loc *ra = &step->rule.ra;
	unsigned long base = step->caller.sp - state->abi->sp_offset;

	if (ra->how == UNWIND_AT_CFA ||
	    (ra->how == UNWIND_AT_REG && !unwind_get_reg(state, ra->reg, &base)))
		return base + ra->offset;
	return 1;
}

/*
 * A rule from code is a guess. A step by it stands only if the frame pointer or a table leads to
 * the same caller, or if the address that it finds follows a call.
 */
static bool check_guess(struct unwind_walk *walk, const struct unwind_user_state *state,
			struct unwind_step *step, const struct unwind_object *object)
{
	const struct unwind_rule *fp_rule = &state->abi->fp_rule;
	struct unwind_user_state *caller = &step->caller;
	unsigned long cfa, link = state->fp;
	bool agrees;

	agrees = !unwind_has_back_chain(state->abi) ||
		 !unwind_user_read_word(state, state->sp, &link);
	cfa = unwind_cfa_of_link(state->abi, link);
	agrees &= ra_slot_of(state, step) == cfa + fp_rule->ra.offset;

	caller->method = unwind_method_of_guess(walk, agrees);
	if (!agrees)
		return (step->doubtful_slot == ra_slot_of(state, step) ||
			origin_of(walk, caller, object) == UNWIND_LEFT_BY_CALL) &&
		       (!unwind_has_ended_chain(&state->frame, step->kind == UNWIND_OBJECT_JIT) ||
			caller->fp);

	/* The frame record has what the code may not show, and keeps the chain going. */
	if (step->rule.fp.how == UNWIND_LOST && fp_rule->fp.how == UNWIND_AT_CFA &&
	    unwind_user_read_word(state, cfa + fp_rule->fp.offset, &caller->fp))
		caller->fp = UNWIND_USER_FP_LOST;
	return true;
}

/* Return: whether the table of @caller has its return address in the link register, at a call. */
static bool has_call_without_cfi(struct unwind_walk *walk, const struct unwind_user_state *caller,
				 const struct unwind_object *object)
{
	struct unwind_query *query = unwind_query_begin(walk, caller, object);
	struct unwind_rule *rule = &walk->recovery.row.rule;
	bool has_rule = unwind_load_rule(query, rule) || !unwind_make_rule(query, rule);

	unwind_query_end(query);
	return has_rule && unwind_user_is_table(rule->method) && rule->ra.how == UNWIND_SAME &&
	       !(rule->flags & UNWIND_RULE_OUTERMOST);
}

static enum unwind_user_outcome check_table(struct unwind_walk *walk,
					    const struct unwind_user_state *state,
					    struct unwind_step *step,
					    const struct unwind_object *object)
{
	const struct unwind_user_state *caller = &step->caller;
	enum unwind_origin origin = origin_of(walk, caller, object);

	/* A table need not mention a scratch register that its function has changed. */
	if (step->is_replayed && origin != UNWIND_LEFT_BY_CALL)
		return UNWIND_USER_NO_INFO;

	/* Otherwise, code that cannot be read is no evidence against it. */
	if (origin == UNWIND_LEFT_BY_OTHER) {
		step->doubtful_slot = ra_slot_of(state, step);
		return UNWIND_USER_BAD_FRAME;
	}

	/*
	 * Once a function has made a call, the link register points into the function itself. That
	 * follows a call too, but a table that never says where the register was saved gives it
	 * away.
	 */
	if (state->abi->has_link_register && step->rule.ra.how == UNWIND_SAME &&
	    caller->ip - state->ip + MAX_UNDESCRIBED_SIZE < 2 * MAX_UNDESCRIBED_SIZE &&
	    has_call_without_cfi(walk, caller, object))
		return UNWIND_USER_BAD_FRAME;
	return UNWIND_USER_STEPPED;
}

static enum unwind_user_outcome check_caller(struct unwind_walk *walk,
					     const struct unwind_user_state *state,
					     struct unwind_step *step)
{
	const struct unwind_user_state *caller = &step->caller;
	const struct unwind_object *object;

	/* A return address enters the trace only if it is executable. */
	object = unwind_object_at(&walk->io, &walk->objects, unwind_pc(caller));
	if (IS_ERR(object))
		return PTR_ERR(object) == -ENOENT ? UNWIND_USER_BAD_FRAME :
						    unwind_outcome_of(PTR_ERR(object));

	if (caller->switches != state->switches && !is_credible_switch(walk, state, step, object))
		return UNWIND_USER_BAD_FRAME;

	if (step->rule.method == UNWIND_USER_CODE)
		return check_guess(walk, state, step, object) ? UNWIND_USER_STEPPED :
								UNWIND_USER_NO_INFO;

	if (unwind_user_is_table(step->rule.method))
		return check_table(walk, state, step, object);

	/* At the bottom of a fiber's stack, the frame pointer is a leftover from another stack. */
	if (step->doubtful_slot && caller->sp - state->sp > MAX_FRAME_SIZE)
		return UNWIND_USER_NO_INFO;
	return UNWIND_USER_STEPPED;
}

static bool is_near_initial_sp(const struct unwind_user_state *state, unsigned long slack)
{
	return state->io->mm->start_stack - state->sp <= slack - state->abi->sp_offset;
}

/* Return: whether the frame looks like the first of a thread, a program or a coroutine. */
static bool is_first_frame(struct unwind_walk *walk, const struct unwind_user_state *state)
{
	const struct unwind_object *object;
	struct unwind_query *query;
	bool is_first;

	if (!state->depth)
		return false;
	if (is_near_initial_sp(state, MAX_ENTRY_FRAME))
		return true;

	object = unwind_object_of(walk, state);
	if (IS_ERR(object))
		return false;

	/* A run time has made up the return address, as for a goroutine; or it exits the thread. */
	if (origin_of(walk, state, object) == UNWIND_LEFT_BY_OTHER)
		return true;

	query = unwind_query_begin(walk, state, object);
	is_first = arch_unwind_user_syscall_follows(unwind_query_code(query));
	unwind_query_end(query);
	return is_first;
}

/*
 * The step has found a zero, as its link or as its return address. That is the end if the frame
 * looks like a first one. It is not enough that the function never returns: Go's morestack() does
 * not, and clears the frame pointer, but has callers. A register that is used for something else is
 * often zero too, so for the frame pointer there must have been a chain.
 */
static enum unwind_user_outcome check_end(struct unwind_walk *walk,
					  const struct unwind_user_state *state,
					  const struct unwind_step *step)
{
	if (unwind_user_is_fp(step->rule.method) &&
	    (!unwind_user_is_fp(state->method) ||
	     (state->method == UNWIND_USER_FP && unwind_user_fp_frames(&walk->stats) < 2)))
		return UNWIND_USER_NO_INFO;

	return is_first_frame(walk, state) ? UNWIND_USER_OUTERMOST : UNWIND_USER_NO_INFO;
}

/*
 * A return address of zero is also the end if two methods find it in one place. If they count from
 * the frame pointer, they agree even when that is junk, such as the address of a caller's buffer.
 */
static bool confirms_zero(const struct unwind_user_state *state, const struct unwind_step *step)
{
	return step->doubtful_slot == ra_slot_of(state, step) &&
	       (step->rule.cfa.reg != state->abi->fp || unwind_fp_is_own(state));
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
	if (outcome == UNWIND_USER_STEPPED && step->caller.ip)
		return check_caller(walk, state, step);

	if (outcome == UNWIND_USER_STEPPED) {
		if (step->caller.switches != state->switches)
			return UNWIND_USER_BAD_FRAME;

		if (confirms_zero(state, step))
			return UNWIND_USER_OUTERMOST;
		step->doubtful_slot = ra_slot_of(state, step);
	} else if (outcome != UNWIND_USER_OUTERMOST) {
		return outcome;
	}
	return check_end(walk, state, step);
}

/*
 * A VM deoptimises a frame by replacing the return address that leads to it with the address of a
 * handler. Return: whether a step from JIT code has failed so, having found code that follows no
 * call. The frame pointer would then pass over callers, since the frame has no record.
 */
bool unwind_caller_is_hidden(const struct unwind_user_state *state, const struct unwind_step *step,
			     enum unwind_user_outcome outcome)
{
	const struct unwind_rule *rule = &step->rule;

	return step->kind == UNWIND_OBJECT_JIT && outcome == UNWIND_USER_NO_INFO &&
	       rule->method == UNWIND_USER_CODE && rule->cfa.reg == state->abi->sp &&
	       !rule->flags && !state->sp_lost && rule->ra.how == UNWIND_AT_CFA &&
	       rule->fp.how == UNWIND_AT_CFA && step->caller.ip;
}

/* Return: whether the next method gets its turn after @failed, with @failure being the first. */
bool unwind_may_fall_back(const struct unwind_user_state *state, enum unwind_user_method failed,
			  const struct unwind_failure *failure)
{
	if (failed == UNWIND_USER_FP)
		return false;

	/*
	 * If a table has not given SP away, its function has no frame record, so the frame pointer
	 * is sure to pass over its caller. Only an immediate trace goes on, as Linux 7.3's does.
	 */
	return !(state->sp_lost && state->io->waiter && failure->outcome == UNWIND_USER_NO_INFO &&
		 failure->method != UNWIND_USER_CODE && !unwind_user_is_fp(failure->method));
}

/* Return: whether a trace cannot claim to be complete after @step, which has followed @failure. */
bool unwind_is_degraded(const struct unwind_user_state *state, const struct unwind_failure *failure,
			const struct unwind_step *step)
{
	/* JIT code has no better method to fail. Without SP, a rule from code only went unused. */
	if (failure->outcome == UNWIND_USER_STEPPED || step->kind == UNWIND_OBJECT_JIT ||
	    (failure->method == UNWIND_USER_CODE && state->sp_lost))
		return false;

	/* A rule that was wrong does not count against a step that has passed its checks. */
	return !failure->had_rule || step->caller.method == UNWIND_USER_FP;
}

/* HotSpot's interpreter keeps its caller's SP right below the frame record, and needs a rule. */
static bool may_be_saved_sp(const struct unwind_user_state *state, unsigned long word)
{
	return word - state->fp < MAX_INTERPRETED_FRAME;
}

/* Return: whether the frame has a slot right below FP, with something other than an SP. */
bool unwind_lacks_saved_sp(const struct unwind_user_state *state)
{
	unsigned long slot = state->fp - state->abi->word_size, word;

	return slot - state->sp < MAX_FRAME_SIZE && !unwind_user_read_word(state, slot, &word) &&
	       !may_be_saved_sp(state, word);
}

/* If the frame record were a caller's, a return address would lie between SP and it. */
bool unwind_user_record_is_own(const struct unwind_user_state *state)
{
	const struct unwind_abi *abi = state->abi;
	struct vma_snapshot data = {};
	int mappings = 0;

	if (state->fp - state->sp > UNWIND_USER_MAX_LOCALS * abi->word_size)
		return false;

	/*
	 * With a link register, a subroutine can run in its caller's frame and save its return
	 * address above the record, as in PCRE2's JIT code. Only the code can rule that out.
	 */
	if (abi->has_link_register && state->fp == state->sp && !state->sp_lost)
		return false;

	for (unsigned long slot = state->sp; slot < state->fp; slot += abi->word_size) {
		unsigned long word;
		int err;

		if (unwind_user_read_word(state, slot, &word))
			return false;

		if (slot == state->fp - abi->word_size && may_be_saved_sp(state, word))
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

/* Return: whether the stack shows that the frame pointer is the frame's own. */
bool unwind_fp_is_own(const struct unwind_user_state *state)
{
	return (state->depth || !state->abi->has_link_register) &&
	       !unwind_is_over_budget(state->io) && arch_unwind_user_fp_is_own(state);
}

/* The entry points of ld.so and musl have no CFI, but leave SP where exec put it. */
static bool is_at_initial_sp(const struct unwind_user_state *state)
{
	const struct unwind_abi *abi = state->abi;
	unsigned long link;

	if (state->sp_lost || !is_near_initial_sp(state, 0))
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

	/* A frame pointer that took over may have skipped callers, even if it led to the end. */
	if (walk->objects.any_unexamined)
		return UNWIND_USER_LIMIT;
	if (walk->degraded_reason != UNWIND_USER_STEPPED)
		return walk->degraded_reason;

	if (outcome == UNWIND_USER_OUTERMOST || is_at_initial_sp(&walk->state))
		return UNWIND_USER_OUTERMOST;
	return walk->io.skipped_code ? UNWIND_USER_LIMIT : outcome;
}
