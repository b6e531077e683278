/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_FILE_ID_H
#define _KERNEL_UNWIND_USER_FILE_ID_H

#include <linux/fs.h>

#include "seqslot.h"

#define UNWIND_FILE_ID_SET_BITS	11
#define UNWIND_FILE_ID_WAYS	4

/**
 * struct unwind_file_id - the ID of a file's present contents
 * @contents: the file. No reference is held, so this is only compared.
 * @stamp: its size and change time, for changes that another machine makes
 * @id: the ID
 */
struct unwind_file_id {
	const struct address_space	*contents;
	u64				stamp;
	u64				id;
};

struct unwind_file_id_set {
	struct seqslot		seq;
	struct unwind_file_id	ways[UNWIND_FILE_ID_WAYS];
} __aligned(128);

struct unwind_file_ids {
	struct unwind_file_id_set	sets[BIT(UNWIND_FILE_ID_SET_BITS)];
};

u64 unwind_file_id_lookup(struct unwind_file_ids *ids, struct address_space *contents);
u64 unwind_file_id_create(struct unwind_file_ids *ids, struct address_space *contents);

#endif /* _KERNEL_UNWIND_USER_FILE_ID_H */
