// SPDX-License-Identifier: GPL-2.0
/*
 * Look an address up in the tables or the code of its object, from any context. What is not in
 * memory makes the lookup fail with -EAGAIN, and is noted as a job for a worker.
 */
#include <linux/percpu.h>

#include "lookup.h"

void unwind_lookups_init(struct unwind_lookups __percpu *lookups)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		for (int i = 0; i < UNWIND_NESTED_LOOKUPS; i++)
			unwind_source_init(&per_cpu_ptr(lookups, cpu)->nested[i].source);
	}
}

/**
 * unwind_lookup_begin - start to read an object
 * @walk: the trace
 * @object: the object
 *
 * The task cannot be preempted from here to unwind_lookup_end().
 *
 * Return: the lookup, or an error pointer: -E2BIG if the trace has spent its budget, or
 * -EAGAIN if this CPU has no working memory left.
 */
struct unwind_lookup *unwind_lookup_begin(struct unwind_walk *walk,
					  const struct unwind_object *object)
{
	struct unwind_lookups __percpu *lookups = walk->shared->lookups;
	struct unwind_lookup *lookup;
	unsigned int in_use;

	walk->work_left -= UNWIND_WORK_PER_LOOKUP;
	if (walk->work_left < 0)
		return ERR_PTR(-E2BIG);

	preempt_disable();
	in_use = this_cpu_inc_return(lookups->in_use);
	if (in_use > UNWIND_NESTED_LOOKUPS) {
		this_cpu_dec(lookups->in_use);
		preempt_enable();
		return ERR_PTR(-EAGAIN);
	}
	/* An interrupt takes the next one from here on. */
	barrier();

	lookup = &this_cpu_ptr(lookups)->nested[in_use - 1];
	lookup->abi = walk->state.abi;
	lookup->budget = min(walk->work_left, UNWIND_LOOKUP_BUDGET);
	lookup->job = UNWIND_JOB_NONE;
	unwind_source_open(&lookup->source, walk, object, lookup->budget);
	return lookup;
}

/* The walk starts the job when the step is over, and less of the kernel stack is in use. */
static void note_job(struct unwind_lookup *lookup)
{
	const struct unwind_source *source = &lookup->source;
	struct unwind_walk *walk = source->walk;
	struct unwind_job *job = &walk->job;

	/* A trace does not wait for checkpoints that only later ones need. */
	if (job->kind && walk->lacks_job)
		return;
	walk->lacks_job = source->has_absent || lookup->must_wait;

	job->object = *source->object;
	job->abi = walk->state.abi;
	if (source->has_absent) {
		job->kind = UNWIND_JOB_PAGES;
		job->pages = source->absent;
	} else {
		job->kind = lookup->job;
		job->pc = lookup->job_pc;
	}
}

void unwind_lookup_end(struct unwind_lookup *lookup)
{
	struct unwind_walk *walk = lookup->source.walk;

	unwind_source_close(&lookup->source);
	walk->work_left -= lookup->budget - lookup->source.mem.work_left;

	if (unlikely(lookup->source.has_absent || lookup->job))
		note_job(lookup);

	/* The working memory is not touched once an interrupt can take it. */
	barrier();
	this_cpu_dec(walk->shared->lookups->in_use);
	preempt_enable();
}

/* Fill in &unwind_lookup.tables. Return: 0, -ENOENT if there are none, or why not. */
int unwind_lookup_tables(struct unwind_lookup *lookup)
{
	struct unwind_source *source = &lookup->source;
	struct unwind_tables_cache *cache = &source->walk->shared->tables;
	const struct unwind_abi *abi = source->walk->state.abi;
	u64 key = unwind_file_key(source->object->id, abi);
	bool is_shared = source->object->id != UNWIND_ID_UNSHARED;
	int err;

	if (is_shared && lookup->tables_key == key)
		return lookup->tables.err;

	lookup->tables_key = 0;
	if (!is_shared || !unwind_tables_load(cache, key, &lookup->tables)) {
		err = unwind_tables_open(&lookup->tables, source, abi);
		if (err)
			return err;
		if (is_shared)
			unwind_tables_store(cache, key, &lookup->tables);
	}

	if (is_shared)
		lookup->tables_key = key;
	return lookup->tables.err;
}

/* Return: whether @pc is in the file's text, at the linker's address that is now in @addr. */
bool unwind_link_address(const struct unwind_lookup *lookup, unsigned long pc, unsigned long *addr)
{
	const struct unwind_object *object = lookup->source.object;
	const struct unwind_elf *elf = &lookup->tables.elf;
	const struct unwind_elf_segment *segment = elf->segments;

	/* LLD and mold give each segment of a file its own distance from offset to address. */
	if (object->kind != UNWIND_OBJECT_IN_TASK)
		segment = unwind_elf_text_at(elf, pc - object->origin);
	if (!segment)
		return false;

	*addr = pc - object->origin - segment->offset + segment->addr;
	return true;
}

static bool follows_other_register(const struct unwind_lookup *lookup)
{
	return lookup->abi != lookup->source.walk->state.abi;
}

static int find_in_eh_frame(struct unwind_lookup *lookup, unsigned long addr,
			    struct unwind_row *row)
{
	const struct eh_frame_table *table = &lookup->tables.eh_frame;
	struct eh_frame_scratch *decoder = &lookup->eh_frame.decoder;
	struct unwind_walk *walk = lookup->source.walk;
	int err;

	/* A worker cannot read a task's memory, and what it makes is shared. */
	bool has_worker = lookup->tables_key && lookup->source.object->kind == UNWIND_OBJECT_FILE;

	if (lookup->tables.lacks_index) {
		const struct unwind_index *index;

		if (!has_worker)
			return -ENOENT;

		index = unwind_index_find(&walk->shared->indexes, lookup->tables_key);
		if (!index) {
			lookup->job = UNWIND_JOB_INDEX;
			lookup->job_pc = 0;
			lookup->must_wait = true;
			return -EAGAIN;
		}
		table = &index->table;
	}

	decoder->checkpoints = has_worker && !follows_other_register(lookup) ?
			       &unwind_checkpoint_ops : NULL;
	lookup->eh_frame.checkpoints = &walk->shared->checkpoints;
	lookup->eh_frame.file_key = lookup->tables_key;

	err = eh_frame_find(table, &lookup->source.mem, lookup->abi, addr, row, decoder);

	if (decoder->wants_checkpoints) {
		lookup->job = UNWIND_JOB_CHECKPOINTS;
		lookup->job_pc = decoder->func.start + decoder->func.size - 1;
		lookup->must_wait = err == -E2BIG;
	}
	return err;
}

static bool is_no_info(int err)
{
	return err == -ENOENT || err == -EOPNOTSUPP;
}

/* Return: as unwind_lookup_row(), or -ETIME if that would take more than @budget. */
static __always_inline int find_in_sframe(struct unwind_lookup *lookup, unsigned long addr,
					  struct unwind_row *row, long budget)
{
	const struct unwind_tables *tables = &lookup->tables;
	struct unwind_memory *mem = &lookup->source.mem;
	long held_back = max(mem->work_left - budget, 0);
	int err;

	if (!IS_ENABLED(CONFIG_UNWIND_USER_SFRAME) || follows_other_register(lookup) ||
	    !(lookup->source.walk->methods & BIT(UNWIND_USER_SFRAME)))
		return -ENOENT;
	if (tables->sframe_err)
		return tables->sframe_err;

	mem->work_left -= held_back;
	err = sframe_find(&tables->sframe, mem, lookup->abi, addr, row);
	if (err && held_back && mem->work_left < 0)
		err = -ETIME;
	mem->work_left += held_back;

	row->rule.method = UNWIND_USER_SFRAME;
	return err;
}

/*
 * SFrame's rows can only be read from the first of their function on. So far into a huge
 * function, .eh_frame is the quicker way, thanks to its checkpoints.
 */
static int find_in_tables(struct unwind_lookup *lookup, unsigned long addr, struct unwind_row *row)
{
	int sframe_err, err = -ENOENT;

	unwind_source_image(&lookup->source, &lookup->tables.elf);

	sframe_err = find_in_sframe(lookup, addr, row, UNWIND_SFRAME_FIRST_BUDGET);
	if (!is_no_info(sframe_err) && sframe_err != -ETIME)
		return sframe_err;

	if (IS_ENABLED(CONFIG_UNWIND_USER_EH_FRAME) &&
	    (lookup->source.walk->methods & BIT(UNWIND_USER_EH_FRAME))) {
		err = find_in_eh_frame(lookup, addr, row);
		row->rule.method = UNWIND_USER_EH_FRAME;
	}

	if (is_no_info(err) && sframe_err == -ETIME)
		err = find_in_sframe(lookup, addr, row, UNWIND_LOOKUP_BUDGET);
	return is_no_info(err) ? -ENOENT : err;
}

/**
 * unwind_lookup_row - decode what the tables say about an address
 * @lookup: the lookup
 * @pc: the address, in the task
 *
 * The result is &unwind_lookup.row, with the task's addresses.
 *
 * Return: 0, -ENOENT if no table has a rule there, -EAGAIN if something is not in memory,
 * -EINVAL for a malformed table, -E2BIG past a limit, or -EFAULT if reading has failed.
 */
int unwind_lookup_row(struct unwind_lookup *lookup, unsigned long pc)
{
	struct unwind_row *row = &lookup->row;
	unsigned long addr;
	int err;

	lookup->source.walk->stats.misses++;

	err = unwind_lookup_tables(lookup);
	if (err)
		return err;
	if (!unwind_link_address(lookup, pc, &addr))
		return -ENOENT;

	err = find_in_tables(lookup, addr, row);
	if (err)
		return err;

	row->func_start += pc - addr;
	row->start += pc - addr;
	row->end += pc - addr;
	return 0;
}
