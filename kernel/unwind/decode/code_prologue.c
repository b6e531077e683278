// SPDX-License-Identifier: GPL-2.0
/*
 * Derive a rule from a function's prologue, for a frame that has no way to a return: one
 * that ends in exit() or abort(), or loops for ever.
 *
 * Nothing marks the start of a function. So look back for an instruction that could open
 * a frame, and believe it only if a path leads from there to the frame's address, and
 * arrives with what a function needs before it can make a call.
 */
#include <linux/minmax.h>

#include "code_internal.h"

#define WORK_PER_PLACE		18

/* How far to look back, and how many of the places that are found to try. */
#define MAX_DISTANCE		2048
#define MAX_CANDIDATES		5

#define USUAL_ALIGNMENT		16
#define MAX_UNALIGNED_DISTANCE	128

/* A frame may be opened in steps, which are no further apart than this. */
#define MAX_STEP_GAP		40

#define CHUNK			(128 - 2 * UNWIND_CODE_CONTEXT)

/* Return: the highest address in [@lowest, @below) that could open a frame, or 0. */
static unsigned long find_opening(struct unwind_code_scratch *scan, unsigned long lowest,
				  unsigned long below, bool first)
{
	while (below > lowest && unwind_search_can_go_on(scan)) {
		u32 size = min_t(unsigned long, below - lowest, CHUNK);
		const u8 *code = unwind_code_peek(&scan->insn, below - size - UNWIND_CODE_CONTEXT,
						  size + 2 * UNWIND_CODE_CONTEXT);
		int offset;

		if (!code)
			break;
		below -= size;
		offset = arch_unwind_code_last_opening(scan->abi, code + UNWIND_CODE_CONTEXT, size,
						       below, first);
		unwind_search_spend(scan, size / scan->abi->insn_alignment * WORK_PER_PLACE);
		if (offset >= 0)
			return below + offset;
	}
	return 0;
}

/* Return: whether the code runs from an earlier step in building a frame to @start. */
static bool is_later_step(struct unwind_code_scratch *scan, unsigned long start)
{
	unsigned long earlier = start;

	while ((earlier = find_opening(scan, start - MAX_STEP_GAP, earlier, false))) {
		if (unwind_search_runs_into(scan, earlier, start))
			return true;
	}
	return false;
}

/*
 * Where instructions vary in length, a part of one can look like a prologue. Compilers align
 * their functions, unless they build for size, and then the functions are small.
 */
static bool is_too_doubtful(const struct unwind_abi *abi, unsigned long start, unsigned long ip)
{
	return abi->insn_alignment == 1 && start % USUAL_ALIGNMENT &&
	       ip - start > MAX_UNALIGNED_DISTANCE;
}

/* A function leaves a callee-saved register alone, or saves it in its own frame. */
static bool is_kept_for_caller(struct unwind_loc loc)
{
	return loc.how == UNWIND_SAME || (loc.how == UNWIND_AT_CFA && loc.offset < 0);
}

/*
 * Where calls push their return address, the proof is that the stack is aligned at the
 * next call. It is not if @path started in the middle of a function, or ran through the
 * end of one. A frame record needs no proof: the frame pointer would be followed anyway.
 * Elsewhere the proof is that the link register is saved just once.
 */
static bool is_ready_to_call(const struct unwind_path *path, const struct unwind_rule *rule,
			     struct unwind_call next)
{
	const struct unwind_abi *abi = path->abi;
	struct unwind_value sp = unwind_add(path_sp(path), next.sp.offset);

	if (!is_kept_for_caller(rule->ra) || !is_kept_for_caller(rule->fp) ||
	    !(path->generated || is_kept_for_caller(rule->aux)) ||
	    same_value(sp, start_value(abi->sp)))
		return false;

	if (abi->has_link_register)
		return (rule->ra.how == UNWIND_SAME) == next.saves_link;
	if (rule->cfa.reg == abi->fp)
		return true;

	return sp.base == start_value(abi->sp).base && (sp.offset - abi->word_size) % 16 == 0;
}

/**
 * unwind_rule_from_prologue - derive a rule from the code that leads to an address
 * @scan: the scan
 * @ip: the frame's address
 * @interrupted: the frame can be at any instruction, even the first of its function
 * @next: the way from @ip to a call
 * @rule: receives the rule
 *
 * Return: whether there is one.
 */
bool unwind_rule_from_prologue(struct unwind_code_scratch *scan, unsigned long ip, bool interrupted,
			       struct unwind_call next, struct unwind_rule *rule)
{
	unsigned long lowest = ip - min_t(unsigned long, ip, MAX_DISTANCE), start = ip;

	if (interrupted)
		start += scan->abi->insn_alignment;

	for (int i = 0; i < MAX_CANDIDATES; i++) {
		start = find_opening(scan, lowest, start, true);
		if (!start)
			break;

		if (is_later_step(scan, start))
			continue;

		if (unwind_search_reach(scan, start, ip) &&
		    unwind_rule_from_entry(scan->path, rule) &&
		    is_ready_to_call(scan->path, rule, next) &&
		    (rule->cfa.reg == scan->abi->fp || !is_too_doubtful(scan->abi, start, ip)))
			return true;

		/* Only where arguments are pushed can the middle of a function look like this. */
		if (scan->abi->has_link_register)
			break;
	}
	return false;
}
