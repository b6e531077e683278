// SPDX-License-Identifier: GPL-2.0
/*
 * Look a VMA up from any context: without a lock, a reference or a tracepoint.
 *
 * RCU keeps the memory of a VMA, a file and an inode from being freed, but not from being reused.
 * The first two are SLAB_TYPESAFE_BY_RCU, and XFS recycles inodes without a grace period. So each
 * can become someone else's while it is read, and can turn back again before a second look. Only a
 * count that never goes back can rule that out. The mm's sequence count is one, but it is odd
 * throughout any thread's mmap() or fork(), and a kernel for one CPU has none. So removals of VMAs
 * are counted too, in a small hash table, since a VMA's own fields do not outlast it.
 */
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/smp.h>
#include <linux/vma_snapshot.h>

/* A try fails only if the very VMA, or one with its hash, is removed while it is being copied. */
#define MAX_TRIES	3

#define REMOVALS_BITS	12

static atomic_t removals[1 << REMOVALS_BITS];
static bool count_removals __read_mostly;

static __always_inline atomic_t *removals_of(const struct vm_area_struct *vma)
{
	return &removals[hash_ptr(vma, REMOVALS_BITS)];
}

/* Call this before the first snapshot. Until then munmap() pays nothing. Context: May sleep. */
void vma_snapshot_enable(void)
{
	WRITE_ONCE(count_removals, true);
	/* Whoever has missed the flag has a VMA that, after this, nobody can find in its tree. */
	kick_all_cpus_sync();
}

/* Call this when @vma has left the tree of a live mm, before it or its file is released. */
void vma_snapshot_invalidate(const struct vm_area_struct *vma)
{
	/* This is a full barrier: after the store to the tree, and before the release. */
	if (READ_ONCE(count_removals))
		atomic_fetch_inc(removals_of(vma));
}

/*
 * Not vma_lookup(), which has a tracepoint and does not tell the range in the tree. mas_walk()
 * starts again when it meets a dead node, but cannot spin on a writer that it has interrupted:
 * a node dies only after its replacement is in the tree.
 */
static __always_inline struct vm_area_struct *walk_tree(struct mm_struct *mm, unsigned long addr,
							unsigned long *start, unsigned long *end)
{
	MA_STATE(mas, &mm->mm_mt, addr, addr);
	struct vm_area_struct *vma = mas_walk(&mas);

	*start = mas.index;
	*end = mas.last + 1;
	return vma;
}

static __always_inline void copy_fields(const struct vm_area_struct *vma,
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
 * If the VMA is in the tree after its count was read, and the count is the same after the copy,
 * then the copy is of that VMA. Its own lock is no help, since fork() takes all of those.
 */
static __always_inline bool copy_again(struct mm_struct *mm, unsigned long addr,
				       const struct vm_area_struct *vma,
				       struct vma_snapshot *mapping)
{
	const unsigned long start = mapping->start, offset = mapping->offset;
	const bool was_moving = mapping->is_moving;

	/* The second look comes after the count. */
	smp_rmb();
	if (walk_tree(mm, addr, &mapping->start, &mapping->end) != vma)
		return false;
	copy_fields(vma, mapping);
	if (vma_seq_retry(mm, &mapping->seq))
		return false;

	/* A split and a merge back can leave a start that matches the tree, and a wrong offset. */
	mapping->is_moving |= was_moving;
	return mapping->start == start && (mapping->offset == offset || mapping->is_moving);
}

/**
 * vma_snapshot_take - find out what a process has mapped at an address
 * @mm: the process
 * @addr: the address
 * @mapping: the result. If nothing is mapped, it has only the range of the gap.
 *
 * Context: Any, including NMI, in an RCU read-side section, after vma_snapshot_enable().
 * Return: 0, -ENOENT if nothing is mapped there, or -EAGAIN if that keeps changing.
 */
int vma_snapshot_take(struct mm_struct *mm, unsigned long addr, struct vma_snapshot *mapping)
{
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		struct vm_area_struct *vma;
		unsigned int seq = 0;
		bool is_quiet = mmap_lock_speculate_try_begin(mm, &seq);

		vma = walk_tree(mm, addr, &mapping->start, &mapping->end);
		if (!vma)
			return -ENOENT;

		mapping->seq.counter = removals_of(vma);
		mapping->seq.count = atomic_read(mapping->seq.counter);
		mapping->seq.mm_seq = seq & ~1;
		copy_fields(vma, mapping);

		if (likely(is_quiet && !mmap_lock_speculate_retry(mm, seq)) ||
		    copy_again(mm, addr, vma, mapping))
			return 0;
	}
	return -EAGAIN;
}

/**
 * vma_snapshot_get_file - take a reference to the file of a mapping
 * @mm: the process
 * @file: what vma_snapshot_take() gave in this RCU read-side section, or in an earlier one if the
 *	  mm had no writer until this one began
 * @seq: likewise
 *
 * Not get_file_rcu(), which calls fput() if the file has been reused. That can wake a task.
 *
 * Context: Any, including NMI.
 * Return: 0; -ENOENT if the file has gone; or -ESTALE if it may be another one by now, to
 * which the caller then has a reference that it must drop.
 */
int vma_snapshot_get_file(struct mm_struct *mm, struct file *file, const struct vma_seq *seq)
{
	if (!file_ref_get(&file->f_ref))
		return -ENOENT;
	return vma_seq_retry(mm, seq) ? -ESTALE : 0;
}
