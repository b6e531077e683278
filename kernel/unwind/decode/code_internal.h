/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_CODE_INTERNAL_H
#define _KERNEL_UNWIND_CODE_INTERNAL_H

#include <linux/minmax.h>

#include "code.h"

static inline struct unwind_value start_value(unsigned int reg)
{
	return (struct unwind_value) { .kind = UNWIND_VALUE_START, .reg = reg };
}

static inline bool same_value(struct unwind_value a, struct unwind_value b)
{
	return a.base == b.base && a.offset == b.offset;
}

static inline struct unwind_value path_sp(const struct unwind_path *path)
{
	return path->regs[path->abi->sp];
}

/* Return: whether @path has put the value that @reg had at its start on the stack. */
static inline bool path_has_saved(const struct unwind_path *path, unsigned int reg)
{
	for (int i = 0; reg < UNWIND_CODE_NR_REGS && i < path->nr_saves; i++) {
		if (same_value(path->saves[i].value, start_value(reg)))
			return true;
	}
	return false;
}

static inline unsigned long path_anchor(const struct unwind_path *path)
{
	return path->anchor_move ? path->origin + path->anchor : 0;
}

/* Return: whether FP comes from a part of the stack that @path has since given up. */
static inline bool path_has_popped_fp(const struct unwind_path *path)
{
	struct unwind_value fp = path->regs[path->abi->fp], sp = path_sp(path);

	return fp.kind == UNWIND_VALUE_LOADED && sp.base == start_value(fp.reg).base &&
	       fp.slot < sp.offset;
}

static inline bool unwind_search_can_go_on(const struct unwind_code_scratch *scan)
{
	return !scan->err && scan->work_left > scan->reserve;
}

/* Let the search do no more than @work from here on. */
static inline void unwind_search_limit(struct unwind_code_scratch *scan, int work)
{
	scan->work_left = min(scan->work_left, scan->reserve + work);
}

static inline void unwind_search_spend(struct unwind_code_scratch *scan, int work)
{
	scan->work_left -= work;
	if (unwind_spend(scan->mem, work) && !scan->err)
		scan->err = -E2BIG;
}

/* code_path.c */
void unwind_path_init(struct unwind_path *path, const struct unwind_abi *abi, unsigned long ip);
void unwind_path_call(struct unwind_path *path, unsigned long callee);

/* code_search.c */
void unwind_search_start(struct unwind_code_scratch *scan, unsigned long ip);
enum unwind_flow unwind_search_next(struct unwind_code_scratch *scan);
void unwind_search_call(struct unwind_code_scratch *scan, unsigned long callee);
bool unwind_search_reach(struct unwind_code_scratch *scan, unsigned long ip, unsigned long goal);
bool unwind_search_runs_into(struct unwind_code_scratch *scan, unsigned long ip,
			     unsigned long goal);

/* code_epilogue.c */
void unwind_skip_to_epilogue(struct unwind_code_scratch *scan);

/* code_prologue.c */
bool unwind_rule_from_prologue(struct unwind_code_scratch *scan, unsigned long ip, bool interrupted,
			       struct unwind_call next, struct unwind_rule *rule);

/* code_rule.c */
bool unwind_rule_from_entry(const struct unwind_path *path, struct unwind_rule *rule);
bool unwind_rule_from_exit(const struct unwind_path *path, const struct unwind_insn *insn,
			   bool interrupted, struct unwind_rule *rule);

#endif /* _KERNEL_UNWIND_CODE_INTERNAL_H */
