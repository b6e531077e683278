/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_VMA_SNAPSHOT_H
#define _LINUX_VMA_SNAPSHOT_H

#include <linux/mm_types.h>

/**
 * struct vma_snapshot - a copy of what a trace needs of a VMA
 * @start: its first address
 * @end: the address after it
 * @offset: the offset in @file that @start maps
 * @flags: VM_*
 * @file: its file, or NULL. Only for vma_snapshot_get_file(): it may have been reused.
 * @contents: the page cache of @file. Its inode can be read until the RCU section ends.
 * @special: which of the kernel's special mappings it is, or NULL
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
	bool			is_moving;
};

int vma_snapshot_take(struct mm_struct *mm, unsigned long addr, struct vma_snapshot *mapping);
int vma_snapshot_get_file(struct mm_struct *mm, unsigned long addr, struct file *file,
			  struct address_space *contents);

#endif /* _LINUX_VMA_SNAPSHOT_H */
