// SPDX-License-Identifier: GPL-2.0
/*
 * Reads of user memory: what may be faulted in, and the budgets at their edges.
 */
#include "../user/access.h"
#include "user_memory.h"

static int read_byte(struct unwind_memory *mem, unsigned long addr)
{
	u8 byte;

	guard(pagefault)();
	return unwind_user_read(mem, &byte, addr, sizeof(byte));
}

static void fault_budget(struct kunit *test)
{
	struct unwind_memory mem = { .faults_left = 2, .work_left = UNWIND_USER_MAX_WORK };
	unsigned long pages = map_user(test, 3 * PAGE_SIZE, PROT_READ);

	KUNIT_EXPECT_EQ(test, read_byte(&mem, pages), 0);
	KUNIT_EXPECT_EQ(test, read_byte(&mem, pages + PAGE_SIZE), 0);
	KUNIT_EXPECT_EQ(test, read_byte(&mem, pages + 2 * PAGE_SIZE), -E2BIG);
	KUNIT_EXPECT_EQ(test, read_byte(&mem, pages), 0);
}

static void exiting_task_waits_for_no_page(struct kunit *test)
{
	struct unwind_memory mem = UNWIND_USER_MEMORY_INIT;
	unsigned long page = map_user(test, PAGE_SIZE, PROT_READ);

	current->flags |= PF_POSTCOREDUMP;
	KUNIT_EXPECT_EQ(test, read_byte(&mem, page), -EFAULT);
	current->flags &= ~PF_POSTCOREDUMP;
	KUNIT_EXPECT_EQ(test, read_byte(&mem, page), 0);
}

static void work_budget(struct kunit *test)
{
	struct unwind_memory mem = UNWIND_USER_MEMORY_INIT;
	unsigned long page = map_user(test, PAGE_SIZE, PROT_READ);
	int reads = 0, err;

	while (!(err = read_byte(&mem, page)))
		reads++;

	KUNIT_EXPECT_EQ(test, err, -E2BIG);
	KUNIT_EXPECT_EQ(test, reads, UNWIND_USER_MAX_WORK / (1 + UNWIND_READ_OVERHEAD));
}

static void only_what_the_task_can_read(struct kunit *test)
{
	struct unwind_memory mem = UNWIND_USER_MEMORY_INIT;

	KUNIT_EXPECT_EQ(test, read_byte(&mem, map_user(test, PAGE_SIZE, PROT_NONE)), -EFAULT);
	KUNIT_EXPECT_EQ(test, read_byte(&mem, (unsigned long)current), -EFAULT);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(fault_budget),
	KUNIT_CASE(exiting_task_waits_for_no_page),
	KUNIT_CASE(work_budget),
	KUNIT_CASE(only_what_the_task_can_read),
	{}
};

static struct kunit_suite access_suite = {
	.name		= "unwind_user_access",
	.test_cases	= cases,
};

kunit_test_suite(access_suite);
