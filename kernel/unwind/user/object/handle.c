// SPDX-License-Identifier: GPL-2.0
/*
 * Read an object's headers, tables or code, from any context. What is not in memory makes a read
 * fail with -EAGAIN, and is requested from a worker.
 */
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/slab.h>

#include "handle.h"

/* A task, a softirq, an interrupt and an NMI can each be reading on one CPU. */
#define NESTED_HANDLES	4

/* Enough to index the most functions that an index takes, or to search 60 MiB for them. */
#define JOB_BUDGET	1000000000

struct cpu_handles {
	unsigned int		in_use;
	struct unwind_handle	nested[NESTED_HANDLES];
};

static struct cpu_handles __percpu *handles __read_mostly;

int unwind_handles_init(void)
{
	int cpu;

	if (handles)
		return 0;

	handles = alloc_percpu_gfp(struct cpu_handles, GFP_KERNEL | __GFP_NOWARN);
	if (!handles)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		for (int i = 0; i < NESTED_HANDLES; i++)
			unwind_source_init(&per_cpu_ptr(handles, cpu)->nested[i].source);
	}
	return 0;
}

/**
 * unwind_handle_open - start to read an object
 * @io: the trace
 * @object: the object
 *
 * The task cannot be preempted from here to unwind_handle_close().
 *
 * Return: the handle, or an error pointer: -E2BIG if the trace has spent its budget, or
 * -EAGAIN if this CPU has no handle left.
 */
struct unwind_handle *unwind_handle_open(struct unwind_io *io, const struct unwind_object *object)
{
	struct unwind_handle *handle;
	unsigned int in_use;

	unwind_charge(io, UNWIND_WORK_PER_HANDLE);
	if (unwind_is_over_budget(io))
		return ERR_PTR(-E2BIG);

	preempt_disable();
	in_use = this_cpu_inc_return(handles->in_use);
	if (in_use > NESTED_HANDLES) {
		this_cpu_dec(handles->in_use);
		preempt_enable();
		return ERR_PTR(-EAGAIN);
	}
	/* An interrupt takes the next one from here on. */
	barrier();

	handle = &this_cpu_ptr(handles)->nested[in_use - 1];
	handle->object = object;
	handle->budget = min(io->work_left, UNWIND_HANDLE_BUDGET);
	unwind_source_open(&handle->source, io, &object->backing, handle->budget);
	return handle;
}

static void settle_budget(struct unwind_handle *handle)
{
	unwind_charge(handle->source.io, handle->budget - handle->source.mem.work_left);
}

void unwind_handle_close(struct unwind_handle *handle)
{
	unwind_source_close(&handle->source);
	settle_budget(handle);

	/* The handle is not touched once an interrupt can take it. */
	barrier();
	this_cpu_dec(handles->in_use);
	preempt_enable();
}

/* Make the reads from here on leave @reserve of the trace's budget. */
void unwind_handle_reserve(struct unwind_handle *handle, long reserve)
{
	struct unwind_source *source = &handle->source;

	settle_budget(handle);
	handle->budget = min(source->mem.work_left, source->io->work_left - reserve);
	source->mem.work_left = handle->budget;
}

/**
 * unwind_handle_link_address - load the object's tables, and translate an address for them
 * @handle: the handle
 * @pc: an address in the task
 * @addr: receives the one that the linker gave it
 *
 * Return: as unwind_handle_load_tables(), or -ENOENT if @pc is not in the file's text.
 */
int unwind_handle_link_address(struct unwind_handle *handle, unsigned long pc, unsigned long *addr)
{
	const unsigned long offset = pc - handle->object->backing.origin;
	const struct unwind_elf_segment *segment = handle->tables.elf.segments;
	int err = unwind_handle_load_tables(handle);

	if (err)
		return err;

	/* LLD and mold give each segment of a file its own distance from offset to address. */
	if (handle->object->kind != UNWIND_OBJECT_IN_TASK)
		segment = unwind_elf_text_at(&handle->tables.elf, offset);
	if (!segment)
		return -ENOENT;

	*addr = offset - segment->offset + segment->addr;
	return 0;
}

/**
 * unwind_handle_run_job - do a job on the tables of its file
 * @job: the job, whose key is the file's
 * @work: what to do. Its handle has the tables loaded, and waits for pages that are absent.
 *
 * Results go under the key that the file had when a trace saw it. If the file has changed since,
 * they may be wrong, but nobody asks for that key any more.
 *
 * Context: A worker. May sleep for as long as a file system takes.
 * Return: that of @work, or why the tables could not be loaded.
 */
int unwind_handle_run_job(const struct unwind_job *job,
			  int (*work)(struct unwind_handle *handle, const struct unwind_job *job))
{
	const struct unwind_backing backing = { .file = job->file };
	struct unwind_handle *handle;
	int err;

	handle = kzalloc_obj(*handle, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
	if (!handle)
		return -ENOMEM;

	handle->tables_key = job->key;
	unwind_source_init(&handle->source);
	unwind_source_open(&handle->source, NULL, &backing, JOB_BUDGET);

	err = unwind_tables_load(&handle->tables, job->key, &handle->source, job->abi) ?:
	      handle->tables.err ?: work(handle, job);

	unwind_source_close(&handle->source);
	filemap_peek_destroy(&handle->source.peek);
	kfree(handle);
	return err;
}
