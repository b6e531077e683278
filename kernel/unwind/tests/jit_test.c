// SPDX-License-Identifier: GPL-2.0
/*
 * Cached rules of JIT code: whom they serve, and for how long.
 */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/unwind_user_tracer.h>

#include "../user/object/jit.h"
#include "../user/rules/cache.h"
#include "../user/rules/code_run.h"
#include "../user/rules/lookup.h"
#include "fixture.h"

#define RETURN_OFFSET	0x100
#define ANCHOR_OFFSET	0x200

/* Stands for the decoder: the frame's size is the word at the anchor. */
static int read_size(struct unwind_query *query, struct unwind_rule *rule)
{
	unsigned long size;
	int err;

	query->anchor = query->object->start + ANCHOR_OFFSET;
	err = unwind_query_read_code(query, &size, query->anchor, sizeof(size));
	rule->cfa = (struct unwind_cfa) { .reg = query->abi->sp, .offset = size };
	return err ?: size ? 0 : -ENOENT;
}

static const struct unwind_method size_method = { .id = UNWIND_USER_CODE, .find_rule = read_size };
static const struct unwind_method *const methods[] = { &size_method, NULL };

#define MISS	(-1)

/* Return: the cached frame size, 0 for "no rule", or MISS. After a miss, the answer is cached. */
static int look_up(struct unwind_object *object)
{
	struct unwind_io io;
	struct unwind_query query = {
		.io = &io, .object = object, .abi = NATIVE_ABI, .methods = methods,
		.ip = object->start + RETURN_OFFSET, .enabled = BIT(UNWIND_USER_CODE),
	};
	struct unwind_rule rule;
	bool is_hit;

	unwind_io_init(&io, NATIVE_ABI, NULL, NULL, UNWIND_IMMEDIATE_BUDGET);
	guard(pagefault)();
	guard(rcu)();

	is_hit = unwind_load_rule(&query, &rule);
	if (!is_hit)
		unwind_make_rule(&query, &rule);
	unwind_query_end(&query);
	return is_hit ? rule.cfa.offset : MISS;
}

static void expect_miss_then(struct kunit *test, int size)
{
	KUNIT_EXPECT_EQ(test, look_up(test->priv), MISS);
	KUNIT_EXPECT_EQ(test, look_up(test->priv), size);
}

static void poke_code(struct kunit *test, unsigned long offset, unsigned long word)
{
	poke_user(test, ((struct unwind_object *)test->priv)->start + offset, word);
}

static void failure_is_cached_too(struct kunit *test)
{
	poke_code(test, ANCHOR_OFFSET, 0);
	expect_miss_then(test, 0);
}

static void each_byte_around_the_address_is_a_witness(struct kunit *test)
{
	expect_miss_then(test, 32);

	for (int byte = 0; byte < 16; byte++) {
		poke_code(test, RETURN_OFFSET - 8, byte < 8 ? 0x80UL << 8 * byte : 0);
		poke_code(test, RETURN_OFFSET, byte < 8 ? 0 : 0x80UL << 8 * (byte - 8));
		expect_miss_then(test, 32);
	}
}

static void anchor_is_a_witness(struct kunit *test)
{
	for (int size = 32; size < 1024; size += 16) {
		poke_code(test, ANCHOR_OFFSET, size);
		expect_miss_then(test, size);
	}
}

static void other_address_space_sees_nothing(struct kunit *test)
{
	struct unwind_object *object = test->priv;
	struct mm_struct *other = mm_alloc();

	KUNIT_ASSERT_NOT_NULL(test, other);
	expect_miss_then(test, 32);
	KUNIT_EXPECT_EQ(test, unwind_mm_id(current->mm), object->id);

	object->id = unwind_mm_id(other);
	mmput(other);
	expect_miss_then(test, 32);
}

/* Save @epilogue for the method at @offset, unless it is 0. Return: what is then saved there. */
static unsigned long epilogue_at(struct unwind_object *object, unsigned long offset,
				 unsigned long epilogue)
{
	struct unwind_io io;
	struct unwind_query query = { .io = &io, .object = object, .abi = NATIVE_ABI };
	struct unwind_code_work *work;

	unwind_io_init(&io, NATIVE_ABI, NULL, NULL, UNWIND_IMMEDIATE_BUDGET);
	guard(pagefault)();
	guard(rcu)();

	if (unwind_query_open_handle(&query))
		return MISS;
	work = unwind_code_work(&query);
	work->query = &query;
	if (epilogue) {
		unwind_jit_epilogues.load(&work->decoder, object->start + offset);
		unwind_jit_epilogues.save(&work->decoder, epilogue);
	}
	epilogue = unwind_jit_epilogues.load(&work->decoder, object->start + offset);
	unwind_query_end(&query);
	return epilogue;
}

static void epilogue_is_kept_for_a_block_of_one_method(struct kunit *test)
{
	const unsigned long last = UNWIND_CACHE_BLOCK - sizeof(long);

	for (unsigned long offset = 0; offset < last; offset += sizeof(long))
		poke_code(test, offset, ~0UL);
	/* The word of zeroes may start another method. */
	KUNIT_EXPECT_EQ(test, epilogue_at(test->priv, 0x40, 0x1234), 0);

	poke_code(test, last, 1);
	KUNIT_EXPECT_EQ(test, epilogue_at(test->priv, 0x40, 0x1234), 0x1234);
	KUNIT_EXPECT_EQ(test, epilogue_at(test->priv, 0, 0), 0x1234);
	KUNIT_EXPECT_EQ(test, epilogue_at(test->priv, last, 0), 0x1234);
	KUNIT_EXPECT_EQ(test, epilogue_at(test->priv, UNWIND_CACHE_BLOCK, 0), 0);

	poke_code(test, last, 2);
	KUNIT_EXPECT_EQ(test, epilogue_at(test->priv, 0x40, 0), 0);
}

static int jit_init(struct kunit *test)
{
	struct unwind_object *object = kunit_kzalloc(test, sizeof(*object), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, object);
	unwind_user_prepare();

	object->start = map_user(test, PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
	object->size = PAGE_SIZE;
	object->kind = UNWIND_OBJECT_JIT;
	object->id = unwind_mm_id(current->mm);

	test->priv = object;
	poke_code(test, ANCHOR_OFFSET, 32);
	return 0;
}

static struct kunit_case jit_cases[] = {
	KUNIT_CASE(failure_is_cached_too),
	KUNIT_CASE(each_byte_around_the_address_is_a_witness),
	KUNIT_CASE(anchor_is_a_witness),
	KUNIT_CASE(epilogue_is_kept_for_a_block_of_one_method),
	KUNIT_CASE(other_address_space_sees_nothing),
	{}
};

static struct kunit_suite jit_suite = {
	.name		= "unwind_rules_jit",
	.init		= jit_init,
	.test_cases	= jit_cases,
};

kunit_test_suite(jit_suite);
