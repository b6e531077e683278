/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_UPROBE_H
#define _KERNEL_UNWIND_USER_UPROBE_H

#include <linux/mm.h>
#include <linux/sched.h>

#include "walk.h"

#ifdef CONFIG_UPROBES

static inline const struct uprobe_task *unwind_current_utask(void)
{
	return current->utask;
}

/* Return: whether the task can be in the middle of a detour. */
static inline bool unwind_uprobe_is_possible(const struct unwind_walk *walk)
{
	return walk->utask || mm_flags_test(MMF_HAS_UPROBES, walk->mm);
}

/* Return: whether a return address on the task's stack can have been replaced. */
static inline bool unwind_uprobe_is_pending(const struct unwind_walk *walk)
{
	return walk->utask;
}

int unwind_uprobe_fix_return(struct unwind_user_state *state);
int unwind_uprobe_fix_interrupted(struct unwind_user_state *state);

#else

static inline const struct uprobe_task *unwind_current_utask(void)
{
	return NULL;
}

static inline bool unwind_uprobe_is_possible(const struct unwind_walk *walk)
{
	return false;
}

static inline bool unwind_uprobe_is_pending(const struct unwind_walk *walk)
{
	return false;
}

static inline int unwind_uprobe_fix_return(struct unwind_user_state *state)
{
	return 0;
}

static inline int unwind_uprobe_fix_interrupted(struct unwind_user_state *state)
{
	return 0;
}

#endif

#endif /* _KERNEL_UNWIND_USER_UPROBE_H */
