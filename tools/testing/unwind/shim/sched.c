// SPDX-License-Identifier: GPL-2.0
/*
 * The task, its sleeps, and the workers that run meanwhile.
 */
#include "walker.h"

struct task_struct the_task;
struct held held;
unsigned long jiffies;

static LIST_HEAD(queued_work);

void queue_work(void *queue, struct work_struct *work)
{
	list_add_tail(&work->entry, &queued_work);
}

void run_workers(void)
{
	might_sleep();

	while (!list_empty(&queued_work)) {
		struct work_struct *work = list_first_entry(&queued_work, typeof(*work), entry);

		list_del(&work->entry);
		work->func(work);
		might_sleep();
	}
}

long schedule_timeout(long timeout)
{
	might_sleep();
	jiffies += timeout;
	return 0;
}

/* Return: how much of @timeout is left, or less than zero after a signal. */
long wait_for_workers(long timeout)
{
	switch (mishap() % 4) {
	case 1:
		might_sleep();
		return -EINTR;
	case 2:
		return schedule_timeout(timeout);
	case 3:
		schedule_timeout(timeout - 1);
		timeout = 1;
	}

	run_workers();
	return timeout;
}
