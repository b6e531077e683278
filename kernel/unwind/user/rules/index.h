/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_INDEX_H
#define _KERNEL_UNWIND_USER_INDEX_H

#include <linux/hashtable.h>
#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/sizes.h>

#include "../object/tables.h"

/* For all files together, and for one. A function takes 8 bytes. */
#define UNWIND_INDEXES_MAX_SIZE		SZ_8M
#define UNWIND_INDEXES_MAX_COUNT	512
#define UNWIND_INDEX_MAX_FDES		SZ_512K

/**
 * struct unwind_index - an index of .eh_frame that the kernel has built
 * @node: in &unwind_indexes.by_key
 * @file_key: whose it is
 * @was_used: a trace has used it since it last came up for eviction
 * @users: one for being listed, and one for each worker that uses it
 * @size: the size of this structure
 * @list: in &unwind_indexes.oldest_first
 * @rcu: traces use it under RCU alone
 * @table: what the decoder takes. It is empty if the file has no .eh_frame.
 * @entries: what @table points to
 */
struct unwind_index {
	struct hlist_node	node;
	u64			file_key;
	bool			was_used;
	refcount_t		users;
	size_t			size;
	struct list_head	list;
	struct rcu_head		rcu;
	struct eh_frame_table	table;
	struct eh_frame_entry	entries[];
};

/* @lock guards all changes. Nothing is allocated or read from a file under it. */
struct unwind_indexes {
	DECLARE_HASHTABLE(by_key, 9);
	struct mutex		lock;
	struct list_head	oldest_first;
	unsigned int		count;
	size_t			size;
};

extern struct unwind_indexes *unwind_indexes;

int unwind_indexes_init(void);
struct unwind_index *unwind_index_find(struct unwind_indexes *indexes, u64 file_key);
struct unwind_index *unwind_index_get(struct unwind_indexes *indexes, u64 file_key,
				      struct unwind_source *source,
				      const struct unwind_tables *tables,
				      const struct unwind_abi *abi);
void unwind_index_put(struct unwind_index *index);

#endif /* _KERNEL_UNWIND_USER_INDEX_H */
