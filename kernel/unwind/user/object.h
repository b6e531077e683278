/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_OBJECT_H
#define _KERNEL_UNWIND_USER_OBJECT_H

#include "key.h"

struct address_space;
struct file;
struct unwind_walk;

/**
 * enum unwind_object_kind - where the code and the tables of an object are read from
 * @UNWIND_OBJECT_BARE: there are no tables, and the code is in the task's memory
 * @UNWIND_OBJECT_FILE: the page cache of an ELF file
 * @UNWIND_OBJECT_VDSO: the kernel's own image
 * @UNWIND_OBJECT_IN_TASK: the task's memory, into which an ELF file was loaded by hand
 */
enum unwind_object_kind {
	UNWIND_OBJECT_BARE,
	UNWIND_OBJECT_FILE,
	UNWIND_OBJECT_VDSO,
	UNWIND_OBJECT_IN_TASK,
};

/**
 * struct unwind_object - executable memory, and where its rules come from
 * @start: its first address
 * @size: its size
 * @origin: the address that the start of its file would have, if all were mapped in line
 * @id: what its rules are cached under; see key.h
 * @kind: an &enum unwind_object_kind
 * @err: why it is not known yet whether this bare object has tables, or 0
 * @image_size: the size of @image
 * @contents: the page cache of its file
 * @image: the vDSO in kernel memory
 * @file: for vma_snapshot_get_file()
 * @file_addr: an address at which @file is mapped
 *
 * An object holds no reference, and is valid until the RCU read-side section ends.
 */
struct unwind_object {
	unsigned long		start;
	unsigned long		size;
	unsigned long		origin;
	u64			id;
	u8			kind;
	s16			err;
	u32			image_size;
	union {
		struct address_space	*contents;
		const void		*image;
	};
	struct file		*file;
	unsigned long		file_addr;
};

static __always_inline bool unwind_object_holds(const struct unwind_object *object,
						unsigned long pc)
{
	return pc - object->start < object->size;
}

static inline bool unwind_object_is_in_task(const struct unwind_object *object)
{
	return object->kind == UNWIND_OBJECT_BARE || object->kind == UNWIND_OBJECT_IN_TASK;
}

static inline void unwind_object_make_bare(struct unwind_object *object, int err)
{
	object->kind = UNWIND_OBJECT_BARE;
	object->id = err ? UNWIND_ID_UNSHARED : UNWIND_ID_NO_TABLES;
	object->err = err;
}

int unwind_object_find(struct unwind_walk *walk, unsigned long pc, struct unwind_object *object);

#endif /* _KERNEL_UNWIND_USER_OBJECT_H */
