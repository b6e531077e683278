// SPDX-License-Identifier: GPL-2.0
/*
 * The machine's cache of rules.
 *
 * Every entry holds its whole rule and can be replaced, so whatever a process fills the
 * cache with, it costs another one no more than a miss. The entries of a file that has
 * changed need no sweep: its ID is never asked for again.
 */
#include <linux/minmax.h>

#include "cache.h"

static_assert(sizeof(struct unwind_cache_entry) == 64);

static void write_entry(struct unwind_cache_entry *entry, struct unwind_key key, u32 size,
			const struct unwind_rule *rule, union unwind_quick_rule quick)
{
	if (!seqslot_write_try(&entry->seq))
		return;

	entry->size = size;
	entry->key = key;
	entry->quick = quick;
	entry->rule = *rule;
	seqslot_write_end(&entry->seq);
}

/* Return: whether the rule of the address with @key is cached, and now in @rule. */
bool unwind_cache_lookup(struct unwind_rule_cache *cache, struct unwind_key key,
			 struct unwind_rule *rule)
{
	const struct unwind_cache_entry *entry;
	u32 seq;

	if (!unwind_cache_find(cache, key, &entry, &seq))
		return false;

	*rule = seqslot_racy(entry->rule);
	return seqslot_read_end(&entry->seq, seq);
}

/* Remember the rule of one address, unless that would mean waiting. */
void unwind_cache_insert(struct unwind_rule_cache *cache, struct unwind_key key,
			 const struct unwind_rule *rule, union unwind_quick_rule quick)
{
	struct unwind_cache_entry *entry = unwind_cache_set(cache, key);

	/*
	 * The address that a timer happened to interrupt may never recur, so it takes only
	 * the last way. Callers prefer the first, where a lookup finds them sooner.
	 */
	if (key.id & UNWIND_KEY_INTERRUPTED)
		entry += UNWIND_CACHE_WAYS - 1;
	else if (READ_ONCE(entry->seq.count))
		entry = seqslot_victim(entry, UNWIND_CACHE_WAYS);

	write_entry(entry, key, 0, rule, quick);
}

static struct unwind_cache_entry *row_set(struct unwind_rule_cache *cache, struct unwind_key key)
{
	u64 hash = unwind_key_spread(key.id, key.pos / UNWIND_CACHE_BLOCK);

	return cache->rows[hash >> (64 - UNWIND_CACHE_ROW_SET_BITS)];
}

/* Return: whether a cached row covers @key, and its rule is now in @rule. */
bool unwind_cache_lookup_row(struct unwind_rule_cache *cache, struct unwind_key key,
			     struct unwind_rule *rule)
{
	const struct unwind_cache_entry *entry = row_set(cache, key);

	for (int way = 0; way < UNWIND_CACHE_ROW_WAYS; way++, entry++) {
		u32 seq = seqslot_read_begin(&entry->seq);

		if (seqslot_racy(entry->key.id == key.id &&
				 key.pos - entry->key.pos < entry->size)) {
			*rule = seqslot_racy(entry->rule);
			return seqslot_read_end(&entry->seq, seq);
		}
	}
	return false;
}

/**
 * unwind_cache_insert_row - remember a row, as far as it is in one block
 * @cache: the cache
 * @key: the key of an address in the row
 * @before: how many bytes of the row come before that address
 * @after: how many there are from it on
 * @rule: the rule
 */
void unwind_cache_insert_row(struct unwind_rule_cache *cache, struct unwind_key key,
			     unsigned long before, unsigned long after,
			     const struct unwind_rule *rule)
{
	struct unwind_cache_entry *entry = seqslot_victim(row_set(cache, key),
							  UNWIND_CACHE_ROW_WAYS);
	unsigned long offset = key.pos % UNWIND_CACHE_BLOCK;

	before = min(before, offset);
	after = min(after, UNWIND_CACHE_BLOCK - offset);
	key.pos -= before;

	write_entry(entry, key, before + after, rule, (union unwind_quick_rule) { .word = 0 });
}
