/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One task, time and workers. Time passes and workers run only while the task sleeps.
 */
#ifndef _TOOLS_UNWIND_SHIM_SCHED_H
#define _TOOLS_UNWIND_SHIM_SCHED_H

#include <linux/unwind_user_stats.h>

enum { PF_EXITING = 1, PF_KTHREAD = 2, PF_POSTCOREDUMP = 4 };
enum { SIGNAL_GROUP_EXIT = 1, JOBCTL_TRAP_FREEZE = 1 };
enum { TASK_INTERRUPTIBLE, TASK_KILLABLE };

struct unwind_task_info {
	long	debt;
	u64	debt_runtime;
};

struct task_struct {
	struct unwind_task_info	unwind_info;
	struct { u64 sum_exec_runtime; } se;
	/* The registers that a real task keeps in its thread_struct are among the others. */
	union {
		struct pt_regs	regs, thread;
	};
	struct mm_struct	*mm;
	unsigned int		flags;
	unsigned long		jobctl;
	struct { unsigned int flags; } signal[1];
	bool			in_execve;
	bool			is_realtime;
	bool			has_signal;
};

extern struct task_struct the_task;

#define current				(&the_task)
#define task_pt_regs(task)		(&(task)->regs)
#define is_user_task(task)		((task)->mm)
#define rt_or_dl_task(task)		((task)->is_realtime)
#define signal_pending(task)		((task)->has_signal)
#define fatal_signal_pending(...)	false
#define freezing(...)			false
#define task_sched_runtime(...)		0

#define kuid_t				u32
#define current_uid()			0
#define __kuid_val(uid)			(uid)
#define uid_eq(a, b)			((a) == (b))
#define scoped_with_creds(...)	for (bool once = true; once; once = false)

#define HZ				250
#define NSEC_PER_USEC			1000L
#define TICK_NSEC			(1000000000L / HZ)
#define time_after(a, b)		((long)((b) - (a)) < 0)
#define time_before(a, b)		time_after(b, a)

extern unsigned long jiffies;

struct irq_work {
	void (*func)(struct irq_work *work);
};

struct work_struct {
	void (*func)(struct work_struct *work);
	struct list_head entry;
};

#define init_irq_work(work, function)	((work)->func = (function))
#define INIT_WORK			init_irq_work
#define system_dfl_long_wq		NULL

static inline void irq_work_queue(struct irq_work *work)
{
	work->func(work);
}

void queue_work(void *queue, struct work_struct *work);
void run_workers(void);
long schedule_timeout(long timeout);
long wait_for_workers(long timeout);

#define wait_queue_head_t		int
#define init_waitqueue_head(queue)	((void)(queue))
#define wake_up_all(queue)		((void)(queue))
#define set_current_state(state)	((void)(state))
#define need_resched()			true
#define cond_resched			might_sleep
#define schedule_timeout_idle(...)	might_sleep()

#define wait_event_killable_timeout	wait_event_interruptible_timeout
#define wait_event_interruptible_timeout(queue, condition, timeout) ({	\
	long __left = wait_for_workers(timeout);			\
									\
	(void)(queue);							\
	__left <= 0 || (condition) ? __left : schedule_timeout(__left);	\
})

/* Nothing can set a sysctl but the program itself. */
struct ctl_table {
	const char	*procname;
	void		*data, *proc_handler, *extra1, *extra2;
	int		maxlen, mode;
};

#define proc_dointvec_minmax		NULL
#define SYSCTL_ZERO			NULL
#define SYSCTL_ONE			NULL
#define register_sysctl_init(dir, table)	((void)(dir), (void)(table))
#define subsys_initcall(...)
#define __init				__maybe_unused

/* Each program defines what the event does. */
struct unwind_stacktrace;
void trace_unwind_user_end(const struct unwind_stacktrace *trace,
			   const struct unwind_user_stats *stats, enum unwind_user_outcome reason,
			   bool immediate);

#endif /* _TOOLS_UNWIND_SHIM_SCHED_H */
