/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_ACCESS_H
#define _KERNEL_UNWIND_USER_ACCESS_H

#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <linux/unwind_user_arch.h>

#include "../decode/memory.h"

/* The budgets of one trace: pages faulted in, and bytes of tables and code read. */
#define UNWIND_USER_MAX_FAULTS	256
#define UNWIND_USER_MAX_WORK	SZ_4M

#define UNWIND_USER_MEMORY_INIT \
	{ .faults_left = UNWIND_USER_MAX_FAULTS, .work_left = UNWIND_USER_MAX_WORK }

/* Small enough that the guard page above user space catches a masked address. */
#define UNWIND_USER_MAX_GAP	256

/*
 * Read stack slots that are resident, with page faults disabled. If these fail,
 * unwind_user_peek_word() may still succeed.
 */
static __always_inline bool unwind_user_try_word(unsigned long addr, unsigned long *word)
{
	unsigned long __user *slot = (unsigned long __user *)addr;

	scoped_user_read_access(slot, fault)
		unsafe_get_user(*word, slot, fault);
	return true;
fault:
	return false;
}

/* Two at once, since opening a window to user memory is the dear part. */
static __always_inline bool unwind_user_try_pair(unsigned long addr, unsigned long gap,
						 unsigned long *low, unsigned long *high)
{
	void __user *slots = (void __user *)addr;

	scoped_user_read_access_size(slots, UNWIND_USER_MAX_GAP, fault) {
		unsafe_get_user(*low, (unsigned long __user *)slots, fault);
		unsafe_get_user(*high, (unsigned long __user *)(slots + gap), fault);
	}
	return true;
fault:
	return false;
}

#endif /* _KERNEL_UNWIND_USER_ACCESS_H */
