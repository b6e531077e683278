/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_TESTS_USER_MEMORY_H
#define _KERNEL_UNWIND_TESTS_USER_MEMORY_H

#include <kunit/test.h>
#include <linux/mman.h>
#include <linux/uaccess.h>

static inline unsigned long map_user(struct kunit *test, unsigned long size, unsigned long prot)
{
	unsigned long addr = kunit_vm_mmap(test, NULL, 0, size, prot,
					   MAP_PRIVATE | MAP_ANONYMOUS, 0);

	KUNIT_ASSERT_TRUE(test, addr && !IS_ERR_VALUE(addr));
	return addr;
}

static inline void poke_user(struct kunit *test, unsigned long addr, unsigned long word)
{
	KUNIT_ASSERT_EQ(test, put_user(word, (unsigned long __user *)addr), 0);
}

#endif /* _KERNEL_UNWIND_TESTS_USER_MEMORY_H */
