/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_VMA_SNAPSHOT_H
#define _LINUX_VMA_SNAPSHOT_H

#include <linux/mm.h>

/**
 * struct vma_seq - tells whether a VMA is still the one that was copied; see vma_seq_retry()
 * @counter: counts the removals of this VMA, and of those that share its hash
 * @count: what @counter was at
 * @mm_seq: the mm's sequence count, rounded down so that it never matches if a writer was active
 */
struct vma_seq {
	const atomic_t	*counter;
	int		count;
	unsigned int	mm_seq;
};

/**
 * struct vma_snapshot - a copy of what a trace needs of a VMA
 * @start: its first address
 * @end: the address after it
 * @offset: the offset in @file that @start maps
 * @flags: VM_*
 * @file: its file, or NULL. Only for vma_snapshot_get_file(): it may have been reused.
 * @contents: the page cache of @file. Its inode can be read until the RCU section ends, but can
 *	      become another file's before that. Check @seq after each read.
 * @special: which of the kernel's special mappings it is, or NULL
 * @seq: for vma_seq_retry()
 * @is_moving: it is being split or merged just now, so @offset is not known
 */
struct vma_snapshot {
	unsigned long		start;
	unsigned long		end;
	unsigned long		offset;
	vm_flags_t		flags;
	struct file		*file;
	struct address_space	*contents;
	const void		*special;
	struct vma_seq		seq;
	bool			is_moving;
};

/**
 * vma_seq_retry - may a VMA have been removed since it was copied?
 * @mm: the process
 * @seq: from the copy
 *
 * If not, the VMA has kept its file alive, and all that the caller has read of that so far was
 * really that file's. A false alarm needs a hash collision, and a writer in this same process.
 *
 * Context: Any, including NMI.
 * Return: true if what was read must be thrown away.
 */
static inline bool vma_seq_retry(struct mm_struct *mm, const struct vma_seq *seq)
{
	if (likely(!mmap_lock_speculate_retry(mm, seq->mm_seq)))
		return false;

	/* Pairs with the increment in vma_snapshot_invalidate(). */
	smp_rmb();
	return atomic_read(seq->counter) != seq->count;
}

/*
 * Let @seq overlook other VMAs' removals so far. Afterwards, mmap_lock_speculate_retry() must show
 * that the mm has had no writer since the copy was made.
 */
static inline void vma_seq_renew(struct vma_seq *seq)
{
	seq->count = atomic_read(seq->counter);
}

#ifdef CONFIG_UNWIND_USER
void vma_snapshot_invalidate(const struct vm_area_struct *vma);
#else
static inline void vma_snapshot_invalidate(const struct vm_area_struct *vma) { }
#endif

void vma_snapshot_enable(void);
int vma_snapshot_take(struct mm_struct *mm, unsigned long addr, struct vma_snapshot *mapping);
int vma_snapshot_get_file(struct mm_struct *mm, struct file *file, const struct vma_seq *seq);

#endif /* _LINUX_VMA_SNAPSHOT_H */
