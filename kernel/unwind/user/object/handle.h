/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_HANDLE_H
#define _KERNEL_UNWIND_USER_HANDLE_H

#include "object.h"
#include "tables.h"

/* The most working memory that a decoder needs. */
#define UNWIND_SCRATCH_SIZE	6976

/**
 * struct unwind_handle - an open object, with working memory that is too large for an NMI's stack
 * @source: the object's bytes
 * @object: the object, or NULL in a worker
 * @budget: what the budget of @source was at the start
 * @tables_key: whose @tables are, if they may serve the next use too, or else 0
 * @tables: where the object has its tables
 * @scratch: for unwind_handle_scratch()
 */
struct unwind_handle {
	struct unwind_source		source;
	const struct unwind_object	*object;
	long				budget;
	u64				tables_key;
	struct unwind_tables		tables;
	u64				scratch[UNWIND_SCRATCH_SIZE / sizeof(u64)];
};

/* Return: uninitialised memory for a decoder's state of this type. */
#define unwind_handle_scratch(handle, type) ({			\
	static_assert(sizeof(type) <= UNWIND_SCRATCH_SIZE);	\
	(type *)(handle)->scratch;				\
})

/*
 * Fill in &unwind_handle.tables. This is on the deepest path of calls, and so inline.
 * Return: 0, -ENOENT if there is no ELF file, or why not.
 */
static __always_inline int unwind_handle_load_tables(struct unwind_handle *handle)
{
	const struct unwind_object *object = handle->object;
	const struct unwind_abi *abi = handle->source.io->abi;
	u64 key = object->id == UNWIND_ID_UNSHARED ? 0 : unwind_file_key(object->id, abi);
	int err;

	if (!unwind_object_is_elf(object))
		return -ENOENT;

	if (!key || handle->tables_key != key) {
		handle->tables_key = 0;
		err = unwind_tables_load(&handle->tables, key, &handle->source, abi);
		if (err)
			return err;
		handle->tables_key = key;
	}
	return handle->tables.err;
}

int unwind_handles_init(void);
struct unwind_handle *unwind_handle_open(struct unwind_io *io, const struct unwind_object *object);
void unwind_handle_close(struct unwind_handle *handle);
void unwind_handle_reserve(struct unwind_handle *handle, long reserve);
int unwind_handle_link_address(struct unwind_handle *handle, unsigned long pc, unsigned long *addr);

int unwind_handle_run_job(const struct unwind_job *job,
			  int (*work)(struct unwind_handle *handle, const struct unwind_job *job));

#endif /* _KERNEL_UNWIND_USER_HANDLE_H */
