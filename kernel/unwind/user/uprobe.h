/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_UPROBE_H
#define _KERNEL_UNWIND_USER_UPROBE_H

#include <linux/unwind_user_arch.h>

#ifdef CONFIG_UPROBES

int unwind_uprobe_fix_return(struct unwind_user_state *state);
int unwind_uprobe_fix_interrupted(struct unwind_user_state *state);

#else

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
