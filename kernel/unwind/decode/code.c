// SPDX-License-Identifier: GPL-2.0
/*
 * Derive a rule by reading code forward to the function's return, and decide whether it
 * can be trusted. Documentation/unwind/code.rst describes the method.
 */
#include <linux/minmax.h>

#include "code_internal.h"

/* A prologue that can only confirm a rule is not looked for far. */
#define MAX_WITNESS_WORK	12000

/* clone() calls a new thread's function, and ends the thread within this many bytes. */
#define MAX_THREAD_EXIT		24

/*
 * An indirect jump may be a switch, in the middle of a frame. It is a tail call if the
 * frame has only just been taken down.
 */
static bool is_tail_call(const struct unwind_path *path)
{
	const struct unwind_abi *abi = path->abi;

	return path->released &&
	       (!abi->has_link_register || path->regs[abi->ra].kind == UNWIND_VALUE_LOADED);
}

/*
 * Return: how far SP rises between a call on @path and the return, or LONG_MAX if that is
 * not known or proves nothing.
 *
 * A path that runs through a call that never returns, and on into the next function,
 * comes to that function's return with the SP of the call. A compiler makes no call
 * without a frame, since the stack would be misaligned. Where there is a link register,
 * the call has overwritten it, and such a path finds no return address.
 */
static long frame_at_call(const struct unwind_path *path)
{
	if (path->abi->has_link_register || path_sp(path).base != path->call_sp.base)
		return LONG_MAX;
	return (long)path_sp(path).offset - path->call_sp.offset;
}

/*
 * Nothing in a caller says that its callee pops one of the arguments, but SP then seems
 * to be misaligned at the call.
 */
static bool callee_may_have_popped(const struct unwind_path *path)
{
	struct unwind_value sp = path_sp(path);

	return path->abi->callee_may_pop && sp.base == path->call_sp.base &&
	       path->call_alignments != BIT(((u32)sp.offset + path->abi->word_size) & 15);
}

/* Return: whether a path leads from the start of a function to a return that matches it. */
static bool function_returns(struct unwind_code_scratch *scan, unsigned long function)
{
	enum unwind_flow flow;

	unwind_search_start(scan, function);
	while ((flow = unwind_search_next(scan)) != UNWIND_FLOW_STOP) {
		if (flow == UNWIND_FLOW_RETURN && !scan->path->strayed &&
		    same_value(path_sp(scan->path), start_value(scan->abi->sp)))
			return true;
	}
	return false;
}

/* Assembly does call its own subroutines without a frame, and a jump can be far. */
static bool is_in_doubt(const struct unwind_path *path)
{
	return path->strayed || !frame_at_call(path);
}

/* Return: whether there is a rule. With @doubtful, it may rest on a known callee's returning. */
static bool search_rule(struct unwind_code_scratch *scan, unsigned long ip, bool interrupted,
			bool doubtful, struct unwind_rule *rule)
{
	enum unwind_flow flow;

	unwind_search_start(scan, ip);
	if (!interrupted)
		unwind_search_call(scan, arch_unwind_code_callee(scan->path, &scan->insn));

	while ((flow = unwind_search_next(scan)) != UNWIND_FLOW_STOP) {
		const struct unwind_path *path = scan->path;

		if (flow == UNWIND_FLOW_EXIT) {
			if (interrupted || path->calls > 1 || path->ip - ip > MAX_THREAD_EXIT)
				continue;
			*rule = (struct unwind_rule) { .flags = UNWIND_RULE_OUTERMOST };
			return true;
		}

		if (frame_at_call(path) < 0 || (is_in_doubt(path) && !(doubtful && path->callee)) ||
		    callee_may_have_popped(path) ||
		    (flow == UNWIND_FLOW_INDIRECT && !is_tail_call(path)))
			continue;
		if (unwind_rule_from_exit(path, scan->insn.link, interrupted, rule))
			return true;
	}
	return false;
}

/* Return: whether there is a rule. @has_call tells whether its path steps over a call. */
static bool read_forward(struct unwind_code_scratch *scan, unsigned long ip, bool interrupted,
			 struct unwind_rule *rule, struct unwind_call *first_call, bool *has_call)
{
	bool more_paths, found;

	found = search_rule(scan, ip, interrupted, true, rule);
	*first_call = scan->first_call;
	if (!found || (rule->flags & UNWIND_RULE_OUTERMOST))
		return found;

	*has_call = scan->path->calls;
	more_paths = scan->live;
	if (!is_in_doubt(scan->path) || function_returns(scan, scan->path->callee))
		return true;

	return more_paths && search_rule(scan, ip, interrupted, false, rule);
}

static bool frames_differ(const struct unwind_rule *a, const struct unwind_rule *b)
{
	if (a->ra.how == UNWIND_AT_CFA && b->ra.how == UNWIND_AT_CFA &&
	    a->ra.offset != b->ra.offset)
		return true;
	return a->flags == b->flags && a->cfa.reg == b->cfa.reg && a->cfa.offset != b->cfa.offset;
}

/*
 * The prologue stands in where no path leads to a return. It is also a witness against a path
 * that steps over a call, and may thus have come to the return of another function.
 */
static bool read_both_ways(struct unwind_code_scratch *scan, unsigned long ip, bool interrupted,
			   struct unwind_rule *rule)
{
	struct unwind_call first_call;
	bool found, has_call = false;

	found = read_forward(scan, ip, interrupted, rule, &first_call, &has_call);
	if ((found && !has_call) || first_call.sp.base != start_value(scan->abi->sp).base)
		return found;

	scan->reserve = 0;
	if (found)
		scan->work_left = min(scan->work_left, MAX_WITNESS_WORK);
	if (!unwind_rule_from_prologue(scan, ip, interrupted, first_call, &scan->other_rule))
		return found;
	if (found)
		return !frames_differ(rule, &scan->other_rule);

	*rule = scan->other_rule;
	return true;
}

/**
 * unwind_code_find - derive a rule from instructions
 * @mem: reads the code around @ip, and holds the budget. It should fail with -EINVAL
 *	 outside the text that @ip is in.
 * @abi: the ABI of the code
 * @ip: the frame's address, as it is: not moved back into the call
 * @interrupted: all of the frame's registers are known. If not, @ip is a return address,
 *		 and the rule uses only SP, FP and the aux register.
 * @rule: receives the rule, which depends only on @interrupted and the code. It may have
 *	  %UNWIND_RULE_AFTER_CLONE set.
 * @scratch: for the duration of the call
 *
 * Context: any. The code may be hostile, and may change during the call.
 * Return: 0, -ENOENT if no answer can be trusted, or an error from @mem other than -EINVAL.
 */
int unwind_code_find(struct unwind_memory *mem, const struct unwind_abi *abi, unsigned long ip,
		     bool interrupted, struct unwind_rule *rule,
		     struct unwind_code_scratch *scratch)
{
	bool found;

	scratch->mem = mem;
	scratch->abi = abi;
	scratch->err = 0;
	scratch->work_left = UNWIND_CODE_MAX_WORK;
	scratch->text_addr = 0;
	scratch->text_size = 0;

	found = read_both_ways(scratch, ip, interrupted, rule);
	if (found && interrupted) {
		scratch->paths->ip = ip;
		if (arch_unwind_code_after_clone(scratch->paths, &scratch->insn))
			rule->flags |= UNWIND_RULE_AFTER_CLONE;
	}
	return scratch->err ?: found ? 0 : -ENOENT;
}
