/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sequence count of an entry in one of the shared tables.
 *
 * A trace can interrupt a writer on its own CPU, so neither side may ever wait for the
 * other, as those of a seqlock_t do. A reader that meets a writer has a miss, and so
 * works the entry out for itself. A writer that meets another leaves it at that.
 */
#ifndef _KERNEL_UNWIND_USER_SEQSLOT_H
#define _KERNEL_UNWIND_USER_SEQSLOT_H

#include <linux/atomic.h>
#include <linux/preempt.h>

/* Odd while the entry is being written. */
struct seqslot {
	u32	count;
};

static __always_inline u32 seqslot_read_begin(const struct seqslot *slot)
{
	/* Pairs with the release in seqslot_write_end(). An odd count will not match. */
	return smp_load_acquire(&slot->count) & ~1;
}

/* For the reads in between. A writer may be at work, which seqslot_read_end() finds out. */
#define seqslot_racy(expr)	data_race(expr)

/* Return: whether all that was read since seqslot_read_begin() belongs together. */
static __always_inline bool seqslot_read_end(const struct seqslot *slot, u32 begun)
{
	/* Pairs with the full barrier of the exchange in seqslot_write_try(). */
	smp_rmb();
	return READ_ONCE(slot->count) == begun;
}

/* A writer that was preempted would cost everyone the entry, so it cannot be. */
static inline bool seqslot_write_try(struct seqslot *slot)
{
	u32 count = READ_ONCE(slot->count) & ~1;

	preempt_disable();
	if (try_cmpxchg(&slot->count, &count, count + 1))
		return true;

	preempt_enable();
	return false;
}

static inline void seqslot_write_end(struct seqslot *slot)
{
	/* Pairs with the acquire in seqslot_read_begin(). */
	smp_store_release(&slot->count, slot->count + 1);
	preempt_enable();
}

/*
 * Return: the entry of the array @set to replace next, so that each has its turn. Their
 * members named seq add up to twice the number of writes to the set.
 */
#define seqslot_victim(set, ways) ({				\
	typeof(set) __set = (set);				\
	u32 __count = 0;					\
								\
	for (int __way = 0; __way < (ways); __way++)		\
		__count += READ_ONCE(__set[__way].seq.count);	\
	__set + __count / 2 % (ways);				\
})

#endif /* _KERNEL_UNWIND_USER_SEQSLOT_H */
