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

struct unwind_rule_cache *unwind_rule_cache __read_mostly;

/* Return: whether the address with @key is cached. @value and @anchor are then filled in. */
bool unwind_cache_lookup(struct unwind_rule_cache *cache, struct set_cache_key key,
			 struct unwind_cached_rule *value, u32 *anchor)
{
	const struct unwind_cache_entry *entry;
	u32 seq;

	entry = (void *)set_cache_find(unwind_cache_set(cache, key), key, false, &seq);
	if (!entry)
		return false;

	set_cache_read(*value = entry->value);
	*anchor = set_cache_read(entry->tag.span);
	return set_cache_validate(&entry->tag, seq);
}

/* Remember the rule of one address, unless that would mean waiting. */
void unwind_cache_insert(struct unwind_rule_cache *cache, struct set_cache_key key,
			 const struct unwind_cached_rule *value, u32 anchor)
{
	struct set_cache_set set = unwind_cache_set(cache, key);
	struct set_cache_tag *tag;
	u32 seq;

	/* An entry whose anchor has changed must go, or it would hide the new one. */
	tag = set_cache_find(set, key, false, &seq);

	/*
	 * The address that a timer happened to interrupt may never recur, so it takes only
	 * the last way. Callers prefer the first, where a lookup finds them sooner. So do rules
	 * without a table, which have no row behind them and take ten times longer to find again.
	 */
	if (!tag && (key.id & UNWIND_KEY_INTERRUPTED) && unwind_user_is_table(value->rule.method))
		tag = set_cache_way(set, set.ways - 1);

	set_cache_store(tag ?: set_cache_victim(set), key, anchor, value, sizeof(*value));
}

static struct set_cache_set row_set(struct unwind_rule_cache *cache, struct set_cache_key key)
{
	u64 hash = unwind_slot_key(key.id, key.pos / UNWIND_CACHE_BLOCK).pos;

	return SET_CACHE_SET(cache->rows[hash >> (64 - UNWIND_CACHE_ROW_SET_BITS)]);
}

/* Return: whether a cached row has the offset in @key, and its value is now in @value. */
bool unwind_cache_lookup_row(struct unwind_rule_cache *cache, struct set_cache_key key,
			     void *value, size_t size)
{
	return set_cache_load(row_set(cache, key), key, value, size);
}

/**
 * unwind_cache_insert_row - remember a row, as far as it is in one block
 * @cache: the cache
 * @key: has an offset in the row
 * @before: how many bytes of the row come before that offset
 * @after: how many there are from it on, at least 1
 * @value: a table's rule, or whatever else belongs to the ID in @key
 * @size: that of @value, at most that of a &struct unwind_cached_rule
 */
void unwind_cache_insert_row(struct unwind_rule_cache *cache, struct set_cache_key key,
			     unsigned long before, unsigned long after,
			     const void *value, size_t size)
{
	const struct set_cache_set set = row_set(cache, key);
	unsigned long offset = key.pos % UNWIND_CACHE_BLOCK;
	struct set_cache_tag *tag;
	u32 seq;

	/* A row that is out of date must go, or it would hide the new one. */
	tag = set_cache_find(set, key, true, &seq) ?: set_cache_victim(set);

	before = min(before, offset);
	after = min(after - 1, UNWIND_CACHE_BLOCK - 1 - offset);
	key.pos -= before;

	set_cache_store(tag, key, before + after, value, size);
}
