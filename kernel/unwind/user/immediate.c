// SPDX-License-Identifier: GPL-2.0
/*
 * Traces that are taken at once, in whatever context the event is in: those of plain
 * "perf record -g", of BPF and of ftrace's userstacktrace.
 */
#include <linux/init.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/sysctl.h>
#include <linux/unwind_user_tracer.h>

#include <trace/events/unwind.h>

#include "immediate.h"
#include "io/task_memory.h"
#include "walk/walk.h"

/* The trace of one interrupt_context_level(). Its state is too large for an NMI's stack. */
struct immediate_context {
	bool			is_walking;
	struct unwind_walk	walk;
	struct unwind_held_page	held[UNWIND_HELD_PAGES];
};

struct cpu_contexts {
	struct immediate_context	level[4];
};

static struct cpu_contexts __percpu *contexts __read_mostly;

int sysctl_unwind_user_immediate __read_mostly = 1;

int unwind_immediate_init(void)
{
	int cpu;

	if (contexts)
		return 0;

	contexts = alloc_percpu_gfp(struct cpu_contexts, GFP_KERNEL | __GFP_NOWARN);
	if (!contexts)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		for (int i = 0; i < ARRAY_SIZE(contexts->level); i++)
			unwind_held_pages_init(per_cpu_ptr(contexts, cpu)->level[i].held);
	}
	return 0;
}

/* Lend the task a trace's budget, as far as its savings and what it has earned since allow. */
static long lend_budget(struct unwind_task_info *info)
{
	u64 runtime = READ_ONCE(current->se.sum_exec_runtime);
	long earned = UNWIND_EARNED_PER_TRACE +
		      (runtime - info->debt_runtime) / UNWIND_NSEC_PER_EARNED;
	long debt = max(info->debt - earned, 0);
	long budget = min(UNWIND_MAX_SAVINGS - debt, UNWIND_IMMEDIATE_BUDGET);

	/* If another trace interrupts this, the task loses track of one cost, and no more. */
	info->debt_runtime = runtime;
	info->debt = debt + budget;
	return budget;
}

static bool walk_now(struct immediate_context *context, struct pt_regs *regs,
		     struct unwind_stacktrace *trace, unsigned int max_entries)
{
	const struct unwind_abi *abi = arch_unwind_user_abi(regs);
	struct unwind_walk *walk = &context->walk;
	enum unwind_user_outcome outcome;

	if (!abi || !is_user_task(current) || !user_mode(regs) || !rcu_is_watching() ||
	    !arch_unwind_user_can_walk_now(regs))
		return false;

	unwind_io_init(&walk->io, abi, NULL, NULL, lend_budget(&current->unwind_info));
	walk->io.held = context->held;
	outcome = unwind_walk(walk, regs, trace, max_entries);

	/* Frame pointers are followed at any cost, and that must not be owed for ever. */
	current->unwind_info.debt = min(current->unwind_info.debt - walk->io.work_left,
					UNWIND_MAX_SAVINGS + UNWIND_IMMEDIATE_BUDGET);

	trace_unwind_user_end(trace, &walk->stats, outcome, true);
	return true;
}

/**
 * unwind_user_immediate - trace the current task's user stack without waiting for anything
 * @regs: the task's user registers, as the event has them
 * @trace: receives the task's address, and then those of its callers
 * @max_entries: the room in @trace
 *
 * Where a table is not in memory, this trace follows the frame pointer, and a worker fetches
 * the table for later ones. Some tracer must have called unwind_user_prepare().
 *
 * Context: Any, including NMI and under the runqueue lock.
 * Return: false if no trace was taken, and the architecture's own walker should take it.
 */
notrace bool unwind_user_immediate(struct pt_regs *regs, struct unwind_stacktrace *trace,
				   unsigned int max_entries)
{
	struct immediate_context *context;
	bool done = false;

	if (!unwind_user_immediate_enabled() || !unwind_is_prepared() || !max_entries)
		return false;

	preempt_disable_notrace();
	context = &raw_cpu_ptr(contexts)->level[interrupt_context_level()];

	/*
	 * Anything in a walk can be traced, and a failed read of the stack is a page fault with
	 * an event of its own. Such an event must find the flag set.
	 */
	if (!context->is_walking) {
		context->is_walking = true;
		barrier();
		done = walk_now(context, regs, trace, max_entries);
		barrier();
		context->is_walking = false;
	}
	preempt_enable_notrace();
	return done;
}

static const struct ctl_table immediate_sysctls[] = {
	{
		.procname	= "unwind_user_immediate",
		.data		= &sysctl_unwind_user_immediate,
		.maxlen		= sizeof(sysctl_unwind_user_immediate),
		.mode		= 0644,
		.proc_handler	= proc_dointvec_minmax,
		.extra1		= SYSCTL_ZERO,
		.extra2		= SYSCTL_ONE,
	},
};

static int __init immediate_sysctl_init(void)
{
	register_sysctl_init("kernel", immediate_sysctls);
	return 0;
}
subsys_initcall(immediate_sysctl_init);
