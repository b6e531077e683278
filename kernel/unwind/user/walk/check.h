/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tests of check.c. Those that the fast loop needs too are inline here.
 */
#ifndef _KERNEL_UNWIND_USER_CHECK_H
#define _KERNEL_UNWIND_USER_CHECK_H

#include "walk.h"

/* How often a trace may go on to a lower stack, and how far away that must be. */
#define UNWIND_USER_MAX_SWITCHES	64
#define UNWIND_USER_MIN_SWITCH		4096

/**
 * struct unwind_failure - why the first method has not given a step
 * @outcome: its outcome, or %UNWIND_USER_STEPPED if none has failed
 * @method: which it was
 * @had_rule: it gave a rule, and the step by that has failed
 */
struct unwind_failure {
	u8	outcome;
	u8	method;
	bool	had_rule;
};

static inline bool unwind_is_dead_end(enum unwind_user_outcome outcome)
{
	return outcome != UNWIND_USER_STEPPED && outcome != UNWIND_USER_INTERRUPTED &&
	       outcome != UNWIND_USER_OUTERMOST;
}

/* Consumers take 0 for the end, and perf the topmost values for markers. */
static inline bool unwind_is_recordable(unsigned long ip)
{
	return ip && !IS_ERR_VALUE(ip);
}

/*
 * From the point of no return in execve() until the program is loaded, the registers are still
 * those of the old program, and the address space is that of the new one. Even the top
 * address would name the wrong code.
 */
static inline bool unwind_is_between_programs(const struct unwind_io *io)
{
	return !READ_ONCE(io->mm->end_code) && unwind_io_task(io)->in_execve;
}

/* Return: whether the link to the caller's frame is a word at SP, and not a register. */
static __always_inline bool unwind_has_back_chain(const struct unwind_abi *abi)
{
	return abi->fp_rule.flags & UNWIND_RULE_CFA_LOADED;
}

/* Return: the CFA that the frame pointer's rule gets from @link. */
static __always_inline unsigned long unwind_cfa_of_link(const struct unwind_abi *abi,
							unsigned long link)
{
	return link + (unwind_has_back_chain(abi) ? abi->fp_rule.cfa.addend :
						    abi->fp_rule.cfa.offset);
}

/*
 * Return: whose step one by a rule from code counts as. The frame pointer's method gets those that
 * only confirm it, and those that it has asked for itself; see unwind_methods_for().
 */
static inline enum unwind_user_method unwind_method_of_guess(const struct unwind_walk *walk,
							     bool fp_agrees)
{
	if (fp_agrees ? walk->methods & BIT(UNWIND_USER_FP) :
			!(walk->methods & BIT(UNWIND_USER_CODE)))
		return UNWIND_USER_CHECKED_FP;
	return UNWIND_USER_CODE;
}

/*
 * Return: whether a chain of frame pointers has ended in the frame. A guess must not lead on from
 * there, unless it restores a frame pointer. Go's scheduler starts so on a stack that has been used
 * before. Its code shows a way to a return, which finds what an earlier call has left there.
 * But a JIT mixes frames with and without a record, and in the latter that register can be 0.
 */
static __always_inline bool unwind_has_ended_chain(const struct unwind_user_frame *frame,
						   bool is_jit)
{
	return !is_jit && !frame->fp && unwind_user_is_fp(frame->method);
}

/*
 * With a link register, a table that leaves out how the interrupted function has moved SP still
 * gives the right return address. Only the next step shows it: that leads nowhere, or finds the
 * same address again, where the function has saved it. Return: whether @step looks so.
 */
static inline bool unwind_doubts_top(const struct unwind_user_state *state,
				     const struct unwind_step *step,
				     enum unwind_user_outcome outcome)
{
	return state->abi->has_link_register && state->depth == 1 &&
	       unwind_user_is_table(state->method) && unwind_user_is_table(step->rule.method) &&
	       (unwind_is_dead_end(outcome) ||
		(outcome == UNWIND_USER_STEPPED && step->caller.ip == state->ip));
}

bool unwind_rule_ends_stack(const struct unwind_user_state *state, const struct unwind_rule *rule);
enum unwind_user_outcome unwind_check_cfa(const struct unwind_user_state *state,
					  const struct unwind_rule *rule, unsigned long cfa,
					  unsigned long link);
enum unwind_user_outcome unwind_check_step(struct unwind_walk *walk,
					   const struct unwind_user_state *state,
					   struct unwind_step *step,
					   enum unwind_user_outcome outcome);
bool unwind_caller_is_hidden(const struct unwind_user_state *state, const struct unwind_step *step,
			     enum unwind_user_outcome outcome);
bool unwind_may_fall_back(const struct unwind_user_state *state, enum unwind_user_method failed,
			  const struct unwind_failure *failure);
bool unwind_is_degraded(const struct unwind_user_state *state, const struct unwind_failure *failure,
			const struct unwind_step *step);
bool unwind_lacks_saved_sp(const struct unwind_user_state *state);
bool unwind_fp_is_own(const struct unwind_user_state *state);
enum unwind_user_outcome unwind_check_end(const struct unwind_walk *walk,
					  enum unwind_user_outcome outcome);

#endif /* _KERNEL_UNWIND_USER_CHECK_H */
