/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_WAIT_H
#define _KERNEL_UNWIND_USER_WAIT_H

#include <linux/jiffies.h>

#include "task_memory.h"

/* How long a deferred trace may sleep in all, and how often it may retry one step. */
#define UNWIND_MAX_WAIT			HZ
#define UNWIND_MAX_RETRIES		64

/* How many pages of the task it may borrow. */
#define UNWIND_MAX_BORROWS		512

/**
 * struct unwind_waiter - the state of a trace that may wait
 * @time_left: how many more jiffies it may sleep
 * @is_explicit: the current task has asked for this trace, and is not merely being traced. So it
 *		 waits even if it is a real-time task or has crashed, and through new signals.
 * @borrowed: the pages of the task that it has waited for
 */
struct unwind_waiter {
	long				time_left;
	bool				is_explicit;
	struct unwind_borrowed		borrowed;
};

static inline void unwind_waiter_init(struct unwind_waiter *waiter)
{
	waiter->time_left = UNWIND_MAX_WAIT;
	waiter->is_explicit = false;
	waiter->borrowed.count = 0;
}

static inline void unwind_waiter_init_explicit(struct unwind_waiter *waiter, long time_left)
{
	unwind_waiter_init(waiter);
	waiter->time_left = time_left;
	waiter->is_explicit = true;
}

bool unwind_wait(struct unwind_io *io);
bool unwind_yield(struct unwind_io *io);

#endif /* _KERNEL_UNWIND_USER_WAIT_H */
