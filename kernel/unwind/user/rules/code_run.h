/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_CODE_RUN_H
#define _KERNEL_UNWIND_USER_CODE_RUN_H

#include "../../decode/code.h"
#include "../lib/set_cache.h"
#include "query.h"

/**
 * struct unwind_run - what is known of a run of instructions that leaves its frame alone
 * @resume: where a search from there has run out of budget, or 0 if the next two are valid
 * @rule: the rule throughout the run
 * @anchor: the instruction that gives the frame's size, or 0
 * @changed: with @resume, the registers that may change on the way there
 */
struct unwind_run {
	unsigned long		resume;
	struct unwind_rule	rule;
	unsigned long		anchor;
	u32			changed;
};

/* The method's working memory, which is too large for the stack. */
struct unwind_code_work {
	struct unwind_code_scratch	decoder;
	struct unwind_run		run;
	struct unwind_query		*query;
	struct set_cache_key		epilogue_key;
	bool				may_save_epilogue;
};

/* This and the next two need the query's handle to be open. Addresses are the task's. */
static inline struct unwind_code_work *unwind_code_work(struct unwind_query *query)
{
	return unwind_handle_scratch(query->handle, struct unwind_code_work);
}

bool unwind_run_load(struct unwind_query *query, unsigned long ip);
void unwind_run_store(struct unwind_query *query, unsigned long start, unsigned long end);

/* It needs &unwind_code_work.query. */
extern const struct unwind_epilogue_store unwind_jit_epilogues;

#endif /* _KERNEL_UNWIND_USER_CODE_RUN_H */
