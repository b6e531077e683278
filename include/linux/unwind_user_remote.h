/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User stack traces of a task that is asleep. See Documentation/unwind/sleeping.rst.
 */
#ifndef _LINUX_UNWIND_USER_REMOTE_H
#define _LINUX_UNWIND_USER_REMOTE_H

#include <linux/unwind_user_stats.h>
#include <linux/unwind_user_types.h>

struct file;
struct mm_struct;
struct task_struct;

/**
 * struct unwind_user_place - what a process has mapped around an address
 * @start: the first address of the mapping
 * @end: the address after it
 * @offset: the offset in @file, or in the vDSO, that @start maps
 * @file: the file, with a reference, or NULL
 * @is_vdso: the mapping is the vDSO
 */
struct unwind_user_place {
	unsigned long	start;
	unsigned long	end;
	unsigned long	offset;
	struct file	*file;
	bool		is_vdso;
};

int unwind_user_remote(struct task_struct *task, struct mm_struct *mm,
		       struct unwind_stacktrace *trace, unsigned int max_entries);
void unwind_user_find_place(struct mm_struct *mm, unsigned long addr,
			    struct unwind_user_place *place);

/* As uprobe_get_trampoline_vaddr(), for any process. */
unsigned long uprobe_trampoline_vaddr_of(struct mm_struct *mm);

#endif /* _LINUX_UNWIND_USER_REMOTE_H */
