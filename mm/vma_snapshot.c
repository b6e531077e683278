// SPDX-License-Identifier: GPL-2.0
/*
 * Look a VMA up from any context: without a lock, a reference or a tracepoint.
 *
 * VMAs and files are SLAB_TYPESAFE_BY_RCU, so either can become another one while it is
 * read. Hence copy first, and then make sure that the copy is of the VMA that is in the
 * tree. Its inode was alive at that moment, and inodes are freed only after a grace period.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/vma_snapshot.h>

/* A try fails only if the very VMA is replaced while it is being copied. */
#define MAX_TRIES	3

/* Not vma_lookup(), which has a tracepoint and does not tell the range in the tree. */
static __always_inline struct vm_area_struct *walk_tree(struct mm_struct *mm, unsigned long addr,
							unsigned long *start, unsigned long *end)
{
	MA_STATE(mas, &mm->mm_mt, addr, addr);
	struct vm_area_struct *vma = mas_walk(&mas);

	*start = mas.index;
	*end = mas.last + 1;
	return vma;
}

static __always_inline void copy_vma(const struct vm_area_struct *vma,
				     struct vma_snapshot *mapping)
{
	mapping->offset = READ_ONCE(vma->vm_pgoff) << PAGE_SHIFT;
	/* Pairs with smp_wmb() in vma_set_pgoff(), which says why this is enough. */
	smp_rmb();
	mapping->is_moving = READ_ONCE(vma->vm_start) != mapping->start;

	mapping->flags = READ_ONCE(vma->vm_flags);
	mapping->file = READ_ONCE(vma->vm_file);
	mapping->contents = mapping->file ? READ_ONCE(mapping->file->f_mapping) : NULL;
	mapping->special = mapping->file ? NULL : READ_ONCE(vma->vm_private_data);
}

/*
 * The mm's sequence count is odd throughout any thread's mmap(), mprotect() or fork(), and
 * a kernel for one CPU has none. The VMA's own lock is no help, since fork() takes all of
 * those. So look again. The process could fool that only by unmapping, mapping and
 * unmapping within a few instructions, and would then get a wrong trace of itself: what
 * is shared depends on nothing but &vma_snapshot.contents.
 */
static __always_inline bool is_still_there(struct mm_struct *mm, unsigned long addr,
					   const struct vm_area_struct *vma,
					   const struct vma_snapshot *first)
{
	struct vma_snapshot again;

	/* The second look comes after the first. */
	smp_rmb();
	if (walk_tree(mm, addr, &again.start, &again.end) != vma)
		return false;
	copy_vma(vma, &again);

	return READ_ONCE(vma->vm_mm) == mm && again.file == first->file &&
	       again.contents == first->contents && again.start == first->start &&
	       (again.offset == first->offset || first->is_moving);
}

/**
 * vma_snapshot_take - find out what a process has mapped at an address
 * @mm: the process
 * @addr: the address
 * @mapping: the result. If nothing is mapped, it has only the range of the gap.
 *
 * Context: Any, including NMI, in an RCU read-side section.
 * Return: 0, -ENOENT if nothing is mapped there, or -EAGAIN if that keeps changing.
 */
int vma_snapshot_take(struct mm_struct *mm, unsigned long addr, struct vma_snapshot *mapping)
{
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		struct vm_area_struct *vma;
		unsigned int seq;
		bool is_quiet = mmap_lock_speculate_try_begin(mm, &seq);

		vma = walk_tree(mm, addr, &mapping->start, &mapping->end);
		if (!vma)
			return -ENOENT;
		copy_vma(vma, mapping);

		if (likely(is_quiet && !mmap_lock_speculate_retry(mm, seq)) ||
		    is_still_there(mm, addr, vma, mapping))
			return 0;
	}
	return -EAGAIN;
}

/**
 * vma_snapshot_get_file - take a reference to the file of a mapping
 * @mm: the process
 * @addr: an address in the mapping
 * @file: what vma_snapshot_take() gave for it, in the same RCU read-side section
 * @contents: likewise
 *
 * Not get_file_rcu(), which calls fput() if the file has been reused. That can wake a task.
 *
 * Context: Any, including NMI.
 * Return: 0; -ENOENT if the file has gone; or -ESTALE if it is another one by now, to
 * which the caller then has a reference that it must drop.
 */
int vma_snapshot_get_file(struct mm_struct *mm, unsigned long addr, struct file *file,
			  struct address_space *contents)
{
	struct vma_snapshot now;

	if (!file_ref_get(&file->f_ref))
		return -ENOENT;

	if (vma_snapshot_take(mm, addr, &now) || now.file != file || now.contents != contents)
		return -ESTALE;
	return 0;
}
