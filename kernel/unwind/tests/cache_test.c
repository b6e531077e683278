// SPDX-License-Identifier: GPL-2.0
/*
 * The machine's cache of rules: what it replaces, and a reader that meets a writer.
 */
#include <linux/kthread.h>

#include "../user/rules/cache.h"
#include "fixture.h"

#define MISS		(-1)
#define FILE_A		UNWIND_ID_FIRST_FILE
#define FILE_B		(UNWIND_ID_FIRST_FILE + UNWIND_ID_STEP)

/* The position alone picks the set, so all these keys compete for one. */
static struct set_cache_key rival(int number)
{
	return (struct set_cache_key) { FILE_A + number * UNWIND_ID_STEP, 1 };
}

/* Every byte is @number, so that a mix of two rules shows. */
static struct unwind_rule rule_of(u8 number)
{
	struct unwind_rule rule;

	memset(&rule, number, sizeof(rule));
	return rule;
}

static void insert(struct unwind_rule_cache *cache, struct set_cache_key key, u8 number)
{
	unwind_cache_insert(cache, key, &(struct unwind_cached_rule) { rule_of(number) }, number);
}

static int lookup(struct kunit *test, struct set_cache_key key)
{
	struct unwind_cached_rule value;
	u32 anchor;

	if (!unwind_cache_lookup(test->priv, key, &value, &anchor))
		return MISS;

	KUNIT_EXPECT_NULL(test, memchr_inv(&value.rule, anchor, sizeof(value.rule)));
	return value.rule.method;
}

static void whole_key_counts(struct kunit *test)
{
	static const u64 bits[] = {
		UNWIND_KEY_COMPAT, UNWIND_KEY_INTERRUPTED, UNWIND_KEY_METHODS(1), BIT_ULL(63),
	};
	struct set_cache_key key = rival(0);

	KUNIT_EXPECT_EQ(test, lookup(test, key), MISS);
	insert(test->priv, key, 1);
	KUNIT_EXPECT_EQ(test, lookup(test, key), 1);

	for (int i = 0; i < ARRAY_SIZE(bits); i++) {
		struct set_cache_key other_id = { key.id ^ bits[i], key.pos };
		struct set_cache_key other_pos = { key.id, key.pos ^ bits[i] };

		KUNIT_EXPECT_EQ(test, lookup(test, other_id), MISS);
		KUNIT_EXPECT_EQ(test, lookup(test, other_pos), MISS);
	}
}

/* Whatever a set was filled with, the rules that keep missing end up in it together. */
static void full_set_takes_new_rules(struct kunit *test)
{
	for (int first = 0; first < 10 * UNWIND_CACHE_WAYS; first += UNWIND_CACHE_WAYS) {
		for (int i = first; i < first + UNWIND_CACHE_WAYS; i++)
			insert(test->priv, rival(i), i);
		for (int i = 0; i < first + UNWIND_CACHE_WAYS; i++)
			KUNIT_EXPECT_EQ(test, lookup(test, rival(i)), i < first ? MISS : i);
	}
}

static void interrupted_addresses_spare_a_caller(struct kunit *test)
{
	insert(test->priv, rival(0), 0);

	for (int i = 1; i < 10; i++) {
		struct set_cache_key key = rival(i);

		key.id |= UNWIND_KEY_INTERRUPTED;
		insert(test->priv, key, UNWIND_USER_EH_FRAME);
		KUNIT_EXPECT_EQ(test, lookup(test, key), UNWIND_USER_EH_FRAME);
		KUNIT_EXPECT_EQ(test, lookup(test, rival(0)), 0);
	}
}

static void rules_from_code_take_any_way(struct kunit *test)
{
	struct set_cache_key keys[UNWIND_CACHE_WAYS];

	for (int i = 0; i < UNWIND_CACHE_WAYS; i++) {
		keys[i] = rival(i);
		keys[i].id |= UNWIND_KEY_INTERRUPTED;
		insert(test->priv, keys[i], UNWIND_USER_CODE);
	}
	for (int i = 0; i < UNWIND_CACHE_WAYS; i++)
		KUNIT_EXPECT_EQ(test, lookup(test, keys[i]), UNWIND_USER_CODE);
}

static bool has_row(struct kunit *test, u64 id, u64 pos)
{
	struct unwind_rule rule;

	return unwind_cache_lookup_row(test->priv, (struct set_cache_key) { id, pos }, &rule,
				       sizeof(rule));
}

static void insert_row(struct kunit *test, u64 pos, unsigned long before, unsigned long after)
{
	struct unwind_rule rule = rule_of(1);

	unwind_cache_insert_row(test->priv, (struct set_cache_key) { FILE_A, pos }, before,
				after, &rule, sizeof(rule));
}

static void row_covers_its_range_within_a_block(struct kunit *test)
{
	const u64 block = UNWIND_CACHE_BLOCK;

	insert_row(test, 100, 10, 20);
	insert_row(test, 2 * block + 100, block, ULONG_MAX);

	for (u64 pos = 0; pos < 4 * block; pos++) {
		KUNIT_ASSERT_EQ(test, has_row(test, FILE_A, pos),
				(pos >= 90 && pos < 120) || pos / block == 2);
		KUNIT_ASSERT_FALSE(test, has_row(test, FILE_B, pos));
	}
}

static void oldest_row_is_replaced(struct kunit *test)
{
	for (int newest = 0; newest < 3 * UNWIND_CACHE_ROW_WAYS; newest++) {
		insert_row(test, newest, 0, 1);
		for (int i = 0; i <= newest; i++)
			KUNIT_EXPECT_EQ(test, has_row(test, FILE_A, i),
					newest - i < UNWIND_CACHE_ROW_WAYS);
	}
}

/* As in an NMI that has interrupted the writer, where to wait would be to hang. */
static void nobody_waits_for_a_writer(struct kunit *test)
{
	struct set_cache_tag *tag = set_cache_way(unwind_cache_set(test->priv, rival(0)),
						  UNWIND_CACHE_WAYS - 1);
	struct set_cache_key key = { FILE_A | UNWIND_KEY_INTERRUPTED, rival(0).pos };
	struct unwind_cached_rule value;
	bool was_found;
	u32 anchor;

	insert(test->priv, key, 1);

	KUNIT_ASSERT_TRUE(test, set_cache_write_begin(tag));
	was_found = unwind_cache_lookup(test->priv, key, &value, &anchor);
	insert(test->priv, key, 2);
	set_cache_write_end(tag);

	KUNIT_EXPECT_FALSE(test, was_found);
	KUNIT_EXPECT_EQ(test, lookup(test, key), 1);
}

static void reader_notices_a_whole_write(struct kunit *test)
{
	const struct set_cache_tag *tag;
	u32 seq;

	insert(test->priv, rival(0), 0);
	tag = set_cache_find(unwind_cache_set(test->priv, rival(0)), rival(0), false, &seq);
	KUNIT_ASSERT_NOT_NULL(test, tag);
	KUNIT_EXPECT_TRUE(test, set_cache_validate(tag, seq));

	for (int i = 1; i <= UNWIND_CACHE_WAYS; i++)
		insert(test->priv, rival(i), i);
	KUNIT_EXPECT_FALSE(test, set_cache_validate(tag, seq));
}

#define NR_RIVALS	(2 * UNWIND_CACHE_WAYS + 1)

static int keep_writing(void *cache)
{
	for (unsigned int i = 0; !kthread_should_stop(); i++) {
		insert(cache, rival(i % NR_RIVALS), i % NR_RIVALS);
		cond_resched();
	}
	return 0;
}

static void racing_reader_gets_its_own_rule_or_none(struct kunit *test)
{
	struct task_struct *writer = kthread_run(keep_writing, test->priv, "unwind_test");
	unsigned long deadline = jiffies + TEST_TIMEOUT;
	unsigned int hits = 0, wrong = 0;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, writer);

	for (unsigned int i = 0; hits < 100000 && time_before(jiffies, deadline); i++) {
		int found = lookup(test, rival(i % NR_RIVALS));

		hits += found != MISS;
		wrong += found != MISS && found != i % NR_RIVALS;
		cond_resched();
	}
	kthread_stop(writer);

	KUNIT_EXPECT_GT(test, hits, 0);
	KUNIT_EXPECT_EQ(test, wrong, 0);
}

static int cache_init(struct kunit *test)
{
	test->priv = unwind_test_alloc(test, sizeof(struct unwind_rule_cache));
	return 0;
}

static struct kunit_case cache_cases[] = {
	KUNIT_CASE(whole_key_counts),
	KUNIT_CASE(full_set_takes_new_rules),
	KUNIT_CASE(interrupted_addresses_spare_a_caller),
	KUNIT_CASE(rules_from_code_take_any_way),
	KUNIT_CASE(row_covers_its_range_within_a_block),
	KUNIT_CASE(oldest_row_is_replaced),
	KUNIT_CASE(nobody_waits_for_a_writer),
	KUNIT_CASE(reader_notices_a_whole_write),
	KUNIT_CASE(racing_reader_gets_its_own_rule_or_none),
	{}
};

static struct kunit_suite cache_suite = {
	.name		= "unwind_rules_cache",
	.init		= cache_init,
	.test_cases	= cache_cases,
};

kunit_test_suite(cache_suite);
