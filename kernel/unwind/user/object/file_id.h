/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_FILE_ID_H
#define _KERNEL_UNWIND_USER_FILE_ID_H

#include <linux/bitmap.h>
#include <linux/fs.h>

#include "../lib/set_cache.h"
#include "id.h"

#define UNWIND_FILE_ID_SET_BITS	11
#define UNWIND_FILE_ID_WAYS	4

/**
 * struct unwind_file_id - the ID of a file's present contents
 * @tag: has the address of the file's page cache, to which no reference is held
 * @size: the file's size, which the watch does not cover
 * @id: the ID
 */
struct unwind_file_id {
	struct set_cache_tag	tag;
	loff_t			size;
	u64			id;
};

/* A set's bit in @creating is held while it gets an ID, so that no file ever has two entries. */
struct unwind_file_ids {
	struct unwind_file_id	sets[BIT(UNWIND_FILE_ID_SET_BITS)][UNWIND_FILE_ID_WAYS];
	DECLARE_BITMAP(creating, BIT(UNWIND_FILE_ID_SET_BITS));
};

extern struct unwind_file_ids *unwind_file_ids;

int unwind_file_ids_init(void);
u64 unwind_file_id_lookup(struct unwind_file_ids *ids, struct address_space *contents);
u64 unwind_file_id_create(struct unwind_file_ids *ids, struct address_space *contents);

#endif /* _KERNEL_UNWIND_USER_FILE_ID_H */
