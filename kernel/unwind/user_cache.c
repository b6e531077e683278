// SPDX-License-Identifier: GPL-2.0
/*
 * The per-process rule cache.
 */
#include <linux/jhash.h>
#include <linux/string.h>

#include "user_cache.h"

#define MAX_PROBES	32

/* A slot must hold a key that is wide enough never to be reused in practice. */
static_assert(BITS_PER_LONG == 64);
static_assert(sizeof(struct unwind_rule) == 32, "rules are compared as bytes");

/* Return: the index of a rule equal to @rule, or -ENOSPC. */
static int intern_rule(struct unwind_rule_cache *cache, const struct unwind_rule *rule)
{
	u32 hash = jhash(rule, sizeof(*rule), 0);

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

/**
 * unwind_cache_insert - remember a rule, unless that would mean waiting
 * @cache: the cache
 * @key: what to find it by
 * @rule: the rule, which has a method
 * @likely_again: false for a key that may never recur, such as the address that
 *		  a timer happened to interrupt. Those take only a set's last way.
 */
void unwind_cache_insert(struct unwind_rule_cache *cache, unsigned long key,
			 const struct unwind_rule *rule, bool likely_again)
{
	unsigned long *set = unwind_cache_set(cache, key);
	int way = UNWIND_CACHE_WAYS - 1;
	int index;

	if (!spin_trylock(&cache->lock))
		return;

	index = intern_rule(cache, rule);
	if (index >= 0) {
		for (; likely_again && way; way--) {
			if (!set[way - 1])
				continue;
			/* Pairs with smp_load_acquire() in unwind_cache_lookup(). */
			smp_store_release(&set[way], set[way - 1]);
		}
		/* Publishes the rule, for the same reader. */
		smp_store_release(&set[way], key << UNWIND_CACHE_RULE_BITS | index);
	}

	spin_unlock(&cache->lock);
}

/* The rules stay, because readers may be using them. */
void unwind_cache_forget_keys(struct unwind_rule_cache *cache)
{
	guard(spinlock)(&cache->lock);

	for (int set = 0; set < ARRAY_SIZE(cache->sets); set++) {
		for (int way = 0; way < UNWIND_CACHE_WAYS; way++)
			WRITE_ONCE(cache->sets[set][way], 0);
	}
}
