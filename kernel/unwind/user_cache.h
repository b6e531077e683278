/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_CACHE_H
#define _KERNEL_UNWIND_USER_CACHE_H

#include <linux/hash.h>
#include <linux/spinlock.h>
#include <linux/unwind_rule.h>

#define UNWIND_CACHE_SET_BITS	11
#define UNWIND_CACHE_WAYS	2
#define UNWIND_CACHE_RULE_BITS	9
#define UNWIND_CACHE_RULES	BIT(UNWIND_CACHE_RULE_BITS)
#define UNWIND_CACHE_KEY_BITS	(BITS_PER_LONG - UNWIND_CACHE_RULE_BITS)

/**
 * struct unwind_rule_cache - the rules that a process's traces have decoded
 * @rules: the distinct rules, hashed; those without a method are free
 * @sets: each slot is zero, or a key above an index into @rules
 * @lock: held by writers
 *
 * Thousands of addresses share a few hundred rules. So a slot fits one word,
 * which cannot tear, and a rule never changes once a slot has named it. Readers
 * therefore take no lock, never retry, and use the rule where it lies.
 */
struct unwind_rule_cache {
	struct unwind_rule	rules[UNWIND_CACHE_RULES];
	unsigned long		sets[BIT(UNWIND_CACHE_SET_BITS)][UNWIND_CACHE_WAYS];
	spinlock_t		lock;
};

static __always_inline unsigned long *unwind_cache_set(struct unwind_rule_cache *cache,
						       unsigned long key)
{
	return cache->sets[hash_long(key, UNWIND_CACHE_SET_BITS)];
}

/* Keys have at most UNWIND_CACHE_KEY_BITS bits. Key 0 would match an empty slot. */
static __always_inline const struct unwind_rule *
unwind_cache_lookup(struct unwind_rule_cache *cache, unsigned long key)
{
	unsigned long *set = unwind_cache_set(cache, key);

	for (int way = 0; way < UNWIND_CACHE_WAYS; way++) {
		/* Pairs with smp_store_release() in unwind_cache_insert(). */
		unsigned long index = smp_load_acquire(&set[way]);

		index ^= key << UNWIND_CACHE_RULE_BITS;
		if (likely(index < UNWIND_CACHE_RULES))
			return &cache->rules[index];
	}
	return NULL;
}

/* For a cache that is zeroed. */
static inline void unwind_cache_init(struct unwind_rule_cache *cache)
{
	spin_lock_init(&cache->lock);
}

void unwind_cache_insert(struct unwind_rule_cache *cache, unsigned long key,
			 const struct unwind_rule *rule, bool likely_again);
void unwind_cache_forget_keys(struct unwind_rule_cache *cache);

#endif /* _KERNEL_UNWIND_USER_CACHE_H */
