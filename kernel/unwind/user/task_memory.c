// SPDX-License-Identifier: GPL-2.0
/*
 * The reads of the traced task's memory that the loop over frames does not do inline.
 */
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/peek.h>

#include <linux/vma_snapshot.h>
#include "task_memory.h"
#include "wait.h"

struct task_struct *unwind_user_task(const struct unwind_user_state *state)
{
	return unwind_walk_task(state->walk);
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

/* This and its callers are inline, to make one frame at the bottom of the deepest calls. */
static __always_inline bool read_by_page_tables(struct unwind_walk *walk, void *dst,
						unsigned long addr, u32 len)
{
	struct vma_snapshot *mapping = &walk->data_mapping;

	if (walk->readable_page != (addr & PAGE_MASK)) {
		unwind_spend_on_mapping(walk);
		if (vma_snapshot_take(walk->mm, addr, mapping) ||
		    (mapping->flags & (VM_READ | VM_IO | VM_PFNMAP | VM_MIXEDMAP)) != VM_READ)
			return false;
		walk->readable_page = addr & PAGE_MASK;
	}

	walk->work_left -= UNWIND_WORK_PER_OLD_PAGE;
	return peek_anon_user_page(walk->mm, dst, addr, len);
}

/* Some processors fault on a page only because it has not been used lately. */
static __always_inline bool read_old_page(struct unwind_walk *walk, void *dst, unsigned long addr,
					  u32 len)
{
	return !arch_has_hw_pte_young() && walk->work_left >= 0 &&
	       read_by_page_tables(walk, dst, addr, len);
}

static int lack_page(struct unwind_walk *walk, unsigned long addr)
{
	if (unwind_note_lack(walk, UNWIND_LACKS_TASK_PAGE))
		walk->lacking_addr = addr;
	return -EFAULT;
}

static __always_inline int after_fault(struct unwind_walk *walk, void *dst, unsigned long addr,
				       u32 len)
{
	walk->work_left -= UNWIND_WORK_PER_FAULT;

	/* It is known by now that there is nothing to wait for. */
	if (walk->waiter && find_borrowed(&walk->waiter->borrowed, addr))
		return -EFAULT;

	/* The next reads will likely be of such pages too, and a fault is dear. */
	if (read_old_page(walk, dst, addr, len)) {
		walk->expects_faults = true;
		return 0;
	}
	return lack_page(walk, addr);
}

/* Out of line, so that an immediate trace does not pay for it in stack. */
static noinline int read_other_task(struct unwind_walk *walk, void *dst, unsigned long addr,
				    u32 len)
{
	return read_by_page_tables(walk, dst, addr, len) ? 0 : lack_page(walk, addr);
}

static int read_in_page(struct unwind_walk *walk, void *dst, unsigned long addr, u32 len)
{
	struct page **borrowed = walk->waiter ? find_borrowed(&walk->waiter->borrowed, addr) : NULL;
	const void __user *src = (const void __user *)addr;

	if (borrowed) {
		if (!*borrowed)
			return -EFAULT;
		memcpy_from_page(dst, *borrowed, offset_in_page(addr), len);
		return 0;
	}

	if (walk->remote)
		return read_other_task(walk, dst, addr, len);

	if (!access_ok(src, len))
		return -EFAULT;
	if (walk->expects_faults && read_old_page(walk, dst, addr, len))
		return 0;
	return __copy_from_user_inatomic(dst, src, len) ? after_fault(walk, dst, addr, len) : 0;
}

/* For a caller that has preemption off, and ends with peek_anon_user_flush(). */
int __unwind_task_read(struct unwind_walk *walk, void *dst, unsigned long addr, u32 len)
{
	walk->work_left -= UNWIND_WORK_PER_TASK_READ + len;

	addr = walk->remote ? addr & mm_untag_mask(walk->mm) : untagged_addr(addr);
	while (len) {
		u32 chunk = umin(len, PAGE_SIZE - offset_in_page(addr));
		int err = read_in_page(walk, dst, addr, chunk);

		if (err)
			return err;
		dst += chunk;
		addr += chunk;
		len -= chunk;
	}
	return 0;
}

/* Return: 0, or -EFAULT. */
int unwind_task_read(struct unwind_walk *walk, void *dst, unsigned long addr, u32 len)
{
	int err;

	guard(preempt)();
	err = __unwind_task_read(walk, dst, addr, len);
	peek_anon_user_flush();
	return err;
}

static noinline int read_word_after_fault(struct unwind_walk *walk, unsigned long addr,
					  unsigned long *word)
{
	int err;

	guard(preempt)();
	err = after_fault(walk, word, untagged_addr(addr), sizeof(*word));
	peek_anon_user_flush();
	return err;
}

int unwind_user_read(const struct unwind_user_state *state, void *dst, unsigned long addr, u32 len)
{
	return state->walk->work_left < 0 ? -E2BIG : unwind_task_read(state->walk, dst, addr, len);
}

/* This takes no notice of the budget: frame pointers are followed even when it is spent. */
int unwind_user_read_word(const struct unwind_user_state *state, unsigned long addr,
			  unsigned long *word)
{
	struct unwind_walk *walk = state->walk;
	u32 half = 0;
	int err;

	if (state->abi->word_size == sizeof(half)) {
		err = unwind_task_read(walk, &half, (u32)addr, sizeof(half));
		*word = half;
		return err;
	}

	if (unlikely(addr % sizeof(*word) || walk->expects_faults))
		return unwind_task_read(walk, word, addr, sizeof(*word));
	return unwind_try_word(addr, sizeof(*word), word) ? 0 :
	       read_word_after_fault(walk, addr, word);
}
