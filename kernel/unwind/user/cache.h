/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_CACHE_H
#define _KERNEL_UNWIND_USER_CACHE_H

#include <linux/hash.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/unwind_rule.h>

#define UNWIND_CACHE_RULES	512

#define UNWIND_CACHE_SET_BITS	10
#define UNWIND_CACHE_WAYS	2
/* Room for a rule's offset in bytes, which the hot loop need not scale. */
#define UNWIND_CACHE_RULE_BITS	14
#define UNWIND_CACHE_KEY_BITS	(BITS_PER_LONG - UNWIND_CACHE_RULE_BITS)

/* Rows are cached by the aligned block of keys that they are in. */
#define UNWIND_CACHE_BLOCK	SZ_4K
#define UNWIND_CACHE_ROW_SETS	256
#define UNWIND_CACHE_ROW_WAYS	8

/**
 * struct unwind_rule_cache - the rules that a process's traces have decoded
 * @rules: the distinct rules, hashed; those without a method are free
 * @slots: for single addresses. Each is zero, or a key above an offset into @rules.
 * @rows: for ranges of addresses, as tables describe them; see user_cache.c
 * @lock: held by writers
 *
 * Thousands of addresses share a few hundred rules. So a slot or a row fits one
 * word, which cannot tear, and a rule never changes once a word has named it.
 * Readers therefore take no lock, never retry, and use the rule where it lies.
 */
struct unwind_rule_cache {
	struct unwind_rule	rules[UNWIND_CACHE_RULES];
	unsigned long		slots[UNWIND_CACHE_WAYS][BIT(UNWIND_CACHE_SET_BITS)];
	unsigned long		rows[UNWIND_CACHE_ROW_SETS][UNWIND_CACHE_ROW_WAYS];
	spinlock_t		lock;
};

/**
 * struct unwind_key - what a rule is cached under
 * @addr: chooses the set. A trace knows it a little sooner than @id.
 * @id: tells the rule from all others. Not 0, and of %UNWIND_CACHE_KEY_BITS bits.
 */
struct unwind_key {
	unsigned long	addr;
	unsigned long	id;
};

static __always_inline unsigned int unwind_cache_set(struct unwind_key key)
{
	return hash_long(key.addr, UNWIND_CACHE_SET_BITS);
}

static __always_inline const struct unwind_rule *
unwind_cache_lookup(struct unwind_rule_cache *cache, struct unwind_key key)
{
	unsigned int set = unwind_cache_set(key);

	for (int way = 0; way < UNWIND_CACHE_WAYS; way++) {
		/* Pairs with smp_store_release() in push(). */
		unsigned long offset = smp_load_acquire(&cache->slots[way][set]);

		offset ^= key.id << UNWIND_CACHE_RULE_BITS;
		if (likely(offset < sizeof(cache->rules)))
			return (void *)cache->rules + offset;
	}
	return NULL;
}

/* For a cache that is zeroed. */
static inline void unwind_cache_init(struct unwind_rule_cache *cache)
{
	spin_lock_init(&cache->lock);
}

void unwind_cache_insert(struct unwind_rule_cache *cache, struct unwind_key key,
			 const struct unwind_rule *rule, bool likely_again);
const struct unwind_rule *unwind_cache_lookup_row(struct unwind_rule_cache *cache,
						  unsigned long id);
void unwind_cache_insert_row(struct unwind_rule_cache *cache, unsigned long id,
			     unsigned long before, unsigned long after,
			     const struct unwind_rule *rule);
void unwind_cache_forget_keys(struct unwind_rule_cache *cache);

#endif /* _KERNEL_UNWIND_USER_CACHE_H */
