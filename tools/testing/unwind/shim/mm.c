// SPDX-License-Identifier: GPL-2.0
/*
 * The tree of VMAs, and the task's pages in place of mm/user_peek.c.
 */
#include <linux/peek.h>

/* Add them in the order of their addresses. */
struct vm_area_struct *mm_add_vma(struct mm_struct *mm, unsigned long start, unsigned long end,
				  vm_flags_t flags)
{
	struct vm_area_struct *vma = mm->mm_mt + mm->map_count;

	assert(mm->map_count < ARRAY_SIZE(mm->mm_mt));
	mm->map_count++;
	*vma = (struct vm_area_struct) {
		.vm_start = start, .vm_end = end, .vm_flags = flags, .vm_mm = mm,
	};
	return vma;
}

/* Return: the VMA at the address in @mas, or NULL. @mas gets its range, or that of the gap. */
static struct vm_area_struct *search(struct ma_state *mas)
{
	struct vm_area_struct *vmas = (struct vm_area_struct *)mas->mm->mm_mt;
	int low = 0, high = mas->mm->map_count;

	while (low < high) {
		int middle = (low + high) / 2;

		if (mas->index < vmas[middle].vm_start) {
			high = middle;
		} else if (mas->index >= vmas[middle].vm_end) {
			low = middle + 1;
		} else {
			mas->index = vmas[middle].vm_start;
			mas->last = vmas[middle].vm_end - 1;
			return &vmas[middle];
		}
	}

	mas->index = low ? vmas[low - 1].vm_end : 0;
	mas->last = low < mas->mm->map_count ? vmas[low].vm_start - 1 : ULONG_MAX;
	return NULL;
}

struct vm_area_struct *mas_walk(struct ma_state *mas)
{
	struct vm_area_struct *vma = search(mas);

	assert(held.in_rcu);

	/* In the middle of a split or a merge, the tree and the VMA disagree. */
	if (vma && mishap()) {
		mas->index -= PAGE_SIZE;
		mas->mm->nr_splits++;
	}
	return vma;
}

static struct page *find_page(struct mm_struct *mm, unsigned long addr)
{
	struct vm_area_struct *vma = search(&(struct ma_state) { mm, addr, addr });

	if (!vma || !vma->pages || !(vma->vm_flags & VM_READ) ||
	    (vma->vm_flags & (VM_IO | VM_PFNMAP)))
		return NULL;
	return &vma->pages[(addr - vma->vm_start) / PAGE_SIZE];
}

#ifdef FUZZING
/* Return: how many bytes were not copied. */
unsigned long __copy_from_user_inatomic(void *dst, const void *src, unsigned long len)
{
	unsigned long addr = (unsigned long)src;
	unsigned int trouble = mishap();

	assert(held.faults_off);

	while (len && !(trouble % 2)) {
		const struct page *page = find_page(current->mm, addr);
		unsigned long chunk = min(len, PAGE_SIZE - offset_in_page(addr));

		if (!page || page->state != PAGE_MAPPED)
			break;
		memcpy_from_page(dst, page, offset_in_page(addr), chunk);

		/* Another thread has just written there. */
		if (trouble)
			((u8 *)dst)[trouble / 2 % chunk] ^= trouble;

		dst += chunk;
		addr += chunk;
		len -= chunk;
	}
	return len;
}
#endif

void peek_anon_user_flush(void)
{
}

bool peek_anon_user_allowed(vm_flags_t flags)
{
	return (flags & (VM_READ | VM_IO | VM_PFNMAP | VM_MIXEDMAP)) == VM_READ;
}

const void *peek_anon_user_hold(struct filemap_peek *peek, struct mm_struct *mm, unsigned long addr)
{
	const struct page *page = find_page(mm, addr);

	return !page || page->state > PAGE_OLD || mishap() ? NULL : page->data;
}

bool peek_anon_user_page(struct mm_struct *mm, void *dst, unsigned long addr, size_t len)
{
	const void *data = peek_anon_user_hold(NULL, mm, addr);

	assert(held.preempt_off && offset_in_page(addr) + len <= PAGE_SIZE);
	if (data)
		memcpy(dst, data + offset_in_page(addr), len);
	return data;
}

struct page *peek_user_page(struct mm_struct *mm, unsigned long addr, swp_entry_t *swap)
{
	struct page *page = find_page(mm, addr);

	might_sleep();
	if (mishap())
		return ERR_PTR(-EBUSY);
	if (!page)
		return ERR_PTR(-EFAULT);

	if (page->state == PAGE_IN_SWAP) {
		swap->val = (unsigned long)page;
		return ERR_PTR(-ENOENT);
	}
	page->refs++;
	return page;
}

int swap_fetch(swp_entry_t entry)
{
	struct page *page = (struct page *)entry.val;

	might_sleep();
	if (mishap())
		return -EIO;

	page->state = PAGE_IN_SWAP_CACHE;
	return 0;
}
