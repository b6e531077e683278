// SPDX-License-Identifier: GPL-2.0
/*
 * The whole policy on sleeping. The walk itself never waits: a step that lacks something
 * makes do, and says what it was. A deferred trace then gets that here, and repeats the step.
 */
#include <linux/freezer.h>
#include <linux/peek.h>
#include <linux/sched/rt.h>
#include <linux/sched/signal.h>
#include <linux/shmem_fs.h>

#include <linux/vma_snapshot.h>
#include "shared.h"
#include "wait.h"

/* An exiting task gets no more signals, and others may be waiting for it to go. */
static bool must_hurry(void)
{
	return (current->flags & (PF_EXITING | PF_POSTCOREDUMP)) ||
	       (READ_ONCE(current->signal->flags) & SIGNAL_GROUP_EXIT) ||
	       fatal_signal_pending(current) || freezing(current) ||
	       (READ_ONCE(current->jobctl) & JOBCTL_TRAP_FREEZE);
}

/*
 * A new signal ends the wait, and with it the freezer does. One that is pending already
 * cannot, or no trace of a crash would be whole: its event is what raised the signal.
 * A task that traces another has asked for the wait, and wants no short trace for a signal.
 */
static unsigned int sleep_state(const struct unwind_walk *walk)
{
	return walk->remote || signal_pending(current) ? TASK_KILLABLE : TASK_INTERRUPTIBLE;
}

static void sleep_for_lack(struct unwind_walk *walk)
{
	struct unwind_waiter *waiter = walk->waiter;
	unsigned long start = jiffies;
	long result;

	if (walk->lack == UNWIND_LACKS_FETCH) {
		result = unwind_fetch_wait(&walk->shared->fetches, walk->ticket, sleep_state(walk),
					   min(waiter->time_left, UNWIND_FETCH_PATIENCE + 1));
	} else {
		set_current_state(sleep_state(walk));
		result = !schedule_timeout(1);
	}

	waiter->time_left = result > 0 ? waiter->time_left - (jiffies - start) : 0;
}

/* Have the page of a stack in shared memory read from swap. */
static void fetch_shared_page(struct unwind_walk *walk, unsigned long addr)
{
	struct unwind_job job = { .kind = UNWIND_JOB_PAGES };
	struct vma_snapshot mapping;

	if (vma_snapshot_take(walk->mm, addr, &mapping) || !mapping.contents ||
	    mapping.is_moving || !shmem_mapping(mapping.contents))
		return;

	job.object.contents = mapping.contents;
	job.object.file = mapping.file;
	job.object.file_addr = addr;
	job.pages.wanted = (addr - mapping.start + mapping.offset) >> PAGE_SHIFT;
	job.pages.first = job.pages.wanted;
	job.pages.last = job.pages.wanted;
	unwind_fetch_start(walk, &job, true);
}

/*
 * Get hold of a page that the task has, but could access only through a fault: it is in
 * swap, is being moved, or is marked to catch the next access. It stays as it is for the
 * task. If that takes a wait, leave what to wait for in &unwind_walk.lack.
 */
static void borrow_task_page(struct unwind_walk *walk, bool may_sleep)
{
	struct unwind_job job = { .kind = UNWIND_JOB_SWAP };
	unsigned long addr = walk->lacking_addr;
	struct page *page = peek_user_page(walk->mm, addr, &job.swap);

	walk->lack = UNWIND_LACKS_NOTHING;

	if (may_sleep && page == ERR_PTR(-EBUSY)) {
		walk->lack = UNWIND_LACKS_TIME;
	} else if (may_sleep && page == ERR_PTR(-ENOENT)) {
		guard(rcu)();

		if (job.swap.val)
			unwind_fetch_start(walk, &job, true);
		else
			fetch_shared_page(walk, addr);
	}

	if (!walk->lack) {
		unwind_borrow_page(&walk->waiter->borrowed, addr, IS_ERR(page) ? NULL : page);
		walk->expects_faults |= !IS_ERR(page);
	}
}

/**
 * unwind_wait - get what the last step of a deferred trace has lacked
 * @walk: the trace, in its RCU read-side section and with page faults disabled
 *
 * Return: whether to repeat the step. The trace has then left its RCU section for a
 * while, and has forgotten its objects.
 */
bool unwind_wait(struct unwind_walk *walk)
{
	struct unwind_waiter *waiter = walk->waiter;
	bool may_sleep = waiter->time_left > 0 && !must_hurry();

	/* A traced task must not be held up, and page table locks can sleep on PREEMPT_RT. */
	if (!walk->remote && rt_or_dl_task(current))
		return false;

	if (walk->lack == UNWIND_LACKS_TASK_PAGE ? waiter->borrowed.count == UNWIND_MAX_BORROWS :
						   !may_sleep)
		return false;

	unwind_forget_objects(walk);
	rcu_read_unlock();
	pagefault_enable();

	if (walk->lack == UNWIND_LACKS_TASK_PAGE)
		borrow_task_page(walk, may_sleep);
	if (walk->lack)
		sleep_for_lack(walk);

	pagefault_disable();
	rcu_read_lock();
	return true;
}
