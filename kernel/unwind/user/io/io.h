/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What all layers know of a trace: whose memory it reads, what it may spend, and what it has
 * found missing. Nothing below walk/ gets any other context.
 */
#ifndef _KERNEL_UNWIND_USER_IO_H
#define _KERNEL_UNWIND_USER_IO_H

#include <linux/sched.h>
#include <linux/vma_snapshot.h>

#include "budget.h"
#include "job.h"

struct unwind_fetch;
struct unwind_held_page;
struct unwind_waiter;
struct uprobe_task;

/**
 * struct unwind_remote - a task that is traced by another one
 * @task: the task, with a reference
 * @mm: its address space, with a reference
 * @utask: a copy of its uprobe state, or NULL. The task could wake and free the original.
 * @uretprobe_trampoline: what uprobe_get_trampoline_vaddr() would tell the task
 */
struct unwind_remote {
	struct task_struct		*task;
	struct mm_struct		*mm;
	const struct uprobe_task	*utask;
	unsigned long			uretprobe_trampoline;
};

/**
 * enum unwind_retry - why a step may do better if it is repeated
 * @UNWIND_RETRY_NONE: it would not
 * @UNWIND_RETRY_BUSY: something was locked or being changed
 * @UNWIND_RETRY_FETCH: a worker is fetching what it needs
 * @UNWIND_RETRY_TASK_PAGE: a page of the task's memory was not accessible
 */
enum unwind_retry {
	UNWIND_RETRY_NONE,
	UNWIND_RETRY_BUSY,
	UNWIND_RETRY_FETCH,
	UNWIND_RETRY_TASK_PAGE,
};

/* Names one use of a &struct unwind_fetch, or with NULL, whichever ends next. */
struct unwind_ticket {
	struct unwind_fetch	*fetch;
	unsigned int		state;
};

/**
 * struct unwind_io - a trace's access to memory and files
 * @mm: the process
 * @abi: the task's calling convention
 * @remote: the traced task, or NULL if that is the current one
 * @waiter: the state of a trace that may sleep, or NULL
 * @held: %UNWIND_HELD_PAGES holders for unwind_held_word(), or NULL
 * @work_left: the budget, which can go below zero; see budget.h
 * @misses: how many addresses had to be looked up in tables
 * @retry: an &enum unwind_retry, for the current step
 * @expects_faults: the task's memory has pages that can be read only through the page tables or
 *		    by borrowing them, as all of another task's are
 * @may_read_code: the trace began with a whole budget. One that starts a search of code with
 *		   less may not finish it, and its task would then never save up for it.
 * @skipped_code: some code was not read, to save budget
 * @needs_job: the current step has failed for want of @job
 * @readable_start: the last VMA that was seen to be readable
 * @readable_size: its size, or 0
 * @unreadable_code: the last page of code that a trace which cannot wait has failed to read, or 0
 * @retry_addr: the address, for %UNWIND_RETRY_TASK_PAGE
 * @retry_ticket: the fetch, for %UNWIND_RETRY_FETCH
 * @job: what the current step has for a worker to do, unless its type is NULL
 * @data_mapping: working memory of task_memory.c, to keep it off the stack
 */
struct unwind_io {
	struct mm_struct		*mm;
	const struct unwind_abi		*abi;
	const struct unwind_remote	*remote;
	struct unwind_waiter		*waiter;
	struct unwind_held_page		*held;
	long				work_left;
	unsigned int			misses;
	u8				retry;
	bool				expects_faults;
	bool				may_read_code;
	bool				skipped_code;
	bool				needs_job;
	unsigned long			readable_start;
	unsigned long			readable_size;
	unsigned long			unreadable_code;
	unsigned long			retry_addr;
	struct unwind_ticket		retry_ticket;
	struct unwind_job		job;
	struct vma_snapshot		data_mapping;
};

static __always_inline void unwind_io_init(struct unwind_io *io, const struct unwind_abi *abi,
					   struct unwind_waiter *waiter,
					   const struct unwind_remote *remote, long budget)
{
	io->mm = remote ? remote->mm : current->mm;
	io->abi = abi;
	io->remote = remote;
	io->waiter = waiter;
	io->held = NULL;
	io->work_left = budget;
	io->misses = 0;
	io->retry = UNWIND_RETRY_NONE;
	io->expects_faults = remote;
	io->may_read_code = budget >= UNWIND_IMMEDIATE_BUDGET;
	io->skipped_code = false;
	io->needs_job = false;
	io->readable_start = 0;
	io->readable_size = 0;
	io->unreadable_code = 0;
	io->job.type = NULL;
}

static inline struct task_struct *unwind_io_task(const struct unwind_io *io)
{
	return io->remote ? io->remote->task : current;
}

static inline void unwind_charge(struct unwind_io *io, long work)
{
	io->work_left -= work;
}

static inline bool unwind_is_over_budget(const struct unwind_io *io)
{
	return io->work_left < 0;
}

static inline bool unwind_can_afford_code(const struct unwind_io *io)
{
	return io->may_read_code && io->work_left > UNWIND_TABLES_RESERVE + UNWIND_WORK_PER_HANDLE;
}

/* Return: whether this is the step's first reason, whose details the caller then fills in. */
static inline bool unwind_note_retry(struct unwind_io *io, enum unwind_retry retry)
{
	if (io->retry)
		return false;

	io->retry = retry;
	return true;
}

/*
 * Ask for a job, which starts when the step is over and less of the kernel stack is in use. A step
 * gets one: the first that it needs, or else the last that would only help later traces.
 *
 * Return: the job to fill in, or NULL.
 */
static inline struct unwind_job *unwind_request_job(struct unwind_io *io, bool is_needed)
{
	if (io->needs_job)
		return NULL;

	io->needs_job = is_needed;
	return &io->job;
}

/* Return: as vma_snapshot_take(). */
static inline int unwind_find_mapping(struct unwind_io *io, unsigned long addr,
				      struct vma_snapshot *mapping)
{
	/* The tree of VMAs deepens with their number. */
	unwind_charge(io, UNWIND_WORK_PER_MAPPING +
			  UNWIND_WORK_PER_VMA_DOUBLING * __fls(READ_ONCE(io->mm->map_count) | 1));
	return vma_snapshot_take(io->mm, addr, mapping);
}

#endif /* _KERNEL_UNWIND_USER_IO_H */
