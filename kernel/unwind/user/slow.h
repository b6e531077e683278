/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_SLOW_H
#define _KERNEL_UNWIND_USER_SLOW_H

#include "step.h"
#include "uprobe.h"
#include "walk.h"

/* Where a task that has jumped into the void is. Its frame pointer still leads somewhere. */
extern const struct unwind_object unwind_no_object;

/* Make the object at @pc the current one. Return: as unwind_object_find(). */
static inline int unwind_enter_object(struct unwind_walk *walk, unsigned long pc)
{
	struct unwind_object *object, *end;
	int err;

	end = walk->objects + umin(walk->nr_objects, UNWIND_WALK_OBJECTS);
	for (object = walk->objects; object < end; object++) {
		if (unwind_object_holds(object, pc)) {
			walk->object = object;
			return 0;
		}
	}

	object = &walk->objects[walk->nr_objects % UNWIND_WALK_OBJECTS];
	err = unwind_object_find(walk, pc, object);
	if (unlikely(err)) {
		walk->object = &unwind_no_object;
		return err;
	}

	walk->nr_objects++;
	walk->object = object;
	return 0;
}

/* A return address enters the trace only if it is executable. */
static __always_inline enum unwind_user_outcome unwind_enter_caller(struct unwind_walk *walk)
{
	struct unwind_user_state *state = &walk->state;
	int err;

	if (unlikely(unwind_uprobe_is_pending(walk)) && unwind_uprobe_fix_return(state))
		return UNWIND_USER_NO_INFO;
	if (!state->ip)
		return UNWIND_USER_OUTERMOST;

	err = unwind_enter_object(walk, state->ip - 1);
	if (likely(!err))
		return UNWIND_USER_STEPPED;
	return err == -ENOENT ? UNWIND_USER_BAD_FRAME : unwind_user_outcome_of(err);
}

/* Once the budget is spent, any code counts as such. */
static __always_inline bool unwind_is_in_jit_code(const struct unwind_walk *walk)
{
	return walk->object->id == UNWIND_ID_NO_TABLES;
}

static inline bool unwind_is_dead_end(enum unwind_user_outcome outcome)
{
	return outcome != UNWIND_USER_STEPPED && outcome != UNWIND_USER_INTERRUPTED &&
	       outcome != UNWIND_USER_OUTERMOST && outcome != UNWIND_USER_DEPTH;
}

enum unwind_user_outcome unwind_step_slowly(struct unwind_walk *walk, bool interrupted);
int unwind_replay_for_cfa(struct unwind_walk *walk);

#endif /* _KERNEL_UNWIND_USER_SLOW_H */
