/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests of the two decoders share.
 */
#ifndef _KERNEL_UNWIND_TESTS_DECODER_TEST_H
#define _KERNEL_UNWIND_TESTS_DECODER_TEST_H

#include <kunit/test.h>
#include <linux/vmalloc.h>

#include "builder.h"
#include "rules.h"
#include "user_memory.h"

#define X86_64	(&unwind_abi_x86_64)
#define I386	(&unwind_abi_i386)
#define ARM64	(&unwind_abi_arm64)
#define S390X	(&unwind_abi_s390x)

/* Where a test's function is, from the start of its table. */
#define FUNC_START	(-0x1000L)
#define FUNC_SIZE	0x100

static struct unwind_memory kernel_memory = { .is_kernel = true };

KUNIT_DEFINE_ACTION_WRAPPER(free_big, vfree, const void *);

static inline void *alloc_big(struct kunit *test, size_t size)
{
	void *buf = vzalloc(size);

	KUNIT_ASSERT_NOT_NULL(test, buf);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_big, buf), 0);
	return buf;
}

static inline int alloc_table_page(struct kunit *test)
{
	test->priv = alloc_big(test, PAGE_SIZE);
	return 0;
}

/* Copy the first @size bytes of the test's table to just before a hole in user memory. */
static inline unsigned long copy_before_hole(struct kunit *test, u32 size)
{
	unsigned long hole = map_user(test, 2 * PAGE_SIZE, PROT_READ | PROT_WRITE) + PAGE_SIZE;

	KUNIT_ASSERT_EQ(test, vm_munmap(hole, PAGE_SIZE), 0);
	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)(hole - size), test->priv, size), 0);
	return hole - size;
}

#endif /* _KERNEL_UNWIND_TESTS_DECODER_TEST_H */
