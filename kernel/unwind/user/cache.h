/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_CACHE_H
#define _KERNEL_UNWIND_USER_CACHE_H

#include <linux/sizes.h>

#include "key.h"
#include "quick.h"
#include "seqslot.h"

#define UNWIND_CACHE_SET_BITS		14
#define UNWIND_CACHE_WAYS		2

/* A row is cached for the aligned block of keys that its address is in. */
#define UNWIND_CACHE_BLOCK		SZ_512
#define UNWIND_CACHE_ROW_SET_BITS	12
#define UNWIND_CACHE_ROW_WAYS		4

/**
 * struct unwind_cache_entry - one rule, in one line of the processor's cache
 * @seq: guards the rest
 * @size: for a row, how many keys from @key on it covers
 * @key: what to find it by
 * @quick: @rule in one word
 * @rule: the rule
 */
struct unwind_cache_entry {
	struct seqslot		seq;
	u32			size;
	struct unwind_key	key;
	union unwind_quick_rule	quick;
	struct unwind_rule	rule;
};

/**
 * struct unwind_rule_cache - the rules that any trace on this machine has decoded
 * @slots: for single addresses. The loop over frames looks nowhere else.
 * @rows: for ranges of addresses, as the tables describe them. A timer rarely interrupts
 *	  twice at one address, but often twice in one row.
 */
struct unwind_rule_cache {
	struct unwind_cache_entry slots[BIT(UNWIND_CACHE_SET_BITS)][UNWIND_CACHE_WAYS];
	struct unwind_cache_entry rows[BIT(UNWIND_CACHE_ROW_SET_BITS)][UNWIND_CACHE_ROW_WAYS];
};

static __always_inline struct unwind_cache_entry *unwind_cache_set(struct unwind_rule_cache *cache,
								   struct unwind_key key)
{
	return cache->slots[hash_64(key.pos, UNWIND_CACHE_SET_BITS)];
}

static __always_inline bool unwind_cache_entry_is(const struct unwind_cache_entry *entry,
						  struct unwind_key key)
{
	return data_race(entry->key.pos == key.pos && entry->key.id == key.id);
}

/* Return: the rule of the address with @key, or zero if none is cached in that form. */
static __always_inline union unwind_quick_rule
unwind_cache_lookup_quick(struct unwind_rule_cache *cache, struct unwind_key key)
{
	const struct unwind_cache_entry *entry = unwind_cache_set(cache, key);
	union unwind_quick_rule quick;
	u32 seq;

	static_assert(UNWIND_CACHE_WAYS == 2);
	seq = seqslot_read_begin(&entry->seq);
	if (unlikely(!unwind_cache_entry_is(entry, key))) {
		seq = seqslot_read_begin(&(++entry)->seq);
		if (!unwind_cache_entry_is(entry, key))
			return (union unwind_quick_rule) { .word = 0 };
	}

	quick.word = READ_ONCE(entry->quick.word);
	if (unlikely(!seqslot_read_end(&entry->seq, seq)))
		quick.word = 0;
	return quick;
}

bool unwind_cache_lookup(struct unwind_rule_cache *cache, struct unwind_key key,
			 struct unwind_rule *rule);
void unwind_cache_insert(struct unwind_rule_cache *cache, struct unwind_key key,
			 const struct unwind_rule *rule, union unwind_quick_rule quick);
bool unwind_cache_lookup_row(struct unwind_rule_cache *cache, struct unwind_key key,
			     struct unwind_rule *rule);
void unwind_cache_insert_row(struct unwind_rule_cache *cache, struct unwind_key key,
			     unsigned long before, unsigned long after,
			     const struct unwind_rule *rule);

#endif /* _KERNEL_UNWIND_USER_CACHE_H */
