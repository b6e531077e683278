// SPDX-License-Identifier: GPL-2.0
/*
 * What workers do for traces: all that waits for a device, allocates or takes long.
 */
#include <linux/cred.h>
#include <linux/slab.h>

#include "lookup.h"

/* Enough to index the most functions that an index takes, or to search 60 MiB for them. */
#define JOB_BUDGET	1000000000

static int store_checkpoints(struct unwind_lookup *lookup, const struct unwind_job *job,
			     const struct eh_frame_table *table)
{
	struct unwind_memory *image = unwind_source_image(&lookup->source, &lookup->tables.elf);
	int err;

	lookup->eh_frame.decoder.checkpoints = &unwind_checkpoint_ops;
	lookup->eh_frame.checkpoints = &unwind_get_shared()->checkpoints;
	lookup->eh_frame.file_key = lookup->tables_key;

	/* One bad function is no reason to leave the whole file alone. */
	err = eh_frame_find(table, image, job->abi, job->pc, &lookup->row,
			    &lookup->eh_frame.decoder);
	return err == -EFAULT ? err : 0;
}

static int work_on_eh_frame(struct unwind_lookup *lookup, const struct unwind_job *job)
{
	struct unwind_index *index;
	int err;

	err = unwind_tables_open(&lookup->tables, &lookup->source, job->abi) ?: lookup->tables.err;
	if (err)
		return err;

	if (!lookup->tables.lacks_index)
		return store_checkpoints(lookup, job, &lookup->tables.eh_frame);

	index = unwind_index_get(&unwind_get_shared()->indexes, lookup->tables_key,
				 &lookup->source, &lookup->tables, job->abi);
	if (IS_ERR(index))
		return PTR_ERR(index);

	if (job->kind == UNWIND_JOB_CHECKPOINTS)
		err = store_checkpoints(lookup, job, &index->table);
	unwind_index_put(index);
	return err;
}

/*
 * The results go under the ID that the file had when the trace saw it. If the file has
 * changed since, they may be wrong, but nobody asks for that ID any more.
 */
static int run_eh_frame_job(const struct unwind_job *job)
{
	struct unwind_lookup *lookup;
	int err;

	lookup = kzalloc_obj(*lookup, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
	if (!lookup)
		return -ENOMEM;

	lookup->tables_key = unwind_file_key(job->object.id, job->abi);
	unwind_source_init(&lookup->source);
	unwind_source_open(&lookup->source, NULL, &job->object, JOB_BUDGET);

	err = work_on_eh_frame(lookup, job);

	unwind_source_close(&lookup->source);
	filemap_peek_destroy(&lookup->source.peek);
	kfree(lookup);
	return err;
}

/**
 * unwind_job_run - do a job
 * @job: the job. The caller holds its file.
 *
 * Context: A worker. May sleep for as long as a file system takes.
 * Return: 0, or an error after which the file is best left alone for a while.
 */
int unwind_job_run(const struct unwind_job *job)
{
	struct file *file = job->object.file;
	int err = 0;

	if (job->kind == UNWIND_JOB_SWAP)
		return swap_fetch(job->swap);

	/* FUSE refuses a user who does not exist in the namespace of its mount. */
	scoped_with_creds(file->f_cred) {
		if (job->kind == UNWIND_JOB_PAGES)
			err = filemap_fetch(file, job->pages.wanted, job->pages.first,
					    job->pages.last);
		else if (IS_ENABLED(CONFIG_UNWIND_USER_EH_FRAME))
			err = run_eh_frame_job(job);
	}
	return err;
}
