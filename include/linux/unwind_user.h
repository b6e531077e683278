/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_UNWIND_USER_H
#define _LINUX_UNWIND_USER_H

#include <linux/mm_types.h>
#include <linux/unwind_user_types.h>

int unwind_user(struct unwind_stacktrace *trace, unsigned int max_entries);

#ifdef CONFIG_UNWIND_USER

bool unwind_user_supported(void);
void unwind_user_mm_free(struct mm_struct *mm);

/* fork() copies the parent's mm, pointer and all. */
static inline void unwind_user_mm_init(struct mm_struct *mm)
{
	mm->unwind_user = NULL;
}

#else

static inline void unwind_user_mm_init(struct mm_struct *mm) {}
static inline void unwind_user_mm_free(struct mm_struct *mm) {}

#endif

#endif /* _LINUX_UNWIND_USER_H */
