// SPDX-License-Identifier: GPL-2.0
/*
 * Loading, storing and replacement for set_cache.h.
 */
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "set_cache.h"

/* Not accounted, so that whoever happens to trace first does not pay for everyone. */
int __set_cache_alloc(void **cache, size_t size)
{
	if (!*cache)
		*cache = __vmalloc(size, GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	return *cache ? 0 : -ENOMEM;
}

/* Return: whether the value of @key is now in @value, which otherwise may hold anything. */
bool set_cache_load(struct set_cache_set set, struct set_cache_key key, void *value, size_t size)
{
	const struct set_cache_tag *tag;
	u32 seq;

	tag = set_cache_find(set, key, true, &seq);
	if (!tag)
		return false;

	set_cache_read(memcpy(value, tag + 1, size));
	return set_cache_validate(tag, seq);
}

/* Return: an unused entry, or else each in turn: the counts add up to twice the set's writes. */
struct set_cache_tag *set_cache_victim(struct set_cache_set set)
{
	u32 sum = 0;

	for (unsigned int way = 0; way < set.ways; way++) {
		u32 seq = READ_ONCE(set_cache_way(set, way)->seq);

		if (!seq)
			return set_cache_way(set, way);
		sum += seq;
	}
	return set_cache_way(set, sum / 2 % set.ways);
}

/*
 * Return: whether the caller may write the entry. A writer that was preempted would cost everyone
 * the entry, so preemption is off until set_cache_write_end().
 */
bool set_cache_write_begin(struct set_cache_tag *tag)
{
	u32 seq = READ_ONCE(tag->seq) & ~1;

	preempt_disable();
	if (try_cmpxchg(&tag->seq, &seq, seq + 1))
		return true;

	preempt_enable();
	return false;
}

void set_cache_write_end(struct set_cache_tag *tag)
{
	/* Pairs with the acquire in set_cache_find(). */
	smp_store_release(&tag->seq, tag->seq + 1);
	preempt_enable();
}

/* Replace an entry, unless someone else is writing it. */
void set_cache_store(struct set_cache_tag *tag, struct set_cache_key key, u32 span,
		     const void *value, size_t size)
{
	if (!set_cache_write_begin(tag))
		return;

	tag->span = span;
	tag->key = key;
	memcpy(tag + 1, value, size);
	set_cache_write_end(tag);
}
