/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_OBJECT_H
#define _KERNEL_UNWIND_USER_OBJECT_H

#include <linux/ktime.h>
#include <linux/seqlock.h>

#include "../decode/eh_frame.h"
#include "../decode/sframe.h"
#include "cache.h"

/* As many as let struct unwind_user_mm fit 64 KiB. */
#define UNWIND_USER_MAX_OBJECTS		120

/* The low bits of a cache key name one byte of one object. */
#define UNWIND_OBJECT_KEY_BITS		(UNWIND_CACHE_KEY_BITS - 5)
/* Nothing is ever cached under this one. */
#define UNWIND_KEY_UNCACHED		1
/* This one stands for every byte of every object that is not ELF. */
#define UNWIND_KEY_NOT_ELF		2
/* No block of keys has those of two objects. */
#define UNWIND_KEY_FIRST_ELF		UNWIND_CACHE_BLOCK

/*
 * An executable mapping, and enough of what it maps to notice a replacement.
 * Not the struct file, which dlclose() and dlopen() can reuse, and a reference
 * to which would block umount. Compared as bytes.
 */
struct unwind_mapping_id {
	unsigned long	start;
	unsigned long	end;
	unsigned long	pgoff;
	u64		ino;
	ktime_t		ctime;
	u32		dev;
	u32		generation : 31;
	u32		readable : 1;
};

/**
 * struct unwind_object - an executable mapping and its tables
 * @id: the mapping
 * @first_key: the cache key of its first byte, or %UNWIND_KEY_UNCACHED
 * @mm_seq: the mm's write sequence at which @id was last seen to hold
 * @is_elf: if not, this is JIT code or the like
 * @sframe_err: 0 if @sframe is valid, -ENOENT if there is none, or what is wrong
 * @eh_frame_err: the same for @eh_frame
 * @sframe: its SFrame section
 * @eh_frame: its .eh_frame index
 */
struct unwind_object {
	struct unwind_mapping_id	id;
	unsigned long			first_key;
	unsigned int			mm_seq;
	bool				is_elf;
	s8				sframe_err;
	s8				eh_frame_err;
	struct sframe_table		sframe;
	struct eh_frame_table		eh_frame;
};

/**
 * struct unwind_user_mm - what the traces of one process have learned
 * @cache: its rules
 * @lock: guards the rest; readers copy objects out
 * @next_key: the first cache key that no object has had
 * @nr_objects: how many of @objects are in use
 * @objects: sorted by address, and not overlapping
 */
struct unwind_user_mm {
	struct unwind_rule_cache	cache;
	seqlock_t			lock;
	unsigned long			next_key;
	unsigned int			nr_objects;
	struct unwind_object		objects[UNWIND_USER_MAX_OBJECTS];
};

static __always_inline bool unwind_object_holds(const struct unwind_object *object,
						unsigned long pc)
{
	return pc >= object->id.start && pc < object->id.end;
}

struct unwind_user_mm *unwind_user_mm_get(void);
int unwind_object_find(struct unwind_user_mm *umm, struct unwind_memory *mem,
		       const struct unwind_abi *abi, unsigned long pc,
		       struct unwind_object *object);

#endif /* _KERNEL_UNWIND_USER_OBJECT_H */
