/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_OBJECT_H
#define _KERNEL_UNWIND_USER_OBJECT_H

#include <linux/err.h>
#include <linux/minmax.h>

#include "../io/source.h"
#include "id.h"

/**
 * enum unwind_object_kind - what is known of some executable memory
 * @UNWIND_OBJECT_FILE: an ELF file, which is read from its page cache
 * @UNWIND_OBJECT_VDSO: the vDSO, which is read from the kernel's own image
 * @UNWIND_OBJECT_IN_TASK: an ELF file that was loaded by hand, and is read from the task's memory
 * @UNWIND_OBJECT_PENDING: it may be one of those, but what would tell is not readable now
 * @UNWIND_OBJECT_JIT: code without an ELF file, and so without tables
 * @UNWIND_OBJECT_UNEXAMINED: the trace had no budget left to find out
 * @UNWIND_OBJECT_UNMAPPED: nothing executable, which only an interrupted frame can be in
 * @NR_UNWIND_OBJECT_KINDS: how many kinds there are
 */
enum unwind_object_kind {
	UNWIND_OBJECT_FILE,
	UNWIND_OBJECT_VDSO,
	UNWIND_OBJECT_IN_TASK,
	UNWIND_OBJECT_PENDING,
	UNWIND_OBJECT_JIT,
	UNWIND_OBJECT_UNEXAMINED,
	UNWIND_OBJECT_UNMAPPED,
	NR_UNWIND_OBJECT_KINDS,
};

/**
 * struct unwind_object - executable memory, and where its rules come from
 * @start: its first address
 * @size: its size
 * @id: what its rules are cached under; see id.h
 * @kind: an &enum unwind_object_kind
 * @is_reusable: later traces may keep it: it is a file's own text, the vDSO or JIT code, and no
 *		 read has failed. An ELF header written to JIT code counts once a mapping changes.
 * @err: why it is %UNWIND_OBJECT_PENDING
 * @backing: where its ELF file is, if it has one
 *
 * An object holds no reference, and is valid until the RCU read-side section ends. Only
 * unwind_objects_revalidate() can make it valid for another.
 */
struct unwind_object {
	unsigned long		start;
	unsigned long		size;
	u64			id;
	u8			kind;
	bool			is_reusable;
	s16			err;
	struct unwind_backing	backing;
};

static __always_inline bool unwind_object_holds(const struct unwind_object *object,
						unsigned long pc)
{
	return pc - object->start < object->size;
}

static inline bool unwind_object_is_elf(const struct unwind_object *object)
{
	return object->kind <= UNWIND_OBJECT_IN_TASK;
}

/* Return: whether its code has to be read from the task's memory. */
static inline bool unwind_object_is_in_task(const struct unwind_object *object)
{
	return object->kind >= UNWIND_OBJECT_IN_TASK;
}

/*
 * A stack goes back and forth between a program and a few libraries. With more, a deferred trace's
 * frame would exceed 2 KiB under KASAN.
 */
#define UNWIND_RECENT_OBJECTS	6

/**
 * struct unwind_objects - the last objects that a trace was in
 * @nr: how many have been put in @recent, where each replaces the oldest
 * @any_unexamined: one has been %UNWIND_OBJECT_UNEXAMINED, even if it is forgotten by now
 * @mm_id: the unwind_mm_key() that they were found under, or 0 if no later trace may use them
 * @mm_seq: its sequence count before the first of them was found
 * @expires: the jiffy from which no new trace uses them
 * @recent: the objects
 * @mapping: that of the one which is being identified, to keep it off the stack
 */
struct unwind_objects {
	unsigned int		nr;
	bool			any_unexamined;
	u64			mm_id;
	unsigned int		mm_seq;
	unsigned long		expires;
	struct unwind_object	recent[UNWIND_RECENT_OBJECTS];
	struct vma_snapshot	mapping;
};

static inline void unwind_objects_forget(struct unwind_objects *objects)
{
	objects->nr = 0;
}

/* Return: the recent object that has @pc, or NULL. */
static inline const struct unwind_object *unwind_recent_object(const struct unwind_objects *objects,
							       unsigned long pc)
{
	for (unsigned int i = 0; i < umin(objects->nr, UNWIND_RECENT_OBJECTS); i++) {
		if (unwind_object_holds(&objects->recent[i], pc))
			return &objects->recent[i];
	}
	return NULL;
}

void unwind_objects_revalidate(struct unwind_io *io, struct unwind_objects *objects);
const struct unwind_object *unwind_add_object(struct unwind_io *io, struct unwind_objects *objects,
					      unsigned long pc);

/**
 * unwind_object_at - find the object at an address
 * @io: the trace
 * @objects: those that it has met
 * @pc: the address
 *
 * Return: the object, which stays in @objects until %UNWIND_RECENT_OBJECTS others have come; or an
 * error pointer: -ENOENT if @pc is not executable, or -EAGAIN if its mapping keeps changing.
 */
static inline const struct unwind_object *unwind_object_at(struct unwind_io *io,
							   struct unwind_objects *objects,
							   unsigned long pc)
{
	return unwind_recent_object(objects, pc) ?: unwind_add_object(io, objects, pc);
}

int unwind_identify_file(struct unwind_io *io, const struct vma_snapshot *mapping,
			 struct unwind_object *object);

/* For this folder only. */
int unwind_check_magic(struct unwind_io *io, const struct unwind_object *object);
int unwind_has_text_from(struct unwind_io *io, const struct unwind_object *object,
			 unsigned long offset);
void unwind_set_file(struct unwind_object *object, const struct vma_snapshot *mapping,
		     unsigned long start);
int unwind_find_member(struct unwind_io *io, const struct vma_snapshot *text,
		       struct unwind_object *object);
int unwind_find_moved_text(struct unwind_io *io, const struct vma_snapshot *mapping,
			   unsigned long pc, struct unwind_object *object);

#endif /* _KERNEL_UNWIND_USER_OBJECT_H */
