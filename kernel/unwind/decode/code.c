// SPDX-License-Identifier: GPL-2.0
/*
 * Derive a rule by reading code forward to the function's return, and decide whether it
 * can be trusted. Documentation/unwind/code.rst describes the method.
 */
#include <linux/minmax.h>

#include "code_internal.h"

/* A prologue that can only confirm a rule is not looked for far. */
#define MAX_WITNESS_WORK	12000

/* How long a search goes on for something that speaks against a stub; see ends_stub(). */
#define MAX_STUB_WORK		4000

/* A return that is this close to a call is taken to be of the same generated function. */
#define MAX_SUBROUTINE_TAIL	160

/* clone() calls a thread's function through a pointer, and exits within this many bytes. */
#define MAX_THREAD_EXIT		24

/*
 * An indirect jump may be a switch, in the middle of a frame. It is a tail call if the
 * frame has only just been taken down.
 */
static bool is_tail_call(const struct unwind_path *path)
{
	const struct unwind_abi *abi = path->abi;

	/* Generated code also pops operands, and return addresses on its way to a handler. */
	if (path->generated && !path_has_popped_fp(path))
		return false;

	return path->released &&
	       (!abi->has_link_register || path->regs[abi->ra].kind == UNWIND_VALUE_LOADED);
}

/*
 * A JIT's stubs find a method, or move its arguments, and jump to it. They have no frame, so the
 * return address is where it was at the start. A switch in a function looks the same, but
 * other paths soon show that there is a frame.
 */
static bool ends_stub(const struct unwind_path *path)
{
	const struct unwind_abi *abi = path->abi;
	struct unwind_value top = { .kind = UNWIND_VALUE_LOADED, .reg = abi->sp };

	if (!path->generated || path->calls ||
	    !same_value(path->regs[abi->fp], start_value(abi->fp)))
		return false;
	if (abi->has_link_register)
		return same_value(path->regs[abi->ra], start_value(abi->ra));
	return same_value(unwind_path_load(path, path_sp(path)), top);
}

/* Return: whether the search has come to a call for which it has not seen a frame being built. */
static bool started_in_frame(const struct unwind_code_scratch *scan)
{
	const struct unwind_call *call = &scan->first_call;

	if (scan->abi->has_link_register)
		return call->sp.kind != UNWIND_VALUE_UNKNOWN && !call->saves_link;
	return same_value(call->sp, start_value(scan->abi->sp));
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
	long size = (long)path_sp(path).offset - path->call_sp.offset;

	if (path->abi->has_link_register || path_sp(path).base != path->call_sp.base)
		return LONG_MAX;

	/* Do not count the return address, which a JIT's subroutine pushes just before "ret". */
	return path->generated && size == -path->abi->word_size ? 0 : size;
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
	/* So does generated code, whose callees are mostly out of sight. */
	if (path->generated && (u32)path->ip - path->returned_to <= MAX_SUBROUTINE_TAIL)
		return false;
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
			if (interrupted || path->calls > 1 || path->callee ||
			    path->ip - ip > MAX_THREAD_EXIT)
				continue;
			*rule = (struct unwind_rule) { .flags = UNWIND_RULE_OUTERMOST };
			return true;
		}

		if (flow == UNWIND_FLOW_INDIRECT && ends_stub(path)) {
			scan->may_be_stub = true;
			unwind_search_limit(scan, MAX_STUB_WORK);
			continue;
		}

		if (frame_at_call(path) < 0 || (is_in_doubt(path) && !(doubtful && path->callee)) ||
		    callee_may_have_popped(path) ||
		    (flow == UNWIND_FLOW_INDIRECT && !is_tail_call(path)))
			continue;
		if (unwind_rule_from_exit(path, &scan->insn, interrupted, rule)) {
			scan->found.anchor = path_anchor(path);
			scan->found.resume = 0;
			return true;
		}
	}

	if (unwind_search_can_go_on(scan) || scan->found.exit)
		scan->found.resume = 0;
	if (scan->uses_locals)
		*rule = scan->abi->fp_rule;
	return scan->uses_locals;
}

/* Return: whether there is a rule. @has_call tells whether its path steps over a call. */
static bool read_forward(struct unwind_code_scratch *scan, unsigned long ip, bool interrupted,
			 struct unwind_rule *rule, struct unwind_call *first_call, bool *has_call)
{
	bool more_paths, found;

	found = search_rule(scan, ip, interrupted, true, rule);
	*first_call = scan->first_call;
	if (!found || scan->uses_locals || (rule->flags & UNWIND_RULE_OUTERMOST))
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

/*
 * A JIT puts stubs and data between its functions, so a path does not get from one to the next, and
 * needs no witness. But many of its frames have no path to a return, or none that is short.
 */
static bool read_generated(struct unwind_code_scratch *scan, unsigned long ip, bool interrupted,
			   struct unwind_rule *rule)
{
	if (search_rule(scan, ip, interrupted, false, rule))
		return true;

	scan->reserve = 0;
	if (scan->may_be_stub && !started_in_frame(scan)) {
		/* The rule is that of a return at @ip. */
		unwind_path_init(scan->paths, scan->abi, ip);
		scan->insn.link = scan->abi->ra;
		scan->insn.popped = 0;
		return unwind_rule_from_exit(scan->paths, &scan->insn, interrupted, rule);
	}

	if (scan->found.exit || scan->first_call.sp.base != start_value(scan->abi->sp).base ||
	    !unwind_rule_from_prologue(scan, ip, interrupted, scan->first_call, rule))
		return false;

	scan->found.anchor = path_anchor(scan->path);
	return true;
}

/**
 * unwind_code_find - derive a rule from instructions
 * @mem: reads the code around @ip, and holds the budget. It should fail with -EINVAL
 *	 outside the text that @ip is in.
 * @abi: the ABI of the code
 * @ip: the frame's address, as it is: not moved back into the call
 * @flags: %UNWIND_CODE_INTERRUPTED, %UNWIND_CODE_GENERATED, %UNWIND_CODE_NO_SAVED_SP and
 *	   %UNWIND_CODE_FROM_FILE
 * @rule: receives the rule, which in a file depends only on @flags and the code. It may have
 *	  %UNWIND_RULE_AFTER_CLONE set.
 * @scratch: working memory, which afterwards has the &struct unwind_code_findings
 *
 * Context: any. The code may be hostile, and may change during the call.
 * Return: 0, -ENOENT if no answer can be trusted, or an error from @mem other than -EINVAL.
 */
int unwind_code_find(struct unwind_memory *mem, const struct unwind_abi *abi, unsigned long ip,
		     unsigned int flags, struct unwind_rule *rule,
		     struct unwind_code_scratch *scratch)
{
	const bool interrupted = flags & UNWIND_CODE_INTERRUPTED;
	bool found;

	scratch->found = (struct unwind_code_findings) { .run_end = ip };
	scratch->searches = 0;
	scratch->mem = mem;
	scratch->abi = abi;
	scratch->generated = flags & UNWIND_CODE_GENERATED;
	scratch->may_be_interpreter = scratch->generated && !(flags & UNWIND_CODE_NO_SAVED_SP);
	scratch->from_file = flags & UNWIND_CODE_FROM_FILE;
	scratch->err = 0;
	scratch->work_left = UNWIND_CODE_MAX_WORK;
	scratch->text_addr = 0;
	scratch->text_size = 0;

	if (scratch->generated)
		found = read_generated(scratch, ip, interrupted, rule);
	else
		found = read_both_ways(scratch, ip, interrupted, rule);
	if (found && interrupted && !scratch->generated) {
		scratch->paths->ip = ip;
		if (arch_unwind_code_after_clone(scratch->paths, &scratch->insn))
			rule->flags |= UNWIND_RULE_AFTER_CLONE;
	}
	return scratch->err ?: found ? 0 : -ENOENT;
}
