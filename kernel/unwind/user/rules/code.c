// SPDX-License-Identifier: GPL-2.0
/*
 * Rules that are read from a function's instructions.
 *
 * Such a rule is a guess: the path that it comes from may be one that the function never takes.
 */
#include "../../decode/code.h"
#include "method.h"

static int read_code(struct unwind_query *query, struct unwind_rule *rule)
{
	const struct unwind_object *object = query->object;
	struct unwind_handle *handle = query->handle;
	unsigned long ip = query->ip;
	struct unwind_memory *text;
	int err;

	unwind_handle_reserve(handle, UNWIND_TABLES_RESERVE);

	if (unwind_object_is_in_task(object)) {
		if (query->code_err)
			return query->code_err;
		text = unwind_source_task_text(&handle->source, object->start, object->size);
	} else {
		err = unwind_handle_link_address(handle, ip, &ip);
		if (err)
			return err;
		text = unwind_source_file_text(&handle->source, &handle->tables.elf);
	}

	return unwind_code_find(text, query->abi, ip, query->interrupted, rule,
				unwind_handle_scratch(handle, struct unwind_code_scratch));
}

static int find_code_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	int err = -E2BIG;

	if (unwind_can_afford_code(query->io))
		err = unwind_query_open_handle(query) ?: read_code(query, rule);
	if (err != -E2BIG)
		return err;

	/* The frame pointer takes over, but a trace with more budget may do better. */
	query->io->skipped_code = true;
	query->is_provisional = true;
	return -ENOENT;
}

const struct unwind_method unwind_code_method = {
	.id		= UNWIND_USER_CODE,
	.name		= "code",
	.find_rule	= find_code_rule,
};
