/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_UPROBE_H
#define _KERNEL_UNWIND_USER_UPROBE_H

#include <linux/mm.h>
#include <linux/unwind_user_arch.h>
#include <linux/uprobes.h>

#include "../io/io.h"

#ifdef CONFIG_UPROBES

/* Return: the task's uprobe state. With none, no return address of it is ever replaced. */
static inline const struct uprobe_task *unwind_utask(const struct unwind_io *io)
{
	return io->remote ? io->remote->utask : current->utask;
}

/* Return: whether one has been replaced now. */
static inline bool unwind_uprobe_is_pending(const struct unwind_io *io)
{
	const struct uprobe_task *utask = unwind_utask(io);

	return utask && (utask->return_instances || utask->xol_vaddr);
}

int unwind_uprobe_fix_return(struct unwind_user_state *state);
int __unwind_uprobe_fix_interrupted(struct unwind_user_state *state);

static inline int unwind_uprobe_fix_interrupted(struct unwind_user_state *state)
{
	if (likely(!unwind_utask(state->io) && !mm_flags_test(MMF_HAS_UPROBES, state->io->mm)))
		return 0;
	return __unwind_uprobe_fix_interrupted(state);
}

#else

static inline bool unwind_uprobe_is_pending(const struct unwind_io *io)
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
