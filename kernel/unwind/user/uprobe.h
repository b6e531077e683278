/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_UPROBE_H
#define _KERNEL_UNWIND_USER_UPROBE_H

#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/unwind_user_arch.h>

#ifdef CONFIG_UPROBES

/* Return: whether the task can be in the middle of a detour. */
static inline bool unwind_uprobe_is_possible(const struct mm_struct *mm)
{
	return current->utask || mm_flags_test(MMF_HAS_UPROBES, mm);
}

/* Return: whether a return address on the task's stack can have been replaced. */
static inline bool unwind_uprobe_is_pending(void)
{
	return current->utask;
}

int unwind_uprobe_fix_return(struct unwind_user_state *state);
int unwind_uprobe_fix_interrupted(struct unwind_user_state *state);

#else

static inline bool unwind_uprobe_is_possible(const struct mm_struct *mm)
{
	return false;
}

static inline bool unwind_uprobe_is_pending(void)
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
