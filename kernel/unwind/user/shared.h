/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_SHARED_H
#define _KERNEL_UNWIND_USER_SHARED_H

#include "cache.h"
#include "checkpoints.h"
#include "fetch.h"
#include "file_id.h"
#include "index.h"
#include "tables.h"

struct unwind_lookups;

/**
 * struct unwind_shared - all that traces keep, for the whole machine
 * @rules: rules by file and offset
 * @file_ids: what a file is known by in the others
 * @tables: where in a file its tables are
 * @checkpoints: ways into long FDEs
 * @indexes: for files whose .eh_frame has none
 * @fetches: what workers are doing for traces, and what has failed lately
 * @lookups: each CPU's working memory
 *
 * It is filled only from the page cache and from the kernel's vDSO, never from a task's
 * memory. So only someone who can rewrite a file can change its rules.
 */
struct unwind_shared {
	struct unwind_rule_cache	rules;
	struct unwind_file_ids		file_ids;
	struct unwind_tables_cache	tables;
	struct unwind_checkpoints	checkpoints;
	struct unwind_indexes		indexes;
	struct unwind_fetches		fetches;
	struct unwind_lookups __percpu	*lookups;
};

extern struct unwind_shared *unwind_shared;

/* Return: the shared state, which is never freed, or NULL if nobody has traced yet. */
static inline struct unwind_shared *unwind_get_shared(void)
{
	/* Pairs with the release in unwind_user_prepare(). */
	return smp_load_acquire(&unwind_shared);
}

#endif /* _KERNEL_UNWIND_USER_SHARED_H */
