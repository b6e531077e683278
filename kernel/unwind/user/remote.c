// SPDX-License-Identifier: GPL-2.0
/*
 * Traces of a task that is asleep, taken by another task.
 *
 * Nothing keeps the task asleep: it must not notice the trace. So take a copy of its registers
 * while the scheduler's locks hold it in place, walk its stack with no lock at all, and believe
 * the result only if the task has not been on a CPU since.
 */
#include <linux/hrtimer.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/unwind_user_tracer.h>
#include <linux/uprobes.h>
#include <linux/wait.h>

#include "io/wait.h"
#include "remote.h"
#include "walk/walk.h"

/* How often to look for a task that keeps running, and how long to pause in between. */
#define MAX_TRIES	20
#define PAUSE_NS	NSEC_PER_MSEC

/**
 * struct remote_trace - the working memory of one trace, over all its tries
 * @remote: the task, or zero for the current one
 * @gfp: how to allocate
 * @regs: its user registers, at the start of this try
 * @switches: how often it had left a CPU by then
 * @uprobes: room for a copy of its uprobe state, once it has been seen to have any
 * @waiter: all tries share one allowance of time
 * @walk: the walk
 */
struct remote_trace {
	struct unwind_remote	remote;
	gfp_t			gfp;
	struct pt_regs		regs;
	unsigned long		switches;
	struct uprobe_copy	*uprobes;
	struct unwind_waiter	waiter;
	struct unwind_walk	walk;
};

#ifdef CONFIG_UPROBES

/* Only the fields that uprobe.c reads are filled in. */
struct uprobe_copy {
	struct uprobe_task	utask;
	struct return_instance	returns[MAX_URETPROBE_DEPTH];
};

static int make_room_for_uprobes(struct remote_trace *rt)
{
	if (rt->uprobes || !READ_ONCE(rt->remote.task->utask))
		return 0;

	rt->uprobes = kzalloc_obj(*rt->uprobes, rt->gfp);
	return rt->uprobes ? 0 : -ENOMEM;
}

/* Return: 0, or -EBUSY if the task has hit its first uprobe just now. */
static int copy_uprobes(struct remote_trace *rt)
{
	const struct uprobe_task *utask = rt->remote.task->utask;
	struct uprobe_copy *copy = rt->uprobes;
	const struct return_instance *ri;
	struct return_instance **link;

	rt->remote.uretprobe_trampoline = uprobe_trampoline_vaddr_of(rt->remote.mm);
	rt->remote.utask = NULL;
	if (!utask)
		return 0;
	if (!copy)
		return -EBUSY;

	copy->utask.active_uprobe = utask->active_uprobe;
	copy->utask.xol_vaddr = utask->xol_vaddr;
	copy->utask.vaddr = utask->vaddr;

	link = &copy->utask.return_instances;
	ri = utask->return_instances;
	for (int i = 0; ri && i < MAX_URETPROBE_DEPTH; i++, ri = ri->next) {
		copy->returns[i].stack = ri->stack;
		copy->returns[i].orig_ret_vaddr = ri->orig_ret_vaddr;
		*link = &copy->returns[i];
		link = &copy->returns[i].next;
	}
	*link = NULL;

	rt->remote.utask = &copy->utask;
	return 0;
}

#else

static int make_room_for_uprobes(struct remote_trace *rt)
{
	return 0;
}

static int copy_uprobes(struct remote_trace *rt)
{
	return 0;
}

#endif /* CONFIG_UPROBES */

static unsigned long count_switches(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

/*
 * A task that is merely preempted will not do, though it is off its CPU. That can happen
 * between two stores to its user registers, as when it enters or leaves a signal handler.
 */
static int take_snapshot(struct task_struct *task, void *arg)
{
	struct remote_trace *rt = arg;

	/* This also shows that its kernel stack, with the registers, has not been freed. */
	if (READ_ONCE(task->mm) != rt->remote.mm)
		return -ESRCH;
	if (task_curr(task) || task_is_running(task))
		return -EBUSY;

	rt->regs = *task_pt_regs(task);
	rt->switches = count_switches(task);
	return user_mode(&rt->regs) ? copy_uprobes(rt) : -ESRCH;
}

/* A debugger can change the registers of a task that does not run. */
static int check_snapshot(struct task_struct *task, void *arg)
{
	struct remote_trace *rt = arg;

	if (task_curr(task) || count_switches(task) != rt->switches ||
	    memcmp(task_pt_regs(task), &rt->regs, sizeof(rt->regs)))
		return -EBUSY;
	return 0;
}

static enum unwind_user_outcome walk_from(struct remote_trace *rt, struct pt_regs *regs,
					  struct unwind_stacktrace *trace, unsigned int max_entries)
{
	const struct unwind_abi *abi = arch_unwind_user_abi(regs);
	enum unwind_user_outcome outcome;

	/* The architecture's own walker for such a task can read only the current one's stack. */
	if (!abi) {
		trace->entries[0] = instruction_pointer(regs);
		trace->nr = 1;
		return UNWIND_USER_NO_INFO;
	}

	unwind_io_init(&rt->walk.io, abi, &rt->waiter, rt->remote.task ? &rt->remote : NULL,
		       UNWIND_DEFERRED_BUDGET);
	outcome = unwind_walk(&rt->walk, regs, trace, max_entries);
	unwind_return_pages(&rt->waiter.borrowed);
	return outcome;
}

static int try_trace(struct remote_trace *rt, struct unwind_stacktrace *trace,
		     unsigned int max_entries)
{
	struct task_struct *task = rt->remote.task;
	enum unwind_user_outcome outcome;
	int err;

	err = make_room_for_uprobes(rt) ?: task_call_func(task, take_snapshot, rt);
	if (err)
		return err;

	outcome = walk_from(rt, &rt->regs, trace, max_entries);

	/* Taking the task's lock does not keep the reads of its stack from coming later. */
	smp_rmb();
	return task_call_func(task, check_snapshot, rt) ?: outcome;
}

static int trace_when_asleep(struct remote_trace *rt, struct unwind_stacktrace *trace,
			     unsigned int max_entries)
{
	for (int tries = 1; ; tries++) {
		int ret = try_trace(rt, trace, max_entries);
		ktime_t pause = PAUSE_NS;

		if (fatal_signal_pending(current))
			return -EINTR;
		if (ret != -EBUSY || tries == MAX_TRIES)
			return ret;

		set_current_state(TASK_KILLABLE);
		schedule_hrtimeout(&pause, HRTIMER_MODE_REL);
	}
}

/*
 * As unwind_user_remote(), after unwind_user_prepare(). This allocates with @gfp, and takes the
 * jiffies that it waits for tables and pages out of @time_left.
 */
int __unwind_user_remote(struct task_struct *task, struct mm_struct *mm,
			 struct unwind_stacktrace *trace, unsigned int max_entries,
			 gfp_t gfp, long *time_left)
{
	struct remote_trace *rt;
	int ret;

	trace->nr = 0;
	if (task->flags & (PF_KTHREAD | PF_USER_WORKER))
		return -ESRCH;

	rt = kzalloc_obj(*rt, gfp);
	if (!rt)
		return -ENOMEM;

	rt->gfp = gfp;
	unwind_waiter_init_explicit(&rt->waiter, *time_left);

	if (task != current) {
		rt->remote.task = task;
		rt->remote.mm = mm;
		ret = trace_when_asleep(rt, trace, max_entries);
	} else if (mm == current->mm && user_mode(task_pt_regs(current))) {
		ret = walk_from(rt, task_pt_regs(current), trace, max_entries);
	} else {
		ret = -ESRCH;
	}

	if (ret < 0)
		trace->nr = 0;
	*time_left = rt->waiter.time_left;
	kfree(rt->uprobes);
	kfree(rt);
	return ret;
}

/**
 * unwind_user_remote - trace the user stack of a task that is asleep, or of the current one
 * @task: the task, to which the caller has a reference
 * @mm: its address space, from get_task_mm() or mm_access(). No other is ever traced, so a
 *	check of permissions that came with it holds even if the task calls execve().
 * @trace: receives the task's address, and then those of its callers
 * @max_entries: the room in @trace, at least 1
 *
 * The task is not woken, stopped or changed, and no lock of its process is waited for.
 *
 * Context: Process context. Sleeps killably, and for a bounded time.
 * Return: the &enum unwind_user_outcome that ended the trace; -EBUSY if the task kept
 * running; -ESRCH if it has no user stack in @mm; -EINTR if the caller is being killed;
 * or -ENOMEM. @trace is empty after an error.
 */
int unwind_user_remote(struct task_struct *task, struct mm_struct *mm,
		       struct unwind_stacktrace *trace, unsigned int max_entries)
{
	long time_left = UNWIND_MAX_WAIT;

	unwind_user_prepare();
	return __unwind_user_remote(task, mm, trace, max_entries, GFP_KERNEL_ACCOUNT, &time_left);
}

/* Return: the name that the unwind_user_end event has for the end of a trace. */
const char *unwind_user_outcome_name(enum unwind_user_outcome outcome)
{
	static const char * const names[] = {
		[UNWIND_USER_OUTERMOST]		= "outermost",
		[UNWIND_USER_NO_INFO]		= "no_info",
		[UNWIND_USER_BAD_TABLE]		= "bad_table",
		[UNWIND_USER_BAD_FRAME]		= "bad_frame",
		[UNWIND_USER_FAULT]		= "fault",
		[UNWIND_USER_DEPTH]		= "depth",
		[UNWIND_USER_LIMIT]		= "limit",
		[UNWIND_USER_NO_MEMORY]		= "no_memory",
		[UNWIND_USER_NOT_RESIDENT]	= "not_resident",
	};

	static_assert(ARRAY_SIZE(names) == UNWIND_USER_STEPPED);
	return names[outcome];
}
