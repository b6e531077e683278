/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All reads of the traced task's memory. They run with page faults disabled, so that a
 * trace never maps or creates a page, and never waits for whoever provides one.
 *
 * The inline ones are for the current task alone. Another task's memory is read through its
 * page tables, by unwind_task_read().
 */
#ifndef _KERNEL_UNWIND_USER_TASK_MEMORY_H
#define _KERNEL_UNWIND_USER_TASK_MEMORY_H

#include <linux/peek.h>
#include <linux/uaccess.h>
#include <linux/unwind_user_arch.h>

#include "io.h"

/* Small enough that the guard page above user space catches a masked address. */
#define UNWIND_MAX_PAIR_SIZE	512

/* As many as one step can need, if the tables are in the task's memory too. */
#define UNWIND_BORROWED_PAGES	16

/**
 * struct unwind_borrowed - pages of the task that it cannot access without a fault
 * @count: how many the trace has borrowed so far. The last ones are kept.
 * @addrs: their addresses
 * @pages: a reference to each, or NULL if there is no page to be had at that address
 */
struct unwind_borrowed {
	unsigned int	count;
	unsigned long	addrs[UNWIND_BORROWED_PAGES];
	struct page	*pages[UNWIND_BORROWED_PAGES];
};

/**
 * struct unwind_held_page - a page of the task that is read in place, as an access would fault
 * @addr: its address in the task, or an odd number if there is none
 * @data: its address in the kernel
 * @peek: holds it
 */
struct unwind_held_page {
	unsigned long		addr;
	const void		*data;
	struct filemap_peek	peek;
};

/* A walk over JIT frames reads their code and the stack in turns. */
enum unwind_held_kind { UNWIND_HELD_STACK, UNWIND_HELD_CODE, UNWIND_HELD_PAGES };

/* Read a stack slot inline. If this fails, unwind_task_read() may still succeed. */
static __always_inline bool unwind_try_word(unsigned long addr, u8 word_size, unsigned long *word)
{
	void __user *slot = (void __user *)(word_size == sizeof(u32) ? (u32)addr : addr);

	scoped_user_read_access_size(slot, sizeof(long), fault) {
		if (word_size == sizeof(u32))
			unsafe_get_user(*word, (u32 __user *)slot, fault);
		else
			unsafe_get_user(*word, (unsigned long __user *)slot, fault);
	}
	return true;
fault:
	return false;
}

/* Return: whether all was copied. The address is masked or fenced against speculation. */
static __always_inline bool unwind_try_copy(void *dst, unsigned long addr, u32 len)
{
	const void __user *src = (const void __user *)addr;

	if (can_do_masked_user_access()) {
		src = mask_user_address(src);
	} else {
		if (!access_ok(src, len))
			return false;
		barrier_nospec();
	}
	return !__copy_from_user_inatomic(dst, src, len);
}

/* Read two slots that are @gap bytes apart, to amortize user_access_begin(). */
static __always_inline bool unwind_try_pair(unsigned long addr, unsigned long gap, u8 word_size,
					    unsigned long *low, unsigned long *high)
{
	unsigned long words[ARCH_UNWIND_USER_COPY_GAP / sizeof(long) + 1] __uninitialized;
	void __user *slots = (void __user *)addr;

	if (word_size == sizeof(u32))
		return unwind_try_word(addr, word_size, low) &&
		       unwind_try_word(addr + gap, word_size, high);

	if (ARCH_UNWIND_USER_COPY_GAP && likely(gap == ARCH_UNWIND_USER_COPY_GAP)) {
		if (unlikely(!unwind_try_copy(words, addr, sizeof(words))))
			return false;
		*low = words[0];
		*high = words[ARRAY_SIZE(words) - 1];
		return true;
	}

	scoped_user_read_access_size(slots, UNWIND_MAX_PAIR_SIZE, fault) {
		unsafe_get_user(*low, (unsigned long __user *)slots, fault);
		unsafe_get_user(*high, (unsigned long __user *)(slots + gap), fault);
	}
	return true;
fault:
	return false;
}

int __unwind_task_read(struct unwind_io *io, void *dst, unsigned long addr, u32 len);
int unwind_task_read(struct unwind_io *io, void *dst, unsigned long addr, u32 len);
void unwind_held_pages_init(struct unwind_held_page *held);
void unwind_held_pages_release(struct unwind_held_page *held);
bool unwind_held_word(struct unwind_io *io, enum unwind_held_kind kind, unsigned long addr,
		      unsigned long *word);
void unwind_borrow_page(struct unwind_borrowed *borrowed, unsigned long addr, struct page *page);
void unwind_return_pages(struct unwind_borrowed *borrowed);

#endif /* _KERNEL_UNWIND_USER_TASK_MEMORY_H */
