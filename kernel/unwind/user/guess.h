/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_GUESS_H
#define _KERNEL_UNWIND_USER_GUESS_H

#include "walk.h"

static inline bool unwind_can_afford_guess(const struct unwind_walk *walk)
{
	return walk->work_left > UNWIND_TABLES_RESERVE + UNWIND_WORK_PER_LOOKUP;
}

/*
 * Return: whose step a guess counts as. The frame pointer's method gets those that only
 * confirm it, and those that it has asked for itself; see unwind_guess_rule().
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
 * Return: whether a guess leads on from a frame that has ended a chain of frame pointers, and
 * will not undo that. Go's scheduler starts so on a stack that has been used before. Its code
 * shows a way to a return, which finds what an earlier call has left there.
 */
static __always_inline bool unwind_guess_overruns_chain(const struct unwind_user_frame *frame,
							unsigned long caller_fp)
{
	return !frame->fp && !caller_fp && unwind_user_is_fp(frame->method);
}

bool unwind_frame_pointer_agrees(const struct unwind_user_state *frame,
				 const struct unwind_rule *rule, unsigned long caller_sp);

#ifdef CONFIG_UNWIND_USER_CODE

int unwind_guess_rule(struct unwind_walk *walk, const struct unwind_abi *abi, bool interrupted,
		      struct unwind_rule *rule);
bool unwind_is_new_thread(const struct unwind_user_state *state, const struct unwind_rule *rule);
bool unwind_frame_pointer_is_own(struct unwind_walk *walk, bool interrupted);
bool unwind_step_by_guesses(struct unwind_walk *walk, bool interrupted);

#else

static inline int unwind_guess_rule(struct unwind_walk *walk, const struct unwind_abi *abi,
				    bool interrupted, struct unwind_rule *rule)
{
	return -ENOENT;
}

static inline bool unwind_is_new_thread(const struct unwind_user_state *state,
					const struct unwind_rule *rule)
{
	return false;
}

static inline bool unwind_frame_pointer_is_own(struct unwind_walk *walk, bool interrupted)
{
	return false;
}

static inline bool unwind_step_by_guesses(struct unwind_walk *walk, bool interrupted)
{
	return false;
}

#endif

#endif /* _KERNEL_UNWIND_USER_GUESS_H */
