/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_REMOTE_H
#define _KERNEL_UNWIND_USER_REMOTE_H

#include <linux/string_helpers.h>
#include <linux/unwind_user_remote.h>

int __unwind_user_remote(struct task_struct *task, struct mm_struct *mm,
			 struct unwind_stacktrace *trace, unsigned int max_entries,
			 gfp_t gfp, long *time_left);

/*
 * Make one word of printable ASCII from a name that a process has chosen. It is not terminated.
 * Return: its length, even if that is more than @size.
 */
static inline size_t unwind_escape(const char *name, char *word, size_t size)
{
	return string_escape_str(name, word, size,
				 ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

#endif /* _KERNEL_UNWIND_USER_REMOTE_H */
