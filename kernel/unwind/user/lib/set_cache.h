/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set-associative cache that can be read and written from any context.
 *
 * Its user declares the sets as arrays of entries, and hashes a key to a set. An entry is a
 * struct set_cache_tag named "tag", directly followed by the value.
 *
 * Each entry has a sequence count. A trace can interrupt a writer on its own CPU, so unlike with a
 * seqlock_t neither side ever waits: a reader that meets a writer has a miss, and a writer that
 * meets another skips its write.
 */
#ifndef _KERNEL_UNWIND_USER_SET_CACHE_H
#define _KERNEL_UNWIND_USER_SET_CACHE_H

#include <linux/array_size.h>
#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/preempt.h>
#include <linux/types.h>

/* No key has an @id of 0, so zeroed memory is an empty cache. */
struct set_cache_key {
	u64	id;
	u64	pos;
};

/**
 * struct set_cache_tag - the head of an entry
 * @seq: odd while the entry is being written
 * @span: how many positions after that of @key the entry covers too. A cache that is never
 *	  searched for spans may keep something else here.
 * @key: what the entry is found by
 */
struct set_cache_tag {
	u32			seq;
	u32			span;
	struct set_cache_key	key;
};

/* One set. It is passed by value, so that inline code sees its shape as constants. */
struct set_cache_set {
	struct set_cache_tag	*first;
	unsigned int		ways;
	unsigned int		entry_size;
};

#define SET_CACHE_SET(entries) \
	((struct set_cache_set) { &(entries)[0].tag, ARRAY_SIZE(entries), sizeof((entries)[0]) })

static __always_inline struct set_cache_tag *set_cache_way(struct set_cache_set set,
							   unsigned int way)
{
	return (void *)set.first + way * set.entry_size;
}

/*
 * Evaluate @expr, which reads an entry in place. A writer may be changing the entry, so the result
 * can be torn, and is not to be trusted until set_cache_validate() has succeeded.
 */
#define set_cache_read(expr)	data_race(expr)

static __always_inline bool set_cache_matches(const struct set_cache_tag *tag,
					      struct set_cache_key key, bool has_spans)
{
	return set_cache_read(likely(key.pos - tag->key.pos <= (has_spans ? tag->span : 0)) &&
			      likely(tag->key.id == key.id));
}

/* As set_cache_find(). For a hot loop: the compiler cannot tell that no tag is NULL. */
static __always_inline bool __set_cache_find(struct set_cache_set set, struct set_cache_key key,
					     bool has_spans, struct set_cache_tag **tag, u32 *seq)
{
#pragma GCC unroll 2
	for (unsigned int way = 0; way < set.ways; way++) {
		*tag = set_cache_way(set, way);

		/* Pairs with the release in set_cache_write_end(). No odd count will match. */
		*seq = smp_load_acquire(&(*tag)->seq) & ~1;
		if (set_cache_matches(*tag, key, has_spans))
			return true;
	}
	return false;
}

/**
 * set_cache_find - find an entry, to read it in place
 * @set: the set of @key
 * @key: what to find
 * @has_spans: false if no entry of this cache has a span
 * @seq: receives the value for set_cache_validate()
 *
 * Return: the entry's tag, or NULL.
 */
static __always_inline struct set_cache_tag *set_cache_find(struct set_cache_set set,
							    struct set_cache_key key,
							    bool has_spans, u32 *seq)
{
	struct set_cache_tag *tag;

	return __set_cache_find(set, key, has_spans, &tag, seq) ? tag : NULL;
}

/* Return: whether all that was read from an entry since set_cache_find() belongs together. */
static __always_inline bool set_cache_validate(const struct set_cache_tag *tag, u32 seq)
{
	/* Pairs with the full barrier of the exchange in set_cache_write_begin(). */
	smp_rmb();
	return READ_ONCE(tag->seq) == seq;
}

bool set_cache_load(struct set_cache_set set, struct set_cache_key key, void *value, size_t size);
struct set_cache_tag *set_cache_victim(struct set_cache_set set);
bool set_cache_write_begin(struct set_cache_tag *tag);
void set_cache_write_end(struct set_cache_tag *tag);
void set_cache_store(struct set_cache_tag *tag, struct set_cache_key key, u32 span,
		     const void *value, size_t size);

int __set_cache_alloc(void **cache, size_t size);

/* Point *@cache at an empty cache, unless it has one. Return: 0, or -ENOMEM. */
#define set_cache_alloc(cache)	__set_cache_alloc((void **)(cache), sizeof(**(cache)))

#endif /* _KERNEL_UNWIND_USER_SET_CACHE_H */
