// SPDX-License-Identifier: GPL-2.0
/*
 * The per-process rule cache.
 *
 * Slots answer for an address that a trace has met before. A timer mostly
 * interrupts at one that none has, so rows answer for its neighbours too.
 */
#include <linux/bitfield.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "cache.h"

#define MAX_PROBES	32

/* A row. Its block's number is ROW_TAG * UNWIND_CACHE_ROW_SETS plus that of its set. */
#define ROW_RULE	GENMASK(8, 0)
#define ROW_SIZE	GENMASK(21, 9)
#define ROW_START	GENMASK(33, 22)
#define ROW_TAG		GENMASK(63, 34)

static_assert(BITS_PER_LONG == 64);
static_assert(sizeof(struct unwind_rule) == 32, "rules are compared as bytes");
static_assert(sizeof(struct unwind_rule[UNWIND_CACHE_RULES]) == BIT(UNWIND_CACHE_RULE_BITS));
static_assert(ROW_RULE + 1 == UNWIND_CACHE_RULES);
static_assert(BIT(UNWIND_CACHE_KEY_BITS) / UNWIND_CACHE_BLOCK / UNWIND_CACHE_ROW_SETS ==
	      (ROW_TAG >> __bf_shf(ROW_TAG)) + 1);

static u32 hash_rule(const struct unwind_rule *rule)
{
	u64 hash = 0;

	for (int i = 0; i < sizeof(*rule) / sizeof(u64); i++)
		hash = (hash ^ get_unaligned((const u64 *)rule + i)) * GOLDEN_RATIO_64;
	return hash_64(hash ^ hash >> 32, 32);
}

/* Return: the index of a rule equal to @rule, or -ENOSPC. */
static int intern_rule(struct unwind_rule_cache *cache, const struct unwind_rule *rule)
{
	u32 hash = hash_rule(rule);

	for (int probe = 0; probe < MAX_PROBES; probe++) {
		int index = (hash + probe) % UNWIND_CACHE_RULES;
		struct unwind_rule *known = &cache->rules[index];

		if (!known->method)
			*known = *rule;
		if (!memcmp(known, rule, sizeof(*rule)))
			return index;
	}
	return -ENOSPC;
}

/* Put @word in the first of @ways that lie @stride apart, and drop what is in the last. */
static void push(unsigned long *set, int ways, int stride, unsigned long word)
{
	for (int way = 0; way < ways && word; way++, set += stride) {
		unsigned long older = *set;

		/* Publishes the word's rule to the smp_load_acquire() of a lookup. */
		smp_store_release(set, word);
		word = older;
	}
}

/**
 * unwind_cache_insert - remember the rule of one address, unless that would mean waiting
 * @cache: the cache
 * @key: what to find it by
 * @rule: the rule, which has a method
 * @likely_again: false for a key that may never recur, such as the address that
 *		  a timer happened to interrupt. Those take only a set's last way.
 */
void unwind_cache_insert(struct unwind_rule_cache *cache, struct unwind_key key,
			 const struct unwind_rule *rule, bool likely_again)
{
	const int sets = BIT(UNWIND_CACHE_SET_BITS);
	unsigned long *set = (unsigned long *)cache->slots + unwind_cache_set(key);
	int first = likely_again ? 0 : UNWIND_CACHE_WAYS - 1;
	int index;

	if (!spin_trylock(&cache->lock))
		return;

	index = intern_rule(cache, rule);
	if (index >= 0)
		push(set + first * sets, UNWIND_CACHE_WAYS - first, sets,
		     key.id << UNWIND_CACHE_RULE_BITS | index * sizeof(*rule));

	spin_unlock(&cache->lock);
}

static unsigned long *row_set(struct unwind_rule_cache *cache, unsigned long id)
{
	return cache->rows[id / UNWIND_CACHE_BLOCK % UNWIND_CACHE_ROW_SETS];
}

static unsigned long row_tag(unsigned long id)
{
	return id / UNWIND_CACHE_BLOCK / UNWIND_CACHE_ROW_SETS;
}

/* Return: the rule of a cached row that covers the key @id, or NULL. */
const struct unwind_rule *unwind_cache_lookup_row(struct unwind_rule_cache *cache,
						  unsigned long id)
{
	unsigned long *set = row_set(cache, id);

	for (int way = 0; way < UNWIND_CACHE_ROW_WAYS; way++) {
		/* Pairs with smp_store_release() in push(). */
		unsigned long row = smp_load_acquire(&set[way]);

		if (FIELD_GET(ROW_TAG, row) == row_tag(id) &&
		    id % UNWIND_CACHE_BLOCK - FIELD_GET(ROW_START, row) < FIELD_GET(ROW_SIZE, row))
			return &cache->rules[FIELD_GET(ROW_RULE, row)];
	}
	return NULL;
}

/**
 * unwind_cache_insert_row - remember a row, as far as it is in one block
 * @cache: the cache
 * @id: the key of an address in the row
 * @before: how many bytes of the row come before that address
 * @after: how many there are from it on
 * @rule: the rule, which has a method
 */
void unwind_cache_insert_row(struct unwind_rule_cache *cache, unsigned long id,
			     unsigned long before, unsigned long after,
			     const struct unwind_rule *rule)
{
	unsigned long offset = id % UNWIND_CACHE_BLOCK;
	int index;

	before = min(before, offset);
	after = min(after, UNWIND_CACHE_BLOCK - offset);

	if (!spin_trylock(&cache->lock))
		return;

	index = intern_rule(cache, rule);
	if (index >= 0)
		push(row_set(cache, id), UNWIND_CACHE_ROW_WAYS, 1,
		     FIELD_PREP(ROW_TAG, row_tag(id)) | FIELD_PREP(ROW_START, offset - before) |
		     FIELD_PREP(ROW_SIZE, before + after) | FIELD_PREP(ROW_RULE, index));

	spin_unlock(&cache->lock);
}

static void clear_words(unsigned long *words, size_t size)
{
	/* Not memset(), which need not write a word all at once. */
	for (size_t i = 0; i < size / sizeof(*words); i++)
		WRITE_ONCE(words[i], 0);
}

/* The rules stay, because readers may be using them. */
void unwind_cache_forget_keys(struct unwind_rule_cache *cache)
{
	guard(spinlock)(&cache->lock);

	clear_words((unsigned long *)cache->slots, sizeof(cache->slots));
	clear_words((unsigned long *)cache->rows, sizeof(cache->rows));
}
