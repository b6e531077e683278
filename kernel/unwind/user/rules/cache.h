/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_CACHE_H
#define _KERNEL_UNWIND_USER_CACHE_H

#include <linux/container_of.h>
#include <linux/hash.h>
#include <linux/sizes.h>

#include "../lib/set_cache.h"
#include "../object/id.h"
#include "fast_rule.h"

#define UNWIND_CACHE_SET_BITS		14
#define UNWIND_CACHE_WAYS		2

/* A row is cached for the aligned block of offsets that its address is in. */
#define UNWIND_CACHE_BLOCK		SZ_512
#define UNWIND_CACHE_ROW_SET_BITS	12
#define UNWIND_CACHE_ROW_WAYS		4

/*
 * A key's ID holds all that a rule depends on, but for its offset in the file:
 *
 *	 63                         12 11        2       1          0
 *	+-----------------------------+-----------+-------------+--------+
 *	| the object's ID             |  methods  | interrupted | compat |
 *	+-----------------------------+-----------+-------------+--------+
 *
 * With the methods in the key, a change of the sysctl needs no flush.
 */
#define UNWIND_KEY_INTERRUPTED		BIT(1)
#define UNWIND_KEY_METHODS(methods)	((methods) << 2)

static_assert(UNWIND_KEY_METHODS(BIT(NR_UNWIND_USER_METHODS)) <= UNWIND_ID_STEP);

static __always_inline u64 unwind_rule_id(u64 object_id, const struct unwind_abi *abi,
					  unsigned int methods, bool interrupted)
{
	return unwind_file_key(object_id, abi) | UNWIND_KEY_METHODS(methods) |
	       (interrupted ? UNWIND_KEY_INTERRUPTED : 0);
}

/*
 * Return: the key of one address. The top bits of its position are a hash, which picks the set,
 * and yet each offset has a position of its own. It is linear, so a loop over the frames of one
 * object gets it in two instructions.
 */
static __always_inline struct set_cache_key unwind_slot_key(u64 id, u64 offset)
{
	return (struct set_cache_key) { id, (id * GOLDEN_RATIO_64 + offset) * GOLDEN_RATIO_64 };
}

/* A rule, and the same in one word. */
struct unwind_cached_rule {
	struct unwind_rule	rule;
	struct unwind_packed_rule	fast;
};

/* It fills one line of the processor's cache. In place of a span, a slot has its anchor. */
struct unwind_cache_entry {
	struct set_cache_tag		tag;
	struct unwind_cached_rule	value;
};

/**
 * struct unwind_rule_cache - the rules that any trace on this machine has found
 * @slots: for single addresses. The fast loop looks nowhere else.
 * @rows: for ranges of offsets, as the tables describe them. A timer rarely interrupts
 *	  twice at one address, but often twice in one row.
 */
struct unwind_rule_cache {
	struct unwind_cache_entry slots[BIT(UNWIND_CACHE_SET_BITS)][UNWIND_CACHE_WAYS];
	struct unwind_cache_entry rows[BIT(UNWIND_CACHE_ROW_SET_BITS)][UNWIND_CACHE_ROW_WAYS];
};

extern struct unwind_rule_cache *unwind_rule_cache;

static __always_inline struct set_cache_set unwind_cache_set(struct unwind_rule_cache *cache,
							     struct set_cache_key key)
{
	return SET_CACHE_SET(cache->slots[key.pos >> (64 - UNWIND_CACHE_SET_BITS)]);
}

/* Return: whether the address with @key is cached. If so, @rule and @anchor are filled in. */
static __always_inline bool unwind_cache_fast_rule(struct unwind_rule_cache *cache,
						   struct set_cache_key key,
						   struct unwind_fast_rule *rule, u32 *anchor)
{
	const struct unwind_cache_entry *entry;
	struct set_cache_tag *tag;
	u32 seq;

	if (unlikely(!__set_cache_find(unwind_cache_set(cache, key), key, false, &tag, &seq)))
		return false;

	entry = container_of(tag, struct unwind_cache_entry, tag);
	set_cache_read(*rule = unwind_convert_fast(struct unwind_fast_rule, entry->value.fast));
	*anchor = set_cache_read(entry->tag.span);
	return set_cache_validate(&entry->tag, seq);
}

bool unwind_cache_lookup(struct unwind_rule_cache *cache, struct set_cache_key key,
			 struct unwind_cached_rule *value, u32 *anchor);
void unwind_cache_insert(struct unwind_rule_cache *cache, struct set_cache_key key,
			 const struct unwind_cached_rule *value, u32 anchor);
bool unwind_cache_lookup_row(struct unwind_rule_cache *cache, struct set_cache_key key,
			     void *value, size_t size);
void unwind_cache_insert_row(struct unwind_rule_cache *cache, struct set_cache_key key,
			     unsigned long before, unsigned long after,
			     const void *value, size_t size);

#endif /* _KERNEL_UNWIND_USER_CACHE_H */
