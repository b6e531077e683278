// SPDX-License-Identifier: GPL-2.0
/*
 * What the methods share while they answer one query: a handle, and the code at the address.
 */
#include <linux/mm.h>

#include "../io/task_memory.h"
#include "query.h"

/* Return: 0 if &unwind_query.handle is open, or as unwind_handle_open(). */
int unwind_query_open_handle(struct unwind_query *query)
{
	struct unwind_handle *handle = query->handle ?:
				       unwind_handle_open(query->io, query->object);

	if (IS_ERR(handle))
		return PTR_ERR(handle);

	query->handle = handle;
	return 0;
}

/* Read the object's code at the task's address @addr, from its file if it has one. */
int unwind_query_read_code(struct unwind_query *query, void *dst, unsigned long addr, u32 len)
{
	const struct unwind_object *object = query->object;

	if (unwind_object_is_in_task(object))
		return unwind_is_over_budget(query->io) ? -E2BIG :
		       unwind_task_read(query->io, dst, addr, len);

	return unwind_query_open_handle(query) ?:
	       unwind_read(unwind_source_file(&query->handle->source), dst,
			   addr - object->backing.origin, len);
}

static int read_code_from_task(struct unwind_query *query)
{
	const struct unwind_object *object = query->object;
	struct unwind_io *io = query->io;
	unsigned long offset = query->ip - object->start, before, after;
	int err;

	memset(query->code, 0, sizeof(query->code));
	if (offset > object->size || io->unreadable_code == (query->ip & PAGE_MASK))
		return -EFAULT;

	before = umin(offset, UNWIND_USER_CODE_REACH);
	after = umin(object->size - offset, UNWIND_USER_CODE_REACH);

	err = unwind_task_read(io, query->code + UNWIND_USER_CODE_REACH - before,
			       query->ip - before, before + after);
	if (!err)
		return 0;

	/* Execute-only code would otherwise cost several faults for each frame. */
	if (!io->waiter && offset_in_page(query->ip - before) + before + after <= PAGE_SIZE)
		io->unreadable_code = query->ip & PAGE_MASK;
	memset(query->code, 0, sizeof(query->code));
	return err;
}

/* Return: a copy of the code at the frame's address, for a hook. It is zero if unreadable. */
const u8 *unwind_query_code(struct unwind_query *query)
{
	if (!query->has_code && unwind_object_is_in_task(query->object)) {
		query->code_err = read_code_from_task(query);
	} else if (!query->has_code &&
		   unwind_query_read_code(query, query->code, query->ip - UNWIND_USER_CODE_REACH,
					  sizeof(query->code))) {
		/* Without the file's copy the task's own will do, but not for the cache. */
		query->is_provisional = true;
		query->code_err = read_code_from_task(query);
	}

	query->has_code = true;
	return query->code + UNWIND_USER_CODE_REACH;
}

/* Every query that has been used needs this. */
void unwind_query_end(struct unwind_query *query)
{
	if (query->handle)
		unwind_handle_close(query->handle);
	query->io->misses += query->is_miss;
}
