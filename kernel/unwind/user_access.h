/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_ACCESS_H
#define _KERNEL_UNWIND_USER_ACCESS_H

#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <linux/unwind_user_arch.h>

#include "memory.h"

/* The budgets of one trace: pages faulted in, and bytes of tables and code read. */
#define UNWIND_USER_MAX_FAULTS	256
#define UNWIND_USER_MAX_WORK	SZ_4M

#define UNWIND_USER_MEMORY_INIT \
	{ .faults_left = UNWIND_USER_MAX_FAULTS, .work_left = UNWIND_USER_MAX_WORK }

/*
 * Read a stack slot that is resident, with page faults disabled. If this fails,
 * unwind_user_peek_word() may still succeed.
 */
static __always_inline bool unwind_user_try_word(const struct unwind_abi *abi,
						 unsigned long addr, unsigned long *word)
{
	unsigned long __user *slot = (unsigned long __user *)addr;

	if (abi->word_size != sizeof(*slot))
		return false;

	scoped_user_read_access(slot, fault)
		unsafe_get_user(*word, slot, fault);
	return true;
fault:
	return false;
}

#endif /* _KERNEL_UNWIND_USER_ACCESS_H */
