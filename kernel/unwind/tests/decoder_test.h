/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests of the two decoders share.
 */
#ifndef _KERNEL_UNWIND_TESTS_DECODER_TEST_H
#define _KERNEL_UNWIND_TESTS_DECODER_TEST_H

#include "builder.h"
#include "fixture.h"
#include "rules.h"

#define X86_64	(&unwind_abi_x86_64)
#define I386	(&unwind_abi_i386)
#define ARM64	(&unwind_abi_arm64)
#define S390X	(&unwind_abi_s390x)

/* Where a test's function is, from the start of its table. */
#define FUNC_START	(-0x1000L)
#define FUNC_SIZE	0x100

static struct unwind_memory kernel_memory __maybe_unused = UNWIND_KERNEL_MEMORY;

static inline int alloc_table_page(struct kunit *test)
{
	test->priv = unwind_test_alloc(test, PAGE_SIZE);
	return 0;
}

static inline int read_absent(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	return -EAGAIN;
}

/* Return: memory with @size bytes of @data at @addr, in which all else is not resident. */
static inline struct unwind_memory partial_memory(unsigned long addr, const void *data, u32 size,
						  long budget)
{
	return (struct unwind_memory) {
		.window_start	= addr,
		.window_size	= size,
		.window_bias	= (unsigned long)data - addr,
		.work_left	= budget,
		.read		= read_absent,
	};
}

#endif /* _KERNEL_UNWIND_TESTS_DECODER_TEST_H */
