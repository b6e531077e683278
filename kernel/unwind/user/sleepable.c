// SPDX-License-Identifier: GPL-2.0
/*
 * Traces of the current task from a context that can sleep, such as the deferred path's.
 */
#include <linux/sched.h>
#include <linux/sched/task_stack.h>
#include <linux/unwind_user.h>

#include "io/wait.h"
#include "walk/walk.h"

#define CREATE_TRACE_POINTS
#include <trace/events/unwind.h>

/**
 * unwind_user_supported - can unwind_user() trace the current task?
 *
 * Context: Any, including NMI and the function tracer.
 * Return: false for a kind of task that the architecture has no hooks for.
 */
bool notrace unwind_user_supported(void)
{
	return arch_unwind_user_abi(task_pt_regs(current));
}

/* Out of line, or the walk and its waiter would make one frame too large for CONFIG_FRAME_WARN. */
static noinline_for_stack void walk_current(struct unwind_waiter *waiter,
					    const struct unwind_abi *abi,
					    struct unwind_stacktrace *trace,
					    unsigned int max_entries)
{
	struct unwind_walk walk __uninitialized;
	enum unwind_user_outcome outcome;

	unwind_io_init(&walk.io, abi, waiter, NULL, UNWIND_DEFERRED_BUDGET);
	unwind_objects_forget(&walk.objects);
	outcome = unwind_walk(&walk, task_pt_regs(current), trace, max_entries);
	trace_unwind_user_end(trace, &walk.stats, outcome, false);
}

/**
 * unwind_user - take a stack trace of the current task's user stack
 * @trace: receives the task's address, and then those of its callers
 * @max_entries: the room in @trace
 *
 * The trace may be short; the unwind_user_end event tells why it ended. Some tracer must
 * have called unwind_user_prepare(), as unwind_deferred_init() does.
 *
 * Context: Process context. May sleep for a bounded time, unless the task is a real-time one.
 * Return: 0, or -EINVAL if there is no room at all.
 */
int unwind_user(struct unwind_stacktrace *trace, unsigned int max_entries)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct unwind_waiter waiter __uninitialized;
	const struct unwind_abi *abi;

	trace->nr = 0;

	if (!max_entries)
		return -EINVAL;

	if ((current->flags & PF_KTHREAD) || !current->mm || !user_mode(regs))
		return 0;

	might_sleep();

	abi = arch_unwind_user_abi(regs);
	if (!abi)
		return 0;

	unwind_waiter_init(&waiter);
	walk_current(&waiter, abi, trace, max_entries);
	unwind_return_pages(&waiter.borrowed);
	return 0;
}
