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
	return cache->slots[key.pos >> (64 - UNWIND_CACHE_SET_BITS)];
}

static __always_inline bool unwind_cache_entry_is(const struct unwind_cache_entry *entry,
						  struct unwind_key key)
{
	return seqslot_racy(likely(entry->key.pos == key.pos) && likely(entry->key.id == key.id));
}

/*
 * Return: whether the address with @key has an entry. What is read from that counts only if
 * seqslot_read_end() agrees with @seq afterwards.
 */
static __always_inline bool unwind_cache_find(struct unwind_rule_cache *cache,
					      struct unwind_key key,
					      const struct unwind_cache_entry **entry, u32 *seq)
{
	static_assert(UNWIND_CACHE_WAYS == 2);

	*entry = unwind_cache_set(cache, key);
	*seq = seqslot_read_begin(&(*entry)->seq);
	if (likely(unwind_cache_entry_is(*entry, key)))
		return true;

	*seq = seqslot_read_begin(&(++*entry)->seq);
	return unwind_cache_entry_is(*entry, key);
}

/* Return: a copy of the quick rule of the address with @key, or zero. */
static __always_inline union unwind_quick_rule unwind_cache_quick(struct unwind_rule_cache *cache,
								  struct unwind_key key)
{
	const struct unwind_cache_entry *entry;
	union unwind_quick_rule quick;
	u32 seq;

	if (unwind_cache_find(cache, key, &entry, &seq)) {
		quick.word = READ_ONCE(entry->quick.word);
		if (seqslot_read_end(&entry->seq, seq))
			return quick;
	}
	return (union unwind_quick_rule) { .word = 0 };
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
