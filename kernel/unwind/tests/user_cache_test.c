// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/kthread.h>

#include "../user_cache.h"

static struct unwind_rule rule_for(unsigned long key, unsigned int distinct)
{
	return (struct unwind_rule) { .cfa.offset = key % distinct, .method = 1 };
}

static void insert(struct unwind_rule_cache *cache, unsigned long key, unsigned int distinct,
		   bool likely_again)
{
	struct unwind_rule rule = rule_for(key, distinct);

	unwind_cache_insert(cache, key, &rule, likely_again);
}

/* Return: whether @key is cached. If it is, then with its own rule. */
static bool check(struct kunit *test, unsigned long key, unsigned int distinct)
{
	const struct unwind_rule *found = unwind_cache_lookup(test->priv, key);
	struct unwind_rule rule = rule_for(key, distinct);

	if (found)
		KUNIT_EXPECT_MEMEQ(test, found, &rule, sizeof(rule));
	return found;
}

static unsigned long next_in_set(struct unwind_rule_cache *cache, unsigned long key)
{
	unsigned long *set = unwind_cache_set(cache, key);

	while (unwind_cache_set(cache, ++key) != set)
		;
	return key;
}

/* Only the slot's copy of the key can tell it from the others of its set. */
static void only_the_same_key_hits(struct kunit *test)
{
	unsigned long *set = unwind_cache_set(test->priv, 3);

	KUNIT_EXPECT_FALSE(test, check(test, 3, 100));
	insert(test->priv, 3, 100, true);
	KUNIT_EXPECT_TRUE(test, check(test, 3, 100));
	KUNIT_EXPECT_FALSE(test, check(test, next_in_set(test->priv, 3), 100));

	for (int bit = 0; bit < UNWIND_CACHE_KEY_BITS; bit++) {
		*set ^= BIT(UNWIND_CACHE_RULE_BITS + bit);
		KUNIT_EXPECT_FALSE(test, check(test, 3, 100));
		*set ^= BIT(UNWIND_CACHE_RULE_BITS + bit);
	}
}

static void full_set_drops_its_oldest(struct kunit *test)
{
	unsigned long key = 1;

	for (int i = 0; i <= UNWIND_CACHE_WAYS; i++, key = next_in_set(test->priv, key))
		insert(test->priv, key, 100, true);

	key = 1;
	for (int i = 0; i <= UNWIND_CACHE_WAYS; i++, key = next_in_set(test->priv, key))
		KUNIT_EXPECT_EQ(test, check(test, key, 100), i != 0);
}

static void one_off_keys_spare_the_newest(struct kunit *test)
{
	unsigned long key = 1;

	insert(test->priv, 1, 100, true);
	for (int i = 0; i < 2 * UNWIND_CACHE_WAYS; i++) {
		key = next_in_set(test->priv, key);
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

static void forgetting_keeps_rules_in_use(struct kunit *test)
{
	const struct unwind_rule *in_use;

	insert(test->priv, 7, 100, true);
	in_use = unwind_cache_lookup(test->priv, 7);
	KUNIT_ASSERT_NOT_NULL(test, in_use);

	unwind_cache_forget_keys(test->priv);
	KUNIT_EXPECT_FALSE(test, check(test, 7, 100));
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
