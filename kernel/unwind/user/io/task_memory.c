// SPDX-License-Identifier: GPL-2.0
/*
 * The reads of the traced task's memory that are not inline.
 */
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/nospec.h>
#include <linux/peek.h>

#include "task_memory.h"
#include "wait.h"

struct task_struct *unwind_user_task(const struct unwind_user_state *state)
{
	return unwind_io_task(state->io);
}

/* Return: the place of the page at @addr among those that are borrowed, or NULL. */
static struct page **find_borrowed(struct unwind_borrowed *borrowed, unsigned long addr)
{
	for (unsigned int i = 0; i < umin(borrowed->count, UNWIND_BORROWED_PAGES); i++) {
		if (borrowed->addrs[i] == (addr & PAGE_MASK))
			return &borrowed->pages[i];
	}
	return NULL;
}

/* Takes over the reference to @page. NULL records that there is none at @addr. */
void unwind_borrow_page(struct unwind_borrowed *borrowed, unsigned long addr, struct page *page)
{
	unsigned int i = borrowed->count % UNWIND_BORROWED_PAGES;

	if (borrowed->count++ >= UNWIND_BORROWED_PAGES && borrowed->pages[i])
		put_page(borrowed->pages[i]);

	borrowed->addrs[i] = addr & PAGE_MASK;
	borrowed->pages[i] = page;
}

void unwind_return_pages(struct unwind_borrowed *borrowed)
{
	for (unsigned int i = 0; i < umin(borrowed->count, UNWIND_BORROWED_PAGES); i++) {
		if (borrowed->pages[i])
			put_page(borrowed->pages[i]);
	}
	borrowed->count = 0;
}

static bool is_readable(struct unwind_io *io, unsigned long addr)
{
	struct vma_snapshot *mapping = &io->data_mapping;

	if (addr - io->readable_start < io->readable_size)
		return true;
	if (unwind_find_mapping(io, addr, mapping) || !peek_anon_user_allowed(mapping->flags))
		return false;

	io->readable_start = mapping->start;
	io->readable_size = mapping->end - mapping->start;
	return true;
}

/* Inline, since this ends the deepest path of calls in a walk. */
static __always_inline bool start_page_walk(struct unwind_io *io, unsigned long addr)
{
	if (!is_readable(io, addr))
		return false;

	unwind_charge(io, UNWIND_WORK_PER_PAGE_WALK);
	return true;
}

/* This and the next two are inline, to make one frame at the bottom of the deepest calls. */
static __always_inline bool read_by_page_tables(struct unwind_io *io, void *dst, unsigned long addr,
						u32 len)
{
	return start_page_walk(io, addr) && peek_anon_user_page(io->mm, dst, addr, len);
}

void unwind_held_pages_init(struct unwind_held_page *held)
{
	for (int i = 0; i < UNWIND_HELD_PAGES; i++) {
		held[i].addr = ULONG_MAX;
		filemap_peek_init(&held[i].peek);
	}
}

void unwind_held_pages_release(struct unwind_held_page *held)
{
	for (int i = 0; i < UNWIND_HELD_PAGES; i++) {
		held[i].addr = ULONG_MAX;
		filemap_peek_end(&held[i].peek);
	}
}

/*
 * As unwind_try_word(), but through the page tables, which are walked once for a run of words in
 * one page. Call unwind_held_pages_release() afterwards.
 */
bool unwind_held_word(struct unwind_io *io, enum unwind_held_kind kind, unsigned long addr,
		      unsigned long *word)
{
	const unsigned long nr_offsets = PAGE_SIZE - sizeof(*word) + 1;
	const unsigned long page = untagged_addr(addr) & PAGE_MASK;
	struct unwind_held_page *held = &io->held[kind];

	if (offset_in_page(addr) >= nr_offsets)
		return false;

	if (held->addr != page) {
		if (unwind_is_over_budget(io) || !start_page_walk(io, page))
			return false;

		held->data = peek_anon_user_hold(&held->peek, io->mm, page);
		held->addr = held->data ? page : ULONG_MAX;
		if (!held->data)
			return false;
	}

	memcpy(word, held->data + array_index_nospec(offset_in_page(addr), nr_offsets),
	       sizeof(*word));
	/* Keep the compiler from going back to the original, which can change. */
	barrier();
	return true;
}

/*
 * A page that has not been used lately can fault only so that its next use is noticed: by NUMA
 * balancing, or by reclaim on a processor with no accessed bit. A stack's outer frames lie in
 * those.
 */
static __always_inline bool read_old_page(struct unwind_io *io, void *dst, unsigned long addr,
					  u32 len)
{
	return !unwind_is_over_budget(io) && read_by_page_tables(io, dst, addr, len);
}

static int note_missing_page(struct unwind_io *io, unsigned long addr)
{
	if (unwind_note_retry(io, UNWIND_RETRY_TASK_PAGE))
		io->retry_addr = addr;
	return -EFAULT;
}

static __always_inline int read_after_fault(struct unwind_io *io, void *dst, unsigned long addr,
					    u32 len)
{
	unwind_charge(io, UNWIND_WORK_PER_FAULT);

	/* It is known by now that there is nothing to wait for. */
	if (io->waiter && find_borrowed(&io->waiter->borrowed, addr))
		return -EFAULT;

	/* The next reads will likely be of such pages too, and a fault is expensive. */
	if (read_old_page(io, dst, addr, len)) {
		io->expects_faults = true;
		return 0;
	}
	return note_missing_page(io, addr);
}

static int read_in_page(struct unwind_io *io, void *dst, unsigned long addr, u32 len)
{
	struct page **borrowed = io->waiter ? find_borrowed(&io->waiter->borrowed, addr) : NULL;

	if (borrowed) {
		if (!*borrowed)
			return -EFAULT;
		memcpy_from_page(dst, *borrowed, offset_in_page(addr), len);
		return 0;
	}

	if (io->remote)
		return read_by_page_tables(io, dst, addr, len) ? 0 : note_missing_page(io, addr);

	if (!access_ok((const void __user *)addr, len))
		return -EFAULT;
	if (io->expects_faults && read_old_page(io, dst, addr, len))
		return 0;
	return unwind_try_copy(dst, addr, len) ? 0 : read_after_fault(io, dst, addr, len);
}

/* For a caller that has preemption off, and ends with peek_anon_user_flush(). */
int __unwind_task_read(struct unwind_io *io, void *dst, unsigned long addr, u32 len)
{
	unwind_charge(io, UNWIND_WORK_PER_TASK_READ + len);

	addr = io->remote ? addr & mm_untag_mask(io->mm) : untagged_addr(addr);
	while (len) {
		u32 chunk = umin(len, PAGE_SIZE - offset_in_page(addr));
		int err = read_in_page(io, dst, addr, chunk);

		if (err)
			return err;
		dst += chunk;
		addr += chunk;
		len -= chunk;
	}
	return 0;
}

/* Return: 0, or -EFAULT. */
int unwind_task_read(struct unwind_io *io, void *dst, unsigned long addr, u32 len)
{
	int err;

	guard(preempt)();
	err = __unwind_task_read(io, dst, addr, len);
	peek_anon_user_flush();
	return err;
}

static int read_word_after_fault(struct unwind_io *io, unsigned long addr, unsigned long *word)
{
	int err;

	guard(preempt)();
	err = read_after_fault(io, word, untagged_addr(addr), sizeof(*word));
	peek_anon_user_flush();
	return err;
}

int unwind_user_read(const struct unwind_user_state *state, void *dst, unsigned long addr, u32 len)
{
	if (unwind_is_over_budget(state->io))
		return -E2BIG;

	return unwind_task_read(state->io, dst, addr, len);
}

/* This does not stop at the end of the budget: frame pointers are followed even then. */
int unwind_user_read_word(const struct unwind_user_state *state, unsigned long addr,
			  unsigned long *word)
{
	struct unwind_io *io = state->io;
	u32 half = 0;
	int err;

	unwind_charge(io, UNWIND_WORK_PER_WORD);
	if (state->abi->word_size == sizeof(half)) {
		err = unwind_task_read(io, &half, (u32)addr, sizeof(half));
		*word = half;
		return err;
	}

	if (unlikely(addr % sizeof(*word) || io->expects_faults))
		return unwind_task_read(io, word, addr, sizeof(*word));
	return unwind_try_word(addr, sizeof(*word), word) ? 0 :
	       read_word_after_fault(io, addr, word);
}
