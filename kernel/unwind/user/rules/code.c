// SPDX-License-Identifier: GPL-2.0
/*
 * Rules that are read from a function's instructions.
 *
 * Such a rule is a guess: the path that it comes from may be one that the function never takes.
 */
#include "code_run.h"
#include "method.h"

/* A function may take this many searches to get to its return. */
#define MAX_SEARCHES		32

/* A run that is shorter than this is read again, and a search that gets no further has failed. */
#define MIN_RUN			256

/* Search from the task's address @ip. The addresses that it finds are the task's too. */
static int search(struct unwind_query *query, unsigned long ip, bool interrupted,
		  struct unwind_rule *rule)
{
	const struct unwind_object *object = query->object;
	struct unwind_handle *handle = query->handle;
	struct unwind_code_scratch *scratch = &unwind_code_work(query)->decoder;
	struct unwind_code_findings *found = &scratch->found;
	unsigned int flags = interrupted ? UNWIND_CODE_INTERRUPTED : 0;
	struct unwind_memory *text;
	unsigned long addr = ip;
	int err;

	if (object->kind == UNWIND_OBJECT_JIT)
		flags |= UNWIND_CODE_GENERATED |
			 (query->lacks_saved_sp ? UNWIND_CODE_NO_SAVED_SP : 0);
	scratch->epilogues = &unwind_jit_epilogues;
	unwind_code_work(query)->query = query;

	if (unwind_object_is_in_task(object)) {
		if (query->code_err)
			return query->code_err;
		text = unwind_source_task_text(&handle->source, object->start, object->size);
	} else {
		err = unwind_handle_link_address(handle, ip, &addr);
		if (err) {
			*found = (struct unwind_code_findings) { .run_end = ip, .resume = ip };
			return err;
		}
		text = unwind_source_file_text(&handle->source, &handle->tables.elf);
		flags |= UNWIND_CODE_FROM_FILE;
	}

	err = unwind_code_find(text, query->abi, addr, flags, rule, scratch);
	found->run_end += ip - addr;
	found->resume = found->resume > addr ? found->resume + (ip - addr) : ip;
	return err;
}

static bool is_changed(u32 changed, unsigned int reg)
{
	return reg < BITS_PER_TYPE(changed) && (changed & BIT(reg));
}

/* Return: whether @loc, which is the place of @reg, rests on none but unchanged registers. */
static bool still_holds(const struct unwind_abi *abi, struct unwind_loc loc, unsigned int reg,
			u32 changed)
{
	if (loc.how == UNWIND_SAME)
		return !is_changed(changed, reg);
	return loc.how == UNWIND_AT_CFA ||
	       (loc.how == UNWIND_AT_REG && (loc.reg == abi->sp || loc.reg == abi->fp) &&
		!is_changed(changed, loc.reg));
}

/*
 * Make @rule fit another address of its frame, with the registers in @changed written on the way
 * between the two. Return: false if it cannot.
 */
static bool carry_over(const struct unwind_abi *abi, struct unwind_rule *rule, u32 changed)
{
	const struct unwind_loc lost = { .how = UNWIND_LOST };

	if (!still_holds(abi, rule->fp, abi->fp, changed))
		rule->fp = lost;
	if (is_changed(changed, abi->aux))
		rule->aux = lost;

	/* A slot in the caller's frame may have been filled on the way, with SP unchanged. */
	if (rule->ra.how == UNWIND_AT_CFA && rule->ra.offset >= 0)
		return false;

	return !(rule->flags & (UNWIND_RULE_OUTERMOST | UNWIND_RULE_AFTER_CLONE)) &&
	       (rule->cfa.reg == abi->sp || rule->cfa.reg == abi->fp) &&
	       !is_changed(changed, rule->cfa.reg) && still_holds(abi, rule->ra, abi->ra, changed);
}

/*
 * Search from @ip, which is the frame's address or where an earlier search has stopped.
 * Return: as a method, or -EINPROGRESS if this one has stopped further on.
 */
static int search_and_note(struct unwind_query *query, unsigned long ip, struct unwind_rule *rule)
{
	const bool is_resumed = ip != query->ip;
	const struct unwind_code_findings *found = &unwind_code_work(query)->decoder.found;
	struct unwind_run *run = &unwind_code_work(query)->run;
	int err = search(query, ip, query->interrupted || is_resumed, rule);

	run->resume = 0;
	run->anchor = found->anchor;
	run->changed = found->changed;
	run->rule = *rule;

	if (!err) {
		query->anchor = found->anchor;
		if ((is_resumed || found->run_end - ip >= MIN_RUN) &&
		    carry_over(query->abi, &run->rule, found->changed))
			unwind_run_store(query, ip, found->run_end);
	} else if ((err == -ENOENT || err == -E2BIG) && found->resume - ip >= MIN_RUN) {
		run->resume = found->resume;
		unwind_run_store(query, ip, found->run_end);
		return -EINPROGRESS;
	} else if (err == -ENOENT && !is_resumed) {
		query->exit = found->exit;
		query->exit_sp = found->exit_sp;
	}
	return err;
}

static int read_code(struct unwind_query *query, struct unwind_rule *rule)
{
	const struct unwind_abi *abi = query->abi;
	unsigned long ip = query->ip;
	const struct unwind_run *run = &unwind_code_work(query)->run;
	int searches = 0, err;
	u32 changed = 0;
	bool is_known;

	while ((is_known = unwind_run_load(query, ip)) && run->resume) {
		if (++searches == MAX_SEARCHES)
			return -ENOENT;
		changed |= run->changed;
		ip = run->resume;
	}

	if (is_known) {
		*rule = run->rule;
		query->anchor = run->anchor;
	} else {
		if (!unwind_can_afford_code(query->io))
			return -E2BIG;
		unwind_handle_reserve(query->handle, UNWIND_TABLES_RESERVE);
		err = search_and_note(query, ip, rule);
		if (err || ip == query->ip)
			return err;
	}

	/* The link register of a frame that has made a call is not its own. */
	if (!query->interrupted && abi->has_link_register)
		changed |= BIT(abi->ra);
	return carry_over(abi, rule, changed) ? 0 : -ENOENT;
}

static int find_code_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	int err, searches = 0;

	/* A trace that can wait has the budget to go on at once. It may be preempted in between. */
	while ((err = unwind_query_open_handle(query) ?: read_code(query, rule)) == -EINPROGRESS &&
	       query->io->waiter && ++searches < MAX_SEARCHES) {
		unwind_handle_close(query->handle);
		query->handle = NULL;
	}
	if (err != -E2BIG && err != -EINPROGRESS)
		return err;

	/* The frame pointer takes over, but a later trace may do better. */
	query->io->skipped_code = true;
	query->is_provisional = true;
	return -ENOENT;
}

const struct unwind_method unwind_code_method = {
	.id		= UNWIND_USER_CODE,
	.name		= "code",
	.find_rule	= find_code_rule,
};
