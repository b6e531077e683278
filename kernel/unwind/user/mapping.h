/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_MAPPING_H
#define _KERNEL_UNWIND_USER_MAPPING_H

#include <linux/mm_types.h>

/**
 * struct unwind_mapping - a copy of what a trace needs of a VMA
 * @start: its first address
 * @end: the address after it
 * @offset: the offset in @file that @start maps
 * @flags: VM_*
 * @file: its file, or NULL. Only for unwind_mapping_get_file(): it may have been reused.
 * @contents: the page cache of @file. Its inode can be read until the RCU section ends.
 * @special: which of the kernel's special mappings it is, or NULL
 * @is_moving: it is being split or merged just now, so @offset is not known
 */
struct unwind_mapping {
	unsigned long		start;
	unsigned long		end;
	unsigned long		offset;
	vm_flags_t		flags;
	struct file		*file;
	struct address_space	*contents;
	const void		*special;
	bool			is_moving;
};

int unwind_mapping_find(struct mm_struct *mm, unsigned long addr, struct unwind_mapping *mapping);
int unwind_mapping_get_file(struct mm_struct *mm, unsigned long addr, struct file *file,
			    struct address_space *contents);

#endif /* _KERNEL_UNWIND_USER_MAPPING_H */
