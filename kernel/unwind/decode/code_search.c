// SPDX-License-Identifier: GPL-2.0
/*
 * Follow the paths from an address to where they leave the function.
 *
 * Any path that can really be taken gives the right rule. The danger is a call that
 * never returns, since what follows it may belong to another function. So paths that have
 * stepped over no call go first. Otherwise the search goes deep before it goes wide, which
 * gets through more of a long function.
 */
#include <linux/array_size.h>
#include <linux/bitops.h>
#include <linux/container_of.h>
#include <linux/minmax.h>
#include <linux/sizes.h>

#include "code_internal.h"

#define WORK_PER_SEARCH		300
#define WORK_PER_RUN		70
#define WORK_PER_READ		80
#define WORK_PER_STORE		100
#define WORK_PER_FORK		130
#define WORK_PER_CHOICE		100
#define WORK_PER_EVICTION	250

/* How much is done between two looks at the budget. */
#define MAX_RUN_WORK		4000

/* No architecture has a longer instruction. */
#define MAX_INSN_LENGTH		15

/* A loop that probes the stack, page by page, is no longer than this. */
#define MAX_PROBE_LOOP		24

/* A jump is far if it goes further than this, and comes soon after a call; see note_jump(). */
#define FAR_JUMP		SZ_4K
#define SOON_AFTER_CALL		512

/* That many instructions have shown whether a JIT's frame is being built or taken down. */
#define WORK_BEFORE_SKIP	3000

#define MAX_WORK_AFTER_EXIT	2000
#define MAX_INTERPRETER_LOCALS	12
#define MAX_BYTECODE_WORK	30000

/* What a search for a return leaves of the budget, if a prologue may have to be read next. */
#define PROLOGUE_RESERVE	30000

/*
 * That there is no code at an address only ends the path that led there. Any other
 * error ends the scan, or else the rule would depend on which pages are in memory.
 */
static __always_inline bool read_code(struct unwind_code_scratch *scan, void *dst,
				      unsigned long addr, u32 len)
{
	int err;

	unwind_search_spend(scan, WORK_PER_READ);
	if (scan->err)
		return false;

	err = unwind_read(scan->mem, dst, addr, len);
	if (err != -EINVAL)
		scan->err = err;
	return !err;
}

const u8 *unwind_code_peek(struct unwind_insn *insn, unsigned long addr, u32 len)
{
	struct unwind_code_scratch *scan = container_of(insn, struct unwind_code_scratch, insn);
	unsigned long offset = addr - scan->text_addr;

	if (likely(offset < scan->text_size && len <= scan->text_size - offset))
		return scan->text + (offset & unwind_range_mask(offset, len, scan->text_size));
	if (read_code(scan, scan->peeked, addr, len))
		return scan->peeked;

	/* What lies around the code need not be mapped. */
	if (scan->err == -EFAULT && !scan->from_file)
		scan->err = 0;
	return NULL;
}

/* Copy the code at @ip. Go on into the next page only if an instruction may do so. */
static noinline bool refill(struct unwind_code_scratch *scan, unsigned long ip)
{
	u32 left_in_page = SZ_4K - ip % SZ_4K;
	u32 len = min_t(u32, max_t(u32, left_in_page, MAX_INSN_LENGTH), sizeof(scan->text));

	scan->text_addr = ip;
	scan->text_size = 0;

	while (!read_code(scan, scan->text, ip, len)) {
		if (len > left_in_page && (!scan->err || scan->err == -EFAULT)) {
			scan->err = 0;
			len = left_in_page;
			continue;
		}
		/* The code may end anywhere. */
		len = len > 2 * MAX_INSN_LENGTH ? len / 2 : len - 1;
		if (scan->err || !len)
			return false;
	}
	scan->text_size = len;
	return true;
}

/*
 * Apply the instructions at the end of @path up to the first that does not go to the next.
 * Return: where that one goes, with @path->ip still at it; or %UNWIND_FLOW_NEXT after a part.
 */
static enum unwind_flow run_straight(struct unwind_code_scratch *scan, struct unwind_path *path)
{
	unsigned long offset = path->ip - scan->text_addr;
	struct unwind_insn *insn = &scan->insn;
	enum unwind_flow flow;
	int work = 0;

	if (unlikely(offset >= scan->text_size || scan->text_size - offset < MAX_INSN_LENGTH)) {
		if (!refill(scan, path->ip))
			return UNWIND_FLOW_STOP;
		offset = 0;
	}

	offset = array_index_nospec(offset, sizeof(scan->text));
	insn->bytes = scan->text + offset;
	insn->size = scan->text_size - offset;
	insn->link = scan->abi->ra;
	insn->popped = 0;
	insn->target = 0;

	do {
		flow = arch_unwind_code_step(path, insn);
		work += insn->work + path->nr_stores * WORK_PER_STORE;
		path->nr_stores = 0;
		if (flow != UNWIND_FLOW_NEXT)
			break;
		path->ip += insn->length;
		insn->bytes += insn->length;
		insn->size -= insn->length;
	} while (insn->size >= MAX_INSN_LENGTH && work < MAX_RUN_WORK && path->ip != scan->goal);

	unwind_search_spend(scan, WORK_PER_RUN + work);
	return flow;
}

/* A path to a goal is the more promising the closer it is, from below. */
static bool goes_before(const struct unwind_code_scratch *scan, const struct unwind_path *a,
			const struct unwind_path *b)
{
	if (scan->goal)
		return scan->goal - a->ip < scan->goal - b->ip;
	if (!a->calls != !b->calls)
		return !a->calls;
	/* Most calls in generated code are on slow paths, which only lead back. */
	if (scan->generated && a->calls != b->calls)
		return a->calls < b->calls;
	return a->turn > b->turn;
}

#define for_each_live_path(path, scan)							\
	for (unsigned long __live = (scan)->live;					\
	     __live && (path = &(scan)->paths[__ffs(__live)]); __live &= __live - 1)

/* Take the most promising path out of those that wait. Return: it, or NULL. */
static struct unwind_path *choose_path(struct unwind_code_scratch *scan)
{
	struct unwind_path *path, *best = NULL;

	unwind_search_spend(scan, WORK_PER_CHOICE);
	for_each_live_path(path, scan) {
		if (!best || goes_before(scan, path, best))
			best = path;
	}
	if (best)
		scan->live &= ~BIT(best - scan->paths);
	return best;
}

static void postpone(struct unwind_code_scratch *scan, struct unwind_path *path)
{
	path->turn = ++scan->turn;
	scan->live |= BIT(path - scan->paths);
}

/* Leave a copy of the current path to go on at @ip. It may replace the least promising. */
static struct unwind_path *fork_path(struct unwind_code_scratch *scan, unsigned long ip)
{
	unsigned int unused = __ffs(~(scan->live | BIT(scan->path - scan->paths)));
	struct unwind_path *path, *copy = NULL;

	unwind_search_spend(scan, WORK_PER_FORK);
	if (unused < ARRAY_SIZE(scan->paths)) {
		copy = &scan->paths[array_index_nospec(unused, ARRAY_SIZE(scan->paths))];
	} else {
		unwind_search_spend(scan, WORK_PER_EVICTION);
		for_each_live_path(path, scan) {
			if (!copy || goes_before(scan, copy, path))
				copy = path;
		}
	}

	*copy = *scan->path;
	copy->ip = ip;
	postpone(scan, copy);
	return copy;
}

/*
 * Return: whether any path has come to the branch or jump at @ip before. A mistake either
 * way costs no more than a path, or some of the budget.
 */
static bool seen_before(struct unwind_code_scratch *scan, unsigned long ip)
{
	u32 hash = (u32)ip * 0x61c88647;
	u16 *entry = &scan->seen[(hash >> 16) * ARRAY_SIZE(scan->seen) >> 16];
	u16 tag = (hash >> 9) | 1;

	if (*entry == tag)
		return true;
	*entry = tag;
	return false;
}

/*
 * The current path has gone round a loop, whose exit is at @exit. If that moved SP, then
 * there is no telling where SP is at the exit.
 */
static void close_loop(struct unwind_code_scratch *scan, unsigned long exit)
{
	struct unwind_path *path;

	unwind_search_spend(scan, WORK_PER_CHOICE);
	for_each_live_path(path, scan) {
		if (path->ip == exit && !same_value(path_sp(path), path_sp(scan->path)))
			unwind_path_clobber(path, scan->abi->sp);
	}
}

/*
 * Compilers move the unlikely parts of all functions to one place, where a call that
 * never returns is followed by a part of some other function. That part gives itself
 * away by the long jump back to its own.
 */
static void note_jump(struct unwind_path *path, unsigned long from)
{
	if (path->calls && !path->released && !path->generated && !path->abi->has_link_register &&
	    (long)(path->ip - from) > FAR_JUMP && (u32)from - path->returned_to < SOON_AFTER_CALL) {
		path->strayed = true;
		if (path->calls > 1)
			path->callee = 0;
	}
}

/*
 * Generated code passes an exception on by taking its frame down and jumping to a stub, which may
 * be in another mapping, and does not return in the usual way.
 */
static bool leaves_for_run_time(const struct unwind_path *path, unsigned long target)
{
	return path->generated && path->released && path_has_popped_fp(path) &&
	       target - path->ip + FAR_JUMP > 2 * FAR_JUMP;
}

/*
 * Return: whether to follow a forward branch before the next instruction. What a tracing JIT makes
 * is one endless loop, which is only left by such branches. But HotSpot has one to a slow path just
 * before each return, where the frame is gone already or the search has only begun.
 */
static bool prefers_target(const struct unwind_code_scratch *scan, unsigned long target)
{
	if (scan->goal)
		return target <= scan->goal;
	return scan->generated && !scan->path->released && scan->turn > 1;
}

/* Return: false if the current path ends here. */
static noinline bool branch(struct unwind_code_scratch *scan, unsigned long ip, bool conditional)
{
	struct unwind_path *path = scan->path;
	unsigned long target = scan->insn.target;
	bool short_loop = ip - target <= MAX_PROBE_LOOP;

	/* A call that returns is followed by the removal of its arguments. */
	if (path->owes_arguments && !path->generated)
		return false;
	/* In generated code, the callee may have done that. */
	if (path->owes_arguments)
		unwind_path_clobber(path, scan->abi->sp);
	if (conditional)
		path->has_arguments = false;

	if (seen_before(scan, ip)) {
		if (conditional && short_loop)
			close_loop(scan, path->ip);
		return false;
	}

	if (conditional) {
		bool taken = short_loop || (target > ip && prefers_target(scan, target));

		path->released = false;
		if (!taken) {
			note_jump(fork_path(scan, target), ip);
			return true;
		}
		fork_path(scan, path->ip);
	}
	path->ip = target;
	note_jump(path, ip);
	return true;
}

/* Start a search with one path, which the caller may adjust: &unwind_code_scratch.path. */
void unwind_search_start(struct unwind_code_scratch *scan, unsigned long ip)
{
	unwind_search_spend(scan, WORK_PER_SEARCH);
	memset(scan->seen, 0, sizeof(scan->seen));
	scan->searches++;
	scan->live = 0;
	scan->turn = 0;
	scan->goal = 0;
	scan->reserve = 0;
	scan->uses_locals = false;
	scan->may_be_stub = false;
	scan->skip_at = scan->generated ? scan->work_left - WORK_BEFORE_SKIP : INT_MIN;
	scan->first_call.sp = UNWIND_UNKNOWN;
	scan->path = scan->paths;
	unwind_path_init(scan->path, scan->abi, ip);
	scan->path->generated = scan->generated;
	postpone(scan, scan->path);
}

/* Take the current path over a call, whose return address it is at. */
void unwind_search_call(struct unwind_code_scratch *scan, unsigned long callee)
{
	struct unwind_path *path = scan->path;

	/*
	 * Where there is a call, the prologue may tell what this search cannot. That is not needed
	 * once a frame record is known, and would take all that note_locals() has left.
	 */
	if (!path->calls && !scan->goal && !scan->reserve && !scan->uses_locals) {
		scan->first_call.sp = path_sp(path);
		scan->first_call.saves_link = path_has_saved(path, path->abi->ra);
		scan->reserve = PROLOGUE_RESERVE;
	}
	unwind_path_call(path, callee);
}

/*
 * Code that keeps its variables below FP has a frame record there, so the search need not
 * go on to a return, which may be far away. Only HotSpot's interpreter has more to tell, namely its
 * caller's SP. It has few such variables, and short paths.
 */
static void note_locals(struct unwind_code_scratch *scan)
{
	bool goes_on = scan->may_be_interpreter && scan->path->locals <= MAX_INTERPRETER_LOCALS;

	scan->uses_locals = true;
	unwind_search_limit(scan, goes_on ? MAX_BYTECODE_WORK : 0);
}

static u32 changed_bit(const struct unwind_path *path, unsigned int reg)
{
	return reg < UNWIND_CODE_NR_REGS && !same_value(path->regs[reg], start_value(reg)) ?
	       BIT(reg) : 0;
}

/* The current path has run from @from to an instruction with this @flow, and has never moved SP. */
static void note_progress(struct unwind_code_scratch *scan, unsigned long from,
			  enum unwind_flow flow)
{
	struct unwind_code_findings *found = &scan->found;
	const struct unwind_path *path = scan->path;
	const struct unwind_abi *abi = path->abi;

	/* A call may not return, and a save may be the second half of a prologue. */
	if ((flow != UNWIND_FLOW_NEXT && flow != UNWIND_FLOW_PADDING &&
	     flow != UNWIND_FLOW_BRANCH) ||
	    (path->calls && !path->generated) || path_has_saved(path, abi->fp) ||
	    path_has_saved(path, abi->ra))
		return;

	found->changed |= changed_bit(path, abi->fp) | changed_bit(path, abi->aux) |
			  changed_bit(path, abi->ra);
	if (path_has_saved(path, abi->aux))
		found->changed |= BIT(abi->aux);

	found->resume = path->ip;
	if (from == found->run_end)
		found->run_end = path->ip + (flow == UNWIND_FLOW_NEXT ? 0 : scan->insn.length);
}

/*
 * The current path has jumped out of the text. A trace of LuaJIT's is only left so: a guard that
 * fails pushes its number, and jumps into the interpreter, whose frame the trace runs in.
 */
static void note_exit(struct unwind_code_scratch *scan)
{
	const struct unwind_path *path = scan->path;
	struct unwind_value sp = path_sp(path);

	if (scan->searches > 1 || scan->err || scan->found.exit || !path->has_arguments ||
	    path->owes_arguments || sp.base != start_value(path->abi->sp).base)
		return;

	scan->found.exit = path->ip;
	scan->found.exit_sp = sp.offset;
	unwind_search_limit(scan, MAX_WORK_AFTER_EXIT);
}

/* Return: how the current path leaves the function, or %UNWIND_FLOW_STOP if it does not. */
static __always_inline enum unwind_flow follow_path(struct unwind_code_scratch *scan, bool has_goal)
{
	struct unwind_path *path = scan->path;

	while (unwind_search_can_go_on(scan)) {
		enum unwind_flow flow;
		unsigned long ip;

		if (has_goal && path->ip == scan->goal)
			return UNWIND_FLOW_NEXT;

		if (scan->work_left < scan->skip_at && !has_goal)
			unwind_skip_to_epilogue(scan);

		ip = path->ip;
		flow = run_straight(scan, path);
		if (scan->searches == 1 && !path->anchor_move)
			note_progress(scan, ip, flow);
		if (flow == UNWIND_FLOW_STOP && !scan->text_size && path->generated)
			note_exit(scan);
		if (path->locals && scan->searches == 1)
			note_locals(scan);
		if (flow == UNWIND_FLOW_NEXT)
			continue;
		ip = path->ip;
		path->ip += scan->insn.length;

		switch (flow) {
		case UNWIND_FLOW_PADDING:
			/*
			 * The compiler knew that the call before this does not return. But HotSpot
			 * keeps data about each call in a long "nop" that follows it.
			 */
			if (path->calls && path->returned_to == (u32)ip && !path->generated)
				return UNWIND_FLOW_STOP;
			break;
		case UNWIND_FLOW_JUMP:
			if (leaves_for_run_time(path, scan->insn.target))
				return UNWIND_FLOW_TAIL_CALL;
			fallthrough;
		case UNWIND_FLOW_BRANCH:
			if (!branch(scan, ip, flow == UNWIND_FLOW_BRANCH))
				return UNWIND_FLOW_STOP;
			break;
		case UNWIND_FLOW_CALL:
			unwind_search_call(scan, scan->insn.target);
			postpone(scan, path);
			return UNWIND_FLOW_STOP;
		case UNWIND_FLOW_MAY_RETURN:
			fork_path(scan, path->ip);
			return UNWIND_FLOW_RETURN;
		default:
			return flow;
		}
	}
	return UNWIND_FLOW_STOP;
}

/* Inline, so that the deepest path of calls, which has a goal, cannot lead on to a skip. */
static __always_inline enum unwind_flow next_exit(struct unwind_code_scratch *scan, bool has_goal)
{
	while (unwind_search_can_go_on(scan)) {
		enum unwind_flow flow;

		scan->path = choose_path(scan);
		if (!scan->path)
			break;

		flow = follow_path(scan, has_goal);
		if (flow != UNWIND_FLOW_STOP && !scan->err)
			return flow;
	}
	return UNWIND_FLOW_STOP;
}

/**
 * unwind_search_next - find the next way out of the function
 * @scan: the search. Its path is left at the instruction that leaves.
 *
 * Return: %UNWIND_FLOW_RETURN, %UNWIND_FLOW_TAIL_CALL or %UNWIND_FLOW_INDIRECT, or
 * %UNWIND_FLOW_STOP if there are no more paths, no more budget, or there was an error.
 */
enum unwind_flow unwind_search_next(struct unwind_code_scratch *scan)
{
	return next_exit(scan, false);
}

/* Return: whether a path leads from @ip to @goal. If so, it is the current one. */
bool unwind_search_reach(struct unwind_code_scratch *scan, unsigned long ip, unsigned long goal)
{
	enum unwind_flow flow;

	unwind_search_start(scan, ip);
	scan->goal = goal;
	do {
		flow = next_exit(scan, true);
	} while (flow != UNWIND_FLOW_STOP && flow != UNWIND_FLOW_NEXT);

	return flow == UNWIND_FLOW_NEXT;
}

/* Return: whether the code at @ip comes to @goal if no branch is taken, and makes no call. */
bool unwind_search_runs_into(struct unwind_code_scratch *scan, unsigned long ip, unsigned long goal)
{
	struct unwind_path *path = scan->paths;

	unwind_search_start(scan, ip);
	scan->goal = goal;

	while (path->ip < goal && unwind_search_can_go_on(scan)) {
		enum unwind_flow flow = run_straight(scan, path);

		if (flow == UNWIND_FLOW_BRANCH || flow == UNWIND_FLOW_PADDING)
			path->ip += scan->insn.length;
		else if (flow != UNWIND_FLOW_NEXT)
			break;
	}
	return path->ip == goal;
}
