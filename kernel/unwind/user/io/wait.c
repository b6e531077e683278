// SPDX-License-Identifier: GPL-2.0
/*
 * The whole policy on sleeping. A step never waits: it falls back to what it can do without, and
 * notes what was missing. A deferred trace then waits for that here, and retries the step.
 */
#include <linux/freezer.h>
#include <linux/peek.h>
#include <linux/sched/rt.h>
#include <linux/sched/signal.h>
#include <linux/shmem_fs.h>

#include "fetch.h"
#include "wait.h"

/* An exiting task gets no more signals, and others may be waiting for it to go. */
static bool must_hurry(const struct unwind_waiter *waiter)
{
	return (current->flags & (PF_EXITING | PF_POSTCOREDUMP)) ||
	       (!waiter->is_explicit && (READ_ONCE(current->signal->flags) & SIGNAL_GROUP_EXIT)) ||
	       fatal_signal_pending(current) || freezing(current) ||
	       (READ_ONCE(current->jobctl) & JOBCTL_TRAP_FREEZE);
}

/*
 * A new signal ends the wait, and with it the freezer does. One that is pending already
 * cannot, or no trace of a crash would be whole: its event is what raised the signal.
 */
static unsigned int sleep_state(const struct unwind_io *io)
{
	if (io->waiter->is_explicit || signal_pending(current))
		return TASK_KILLABLE;
	return TASK_INTERRUPTIBLE;
}

static void sleep_before_retry(struct unwind_io *io)
{
	struct unwind_waiter *waiter = io->waiter;
	unsigned long start = jiffies;
	long result;

	if (io->retry == UNWIND_RETRY_FETCH) {
		result = unwind_fetch_wait(io->retry_ticket, sleep_state(io),
					   min(waiter->time_left, UNWIND_FETCH_TIMEOUT + 1));
	} else {
		set_current_state(sleep_state(io));
		result = !schedule_timeout(1);
	}

	waiter->time_left = result > 0 ? waiter->time_left - (jiffies - start) : 0;
}

/* Have the page of a stack in shared memory read from swap. */
static void fetch_shared_page(struct unwind_io *io, unsigned long addr)
{
	struct unwind_job job = { .type = &unwind_read_pages_job };
	struct vma_snapshot mapping;

	if (unwind_find_mapping(io, addr, &mapping) || !mapping.contents ||
	    mapping.is_moving || !shmem_mapping(mapping.contents))
		return;

	job.file = (struct unwind_file) { mapping.contents, mapping.file, mapping.seq };
	job.range = UNWIND_JOB_FOR((addr - mapping.start + mapping.offset) >> PAGE_SHIFT);
	unwind_fetch_start(io, &job, true);
}

/*
 * Get hold of a page that the task has, but could access only through a fault: it is in
 * swap, is being moved, or is marked to catch the next access. It stays as it is for the
 * task. If that takes a wait, leave what to wait for in &unwind_io.retry.
 */
static void borrow_task_page(struct unwind_io *io, bool may_sleep)
{
	unsigned long addr = io->retry_addr;
	swp_entry_t swap = {};
	struct page *page = peek_user_page(io->mm, addr, &swap);
	const struct unwind_job swap_job = {
		.type = &unwind_read_swap_job, .range = UNWIND_JOB_FOR(swap.val),
	};

	io->retry = UNWIND_RETRY_NONE;

	if (may_sleep && page == ERR_PTR(-EBUSY)) {
		io->retry = UNWIND_RETRY_BUSY;
	} else if (may_sleep && page == ERR_PTR(-ENOENT)) {
		guard(rcu)();

		if (swap.val)
			unwind_fetch_start(io, &swap_job, true);
		else
			fetch_shared_page(io, addr);
	}

	if (!io->retry) {
		unwind_borrow_page(&io->waiter->borrowed, addr, IS_ERR(page) ? NULL : page);
		io->expects_faults |= !IS_ERR(page);
	}
}

/**
 * unwind_wait - get what the last step of a deferred trace was missing
 * @io: the trace, in its RCU read-side section and with page faults disabled
 *
 * Return: whether to retry the step. The trace has then left its RCU section for a while, so what
 * it knew of mappings and files is stale.
 */
bool unwind_wait(struct unwind_io *io)
{
	struct unwind_waiter *waiter = io->waiter;
	bool may_sleep = waiter->time_left > 0 && !must_hurry(waiter);

	/* A traced task must not be held up, and page table locks can sleep on PREEMPT_RT. */
	if (!waiter->is_explicit && rt_or_dl_task(current))
		return false;

	if (io->retry == UNWIND_RETRY_TASK_PAGE ? waiter->borrowed.count == UNWIND_MAX_BORROWS :
						  !may_sleep)
		return false;

	io->readable_size = 0;
	rcu_read_unlock();
	pagefault_enable();

	if (io->retry == UNWIND_RETRY_TASK_PAGE)
		borrow_task_page(io, may_sleep);
	if (io->retry)
		sleep_before_retry(io);

	pagefault_disable();
	rcu_read_lock();
	return true;
}

/*
 * Without CONFIG_PREEMPT_RCU, a trace's RCU section keeps other tasks off the CPU. One that may
 * sleep has the budget to run for milliseconds, so it leaves the section between steps.
 *
 * Return: whether it has done so, with the same effect as unwind_wait().
 */
bool unwind_yield(struct unwind_io *io)
{
	if (!io->waiter || !need_resched())
		return false;

	io->readable_size = 0;
	rcu_read_unlock();
	rcu_read_lock();
	return true;
}
