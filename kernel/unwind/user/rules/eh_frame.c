// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from a file's .eh_frame. What would take a trace too long is left to a worker: an index
 * for a file that has none, and checkpoints in a long FDE.
 */
#include "checkpoints.h"
#include "index.h"
#include "method.h"

static int decode(struct unwind_handle *handle, const struct eh_frame_table *table,
		  const struct unwind_abi *abi, bool uses_cache, unsigned long addr,
		  struct unwind_row *row)
{
	struct unwind_eh_frame_scratch *scratch =
		unwind_handle_scratch(handle, struct unwind_eh_frame_scratch);

	scratch->decoder.cache = uses_cache ? &unwind_eh_frame_cache_ops : NULL;
	scratch->checkpoints = unwind_checkpoints;
	scratch->file_key = handle->tables_key;
	return eh_frame_find(table, unwind_source_image(&handle->source, &handle->tables.elf), abi,
			     addr, row, &scratch->decoder);
}

/* The job is for the last byte of a function with a long FDE, or for 0 if only for the index. */
static int work_on_eh_frame(struct unwind_handle *handle, const struct unwind_job *job)
{
	const struct eh_frame_table *table = &handle->tables.eh_frame;
	struct unwind_index *index = NULL;
	struct unwind_row row;
	int err = 0;

	if (handle->tables.lacks_index) {
		index = unwind_index_get(unwind_indexes, job->key, &handle->source, &handle->tables,
					 job->abi);
		if (IS_ERR(index))
			return PTR_ERR(index);
		table = &index->table;
	}

	if (job->range.wanted)
		err = decode(handle, table, job->abi, true, job->range.wanted, &row);
	if (index)
		unwind_index_put(index);

	/* One bad function is no reason to leave the whole file alone. */
	return err == -EFAULT ? err : 0;
}

static int run_job(const struct unwind_job *job)
{
	return unwind_handle_run_job(job, work_on_eh_frame);
}

static const struct unwind_job_type index_job = {
	.run = run_job, .computes = true,
};

static const struct unwind_job_type checkpoints_job = {
	.run = run_job, .computes = true, .is_optional = true,
};

static void request_job(const struct unwind_query *query, const struct unwind_job_type *type,
			unsigned long addr, bool is_needed)
{
	struct unwind_job *job = unwind_request_job(query->io, is_needed);

	if (job) {
		*job = (struct unwind_job) {
			.type	= type,
			.file	= query->object->backing.file,
			.range	= UNWIND_JOB_FOR(addr),
			.abi	= query->io->abi,
			.key	= query->handle->tables_key,
		};
	}
}

static int find_eh_frame_row(struct unwind_query *query, unsigned long addr, struct unwind_row *row)
{
	struct unwind_handle *handle = query->handle;
	const struct eh_frame_table *table = &handle->tables.eh_frame;
	const struct eh_frame_scratch *decoder =
		&unwind_handle_scratch(handle, struct unwind_eh_frame_scratch)->decoder;
	int err;

	/* A worker cannot read a task's memory, and what it makes is shared. */
	bool has_worker = handle->tables_key && query->object->kind == UNWIND_OBJECT_FILE;

	if (handle->tables.lacks_index) {
		const struct unwind_index *index;

		if (!has_worker)
			return -ENOENT;

		index = unwind_index_find(unwind_indexes, handle->tables_key);
		if (!index) {
			request_job(query, &index_job, 0, true);
			return -EAGAIN;
		}
		table = &index->table;
	}

	err = decode(handle, table, query->abi, has_worker && !unwind_query_has_other_aux(query),
		     addr, row);
	if (decoder->wants_checkpoints)
		request_job(query, &checkpoints_job, decoder->func.start + decoder->func.size - 1,
			    err == -E2BIG);
	return err;
}

static int init_eh_frame(void)
{
	return set_cache_alloc(&unwind_checkpoints) ?: unwind_indexes_init();
}

const struct unwind_method unwind_eh_frame_method = {
	.id		= UNWIND_USER_EH_FRAME,
	.name		= "eh_frame",
	.init		= init_eh_frame,
	.find_row	= find_eh_frame_row,
};
