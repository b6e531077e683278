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
#define WORK_PER_STORE		80
#define WORK_PER_FORK		130
#define WORK_PER_CHOICE		100

/* How much is done between two looks at the budget. */
#define MAX_RUN_WORK		4000

/* No architecture has a longer instruction. */
#define MAX_INSN_LENGTH		15

/* A loop that probes the stack, page by page, is no longer than this. */
#define MAX_PROBE_LOOP		24

/* A jump is far if it goes further than this, and comes soon after a call; see note_jump(). */
#define FAR_JUMP		SZ_4K
#define SOON_AFTER_CALL		512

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
	if (scan->err == -EFAULT)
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
		unwind_search_spend(scan, WORK_PER_CHOICE);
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
	if (path->calls && !path->released && !path->abi->has_link_register &&
	    (long)(path->ip - from) > FAR_JUMP && (u32)from - path->returned_to < SOON_AFTER_CALL) {
		path->strayed = true;
		if (path->calls > 1)
			path->callee = 0;
	}
}

/* Return: false if the current path ends here. */
static noinline bool branch(struct unwind_code_scratch *scan, unsigned long ip, bool conditional)
{
	struct unwind_path *path = scan->path;
	unsigned long target = scan->insn.target;
	bool short_loop = ip - target <= MAX_PROBE_LOOP;

	/* A call that returns is followed by the removal of its arguments. */
	if (path->owes_arguments)
		return false;
	if (conditional)
		path->has_arguments = false;

	if (seen_before(scan, ip)) {
		if (conditional && short_loop)
			close_loop(scan, path->ip);
		return false;
	}

	if (conditional) {
		path->released = false;
		if (!short_loop && !(scan->goal && target > ip && target <= scan->goal)) {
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
	scan->live = 0;
	scan->turn = 0;
	scan->goal = 0;
	scan->reserve = 0;
	scan->first_call.sp = UNWIND_UNKNOWN;
	scan->path = scan->paths;
	unwind_path_init(scan->path, scan->abi, ip);
	postpone(scan, scan->path);
}

static bool has_saved_link(const struct unwind_path *path)
{
	for (int i = 0; i < path->nr_saves; i++) {
		if (same_value(path->saves[i].value, start_value(path->abi->ra)))
			return true;
	}
	return false;
}

/* Take the current path over a call, whose return address it is at. */
void unwind_search_call(struct unwind_code_scratch *scan, unsigned long callee)
{
	struct unwind_path *path = scan->path;

	/* Where there is a call, the prologue may tell what this search cannot. */
	if (!path->calls && !scan->goal && !scan->reserve) {
		scan->first_call.sp = path_sp(path);
		scan->first_call.saves_link = has_saved_link(path);
		scan->reserve = PROLOGUE_RESERVE;
	}
	unwind_path_call(path, callee);
}

/* Return: how the current path leaves the function, or %UNWIND_FLOW_STOP if it does not. */
static __always_inline enum unwind_flow follow_path(struct unwind_code_scratch *scan)
{
	struct unwind_path *path = scan->path;

	while (unwind_search_can_go_on(scan)) {
		enum unwind_flow flow;
		unsigned long ip;

		if (scan->goal && path->ip == scan->goal)
			return UNWIND_FLOW_NEXT;

		flow = run_straight(scan, path);
		if (flow == UNWIND_FLOW_NEXT)
			continue;
		ip = path->ip;
		path->ip += scan->insn.length;

		switch (flow) {
		case UNWIND_FLOW_PADDING:
			/* The compiler knew that the call before this does not return. */
			if (path->calls && path->returned_to == (u32)ip)
				return UNWIND_FLOW_STOP;
			break;
		case UNWIND_FLOW_JUMP:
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

/**
 * unwind_search_next - find the next way out of the function
 * @scan: the search. Its path is left at the instruction that leaves.
 *
 * Return: %UNWIND_FLOW_RETURN, %UNWIND_FLOW_TAIL_CALL or %UNWIND_FLOW_INDIRECT, or
 * %UNWIND_FLOW_STOP if there are no more paths, no more budget, or there was an error.
 */
enum unwind_flow unwind_search_next(struct unwind_code_scratch *scan)
{
	while (unwind_search_can_go_on(scan)) {
		enum unwind_flow flow;

		scan->path = choose_path(scan);
		if (!scan->path)
			break;

		flow = follow_path(scan);
		if (flow != UNWIND_FLOW_STOP && !scan->err)
			return flow;
	}
	return UNWIND_FLOW_STOP;
}

/* Return: whether a path leads from @ip to @goal. If so, it is the current one. */
bool unwind_search_reach(struct unwind_code_scratch *scan, unsigned long ip, unsigned long goal)
{
	enum unwind_flow flow;

	unwind_search_start(scan, ip);
	scan->goal = goal;
	do {
		flow = unwind_search_next(scan);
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
