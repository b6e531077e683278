// SPDX-License-Identifier: GPL-2.0
/*
 * The indexes that the kernel builds: how many are kept, and which go first.
 */
#include "../user/rules/index.h"
#include "program.h"

/* The file is read as a vDSO is, straight from kernel memory. */
struct shelf {
	struct unwind_indexes	indexes;
	struct program		*program;
	struct unwind_backing	backing;
	struct unwind_source	source;
	struct unwind_tables	tables;
};

/* Return: the index with @key, which stays valid only as long as it is not evicted. */
static struct unwind_index *build(struct kunit *test, u64 key)
{
	struct shelf *shelf = test->priv;
	struct unwind_index *index;

	unwind_source_open(&shelf->source, NULL, &shelf->backing, LONG_MAX);
	KUNIT_ASSERT_EQ(test, unwind_tables_load(&shelf->tables, 0, &shelf->source, NATIVE_ABI), 0);

	index = unwind_index_get(&shelf->indexes, key, &shelf->source, &shelf->tables, NATIVE_ABI);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, index);
	unwind_index_put(index);
	return index;
}

/* This counts as a use. */
static bool is_kept(struct kunit *test, u64 key)
{
	struct shelf *shelf = test->priv;

	guard(rcu)();
	return unwind_index_find(&shelf->indexes, key);
}

static void built_once(struct kunit *test)
{
	struct shelf *shelf = test->priv;
	struct unwind_index *index;

	KUNIT_EXPECT_FALSE(test, is_kept(test, 1));
	index = build(test, 1);
	KUNIT_EXPECT_EQ(test, index->table.nr_fdes, 2);
	KUNIT_EXPECT_PTR_EQ(test, build(test, 1), index);
	KUNIT_EXPECT_EQ(test, shelf->indexes.count, 1);
}

static void lack_of_tables_is_remembered(struct kunit *test)
{
	struct shelf *shelf = test->priv;

	memset((void *)shelf->program + PROGRAM_TABLES, 0, PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, build(test, 1)->table.nr_fdes, 0);
	KUNIT_EXPECT_TRUE(test, is_kept(test, 1));
}

static void oldest_unused_makes_room(struct kunit *test)
{
	struct shelf *shelf = test->priv;
	u64 key;

	for (key = 1; key <= UNWIND_INDEXES_MAX_COUNT; key++)
		build(test, key);
	KUNIT_ASSERT_TRUE(test, is_kept(test, 1));

	build(test, key);
	KUNIT_EXPECT_EQ(test, shelf->indexes.count, UNWIND_INDEXES_MAX_COUNT);
	for (u64 i = 1; i <= key; i++)
		KUNIT_EXPECT_EQ(test, is_kept(test, i), i != 2);

	/* All have been used now, and yet a new one gets in. */
	build(test, ++key);
	KUNIT_EXPECT_TRUE(test, is_kept(test, key));
	KUNIT_EXPECT_EQ(test, shelf->indexes.count, UNWIND_INDEXES_MAX_COUNT);
}

static void total_size_is_capped(struct kunit *test)
{
	struct shelf *shelf = test->priv;
	struct unwind_index *first = build(test, 1);
	size_t size = first->size;

	/* To build one that large would take seconds. */
	first->size = UNWIND_INDEXES_MAX_SIZE - size;
	shelf->indexes.size = first->size;

	build(test, 2);
	KUNIT_EXPECT_EQ(test, shelf->indexes.size, UNWIND_INDEXES_MAX_SIZE);

	build(test, 3);
	KUNIT_EXPECT_FALSE(test, is_kept(test, 1));
	KUNIT_EXPECT_EQ(test, shelf->indexes.size, 2 * size);
}

static void drop_indexes(void *argument)
{
	struct unwind_indexes *indexes = argument;
	struct unwind_index *index, *next;

	list_for_each_entry_safe(index, next, &indexes->oldest_first, list)
		unwind_index_put(index);
}

static int index_init(struct kunit *test)
{
	struct shelf *shelf = unwind_test_alloc(test, sizeof(*shelf));

	/* Not unwind_indexes_init(), whose shrinker would outlive the test. */
	mutex_init(&shelf->indexes.lock);
	INIT_LIST_HEAD(&shelf->indexes.oldest_first);

	shelf->program = make_program(test, PROGRAM_FRAME_SIZE);
	shelf->program->phdrs[PHDR_HEADERS].p_filesz = 0;
	shelf->backing = (struct unwind_backing) {
		.image = shelf->program, .image_size = PROGRAM_SIZE,
	};
	unwind_source_init(&shelf->source);

	test->priv = shelf;
	return kunit_add_action(test, drop_indexes, &shelf->indexes);
}

static struct kunit_case index_cases[] = {
	KUNIT_CASE(built_once),
	KUNIT_CASE(lack_of_tables_is_remembered),
	KUNIT_CASE(oldest_unused_makes_room),
	KUNIT_CASE(total_size_is_capped),
	{}
};

static struct kunit_suite index_suite = {
	.name		= "unwind_rules_index",
	.init		= index_init,
	.test_cases	= index_cases,
};

kunit_test_suite(index_suite);
