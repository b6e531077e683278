// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/kthread.h>

#include "../user/cache.h"

static struct unwind_rule rule_for(unsigned long key, unsigned int distinct)
{
	return (struct unwind_rule) { .cfa.offset = key % distinct, .method = 1 };
}

static struct unwind_key key_of(unsigned long key)
{
	return (struct unwind_key) { .addr = key, .id = key };
}

static void insert(struct unwind_rule_cache *cache, unsigned long key, unsigned int distinct,
		   bool likely_again)
{
	struct unwind_rule rule = rule_for(key, distinct);

	unwind_cache_insert(cache, key_of(key), &rule, likely_again);
}

/* Return: whether @key is cached. If it is, then with its own rule. */
static bool check(struct kunit *test, unsigned long key, unsigned int distinct)
{
	const struct unwind_rule *found = unwind_cache_lookup(test->priv, key_of(key));
	struct unwind_rule rule = rule_for(key, distinct);

	if (found)
		KUNIT_EXPECT_MEMEQ(test, found, &rule, sizeof(rule));
	return found;
}

static unsigned long next_in_set(unsigned long key)
{
	unsigned int set = unwind_cache_set(key_of(key));

	while (unwind_cache_set(key_of(++key)) != set)
		;
	return key;
}

static void only_the_same_key_hits(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, check(test, 3, 100));
	insert(test->priv, 3, 100, true);
	KUNIT_EXPECT_TRUE(test, check(test, 3, 100));

	for (int bit = 0; bit < UNWIND_CACHE_KEY_BITS; bit++) {
		struct unwind_key other = { .addr = 3, .id = 3 ^ BIT(bit) };

		KUNIT_EXPECT_NULL(test, unwind_cache_lookup(test->priv, other));
	}
}

static void full_set_drops_its_oldest(struct kunit *test)
{
	unsigned long key = 1;

	for (int i = 0; i <= UNWIND_CACHE_WAYS; i++, key = next_in_set(key))
		insert(test->priv, key, 100, true);

	key = 1;
	for (int i = 0; i <= UNWIND_CACHE_WAYS; i++, key = next_in_set(key))
		KUNIT_EXPECT_EQ(test, check(test, key, 100), i != 0);
}

static void one_off_keys_spare_the_newest(struct kunit *test)
{
	unsigned long key = 1;

	insert(test->priv, 1, 100, true);
	for (int i = 0; i < 2 * UNWIND_CACHE_WAYS; i++) {
		key = next_in_set(key);
		insert(test->priv, key, 100, false);
	}

	KUNIT_EXPECT_TRUE(test, check(test, 1, 100));
	KUNIT_EXPECT_TRUE(test, check(test, key, 100));
}

static void too_many_rules_are_misses(struct kunit *test)
{
	const unsigned int count = 2 * UNWIND_CACHE_RULES;
	unsigned int hits = 0;

	for (unsigned long key = 1; key <= count; key++)
		insert(test->priv, key, count, true);
	for (unsigned long key = 1; key <= count; key++)
		hits += check(test, key, count);

	KUNIT_EXPECT_LE(test, hits, UNWIND_CACHE_RULES);
	KUNIT_EXPECT_GE(test, hits, UNWIND_CACHE_RULES * 9 / 10);

	/* A rule that is already there needs no room. */
	insert(test->priv, count + 1, count, true);
	KUNIT_EXPECT_TRUE(test, check(test, count + 1, count));
}

/* The row's rule is told by @name. */
static void insert_row(struct kunit *test, unsigned long id, unsigned long before,
		       unsigned long after, int name)
{
	struct unwind_rule rule = rule_for(name, INT_MAX);

	unwind_cache_insert_row(test->priv, id, before, after, &rule);
}

static int row_at(struct kunit *test, unsigned long id)
{
	const struct unwind_rule *rule = unwind_cache_lookup_row(test->priv, id);

	return rule ? rule->cfa.offset : -ENOENT;
}

static void row_covers_its_range(struct kunit *test)
{
	const unsigned long id = 5 * UNWIND_CACHE_BLOCK + 100;

	KUNIT_EXPECT_EQ(test, row_at(test, 0), -ENOENT);
	insert_row(test, id, 10, 20, 1);
	insert_row(test, id + 20, 0, 1, 2);

	KUNIT_EXPECT_EQ(test, row_at(test, id - 11), -ENOENT);
	KUNIT_EXPECT_EQ(test, row_at(test, id - 10), 1);
	KUNIT_EXPECT_EQ(test, row_at(test, id + 19), 1);
	KUNIT_EXPECT_EQ(test, row_at(test, id + 20), 2);
	KUNIT_EXPECT_EQ(test, row_at(test, id + 21), -ENOENT);

	for (int bit = ilog2(UNWIND_CACHE_BLOCK); bit < UNWIND_CACHE_KEY_BITS; bit++)
		KUNIT_EXPECT_EQ(test, row_at(test, id ^ BIT(bit)), -ENOENT);
}

/* The next block may be another object's. */
static void row_ends_with_its_block(struct kunit *test)
{
	const unsigned long block = 5 * UNWIND_CACHE_BLOCK;

	insert_row(test, block + 100, ULONG_MAX, ULONG_MAX, 1);

	KUNIT_EXPECT_EQ(test, row_at(test, block - 1), -ENOENT);
	KUNIT_EXPECT_EQ(test, row_at(test, block), 1);
	KUNIT_EXPECT_EQ(test, row_at(test, block + UNWIND_CACHE_BLOCK - 1), 1);
	KUNIT_EXPECT_EQ(test, row_at(test, block + UNWIND_CACHE_BLOCK), -ENOENT);
}

static void full_block_drops_its_oldest_row(struct kunit *test)
{
	for (int i = 0; i <= UNWIND_CACHE_ROW_WAYS; i++)
		insert_row(test, i, 0, 1, i);
	for (int i = 0; i <= UNWIND_CACHE_ROW_WAYS; i++)
		KUNIT_EXPECT_EQ(test, row_at(test, i), i ?: -ENOENT);
}

static void forgetting_keeps_rules_in_use(struct kunit *test)
{
	const struct unwind_rule *in_use;

	insert(test->priv, 7, 100, true);
	insert_row(test, 7, 0, 1, 7);
	in_use = unwind_cache_lookup(test->priv, key_of(7));
	KUNIT_ASSERT_NOT_NULL(test, in_use);

	unwind_cache_forget_keys(test->priv);
	KUNIT_EXPECT_FALSE(test, check(test, 7, 100));
	KUNIT_EXPECT_EQ(test, row_at(test, 7), -ENOENT);
	KUNIT_EXPECT_EQ(test, in_use->cfa.offset, 7);
}

#define RACE_KEYS	50000
#define RACE_RULES	251

static int keep_inserting(void *cache)
{
	for (unsigned long i = 0; !kthread_should_stop(); i++) {
		insert(cache, 1 + i % RACE_KEYS, RACE_RULES, i & 1);
		cond_resched();
	}
	return 0;
}

static void races_give_no_wrong_rule(struct kunit *test)
{
	struct task_struct *writer = kthread_run(keep_inserting, test->priv, "unwind_test");
	unsigned int hits = 0;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, writer);

	for (unsigned long i = 0; hits < 20000; i++) {
		hits += check(test, 1 + i % RACE_KEYS, RACE_RULES);
		cond_resched();
	}
	kthread_stop(writer);
}

static int cache_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct unwind_rule_cache), GFP_KERNEL);
	if (!test->priv)
		return -ENOMEM;

	unwind_cache_init(test->priv);
	return 0;
}

static struct kunit_case cache_cases[] = {
	KUNIT_CASE(only_the_same_key_hits),
	KUNIT_CASE(full_set_drops_its_oldest),
	KUNIT_CASE(one_off_keys_spare_the_newest),
	KUNIT_CASE(too_many_rules_are_misses),
	KUNIT_CASE(row_covers_its_range),
	KUNIT_CASE(row_ends_with_its_block),
	KUNIT_CASE(full_block_drops_its_oldest_row),
	KUNIT_CASE(forgetting_keeps_rules_in_use),
	KUNIT_CASE_SLOW(races_give_no_wrong_rule),
	{}
};

static struct kunit_suite cache_suite = {
	.name		= "unwind_user_cache",
	.init		= cache_init,
	.test_cases	= cache_cases,
};

kunit_test_suite(cache_suite);
