// SPDX-License-Identifier: GPL-2.0
/*
 * The Guarded Control Stack, as the shadow stack of user stack traces.
 */
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/unwind_user_arch.h>

#include <asm/gcs.h>

DECLARE_PER_CPU(struct task_struct *, __entry_task);

/* A child of fork() is not told where its inherited stack is. */
bool arch_unwind_user_is_own_shadow_stack(struct task_struct *task, unsigned long addr)
{
	return !task->thread.gcs_size || addr - task->thread.gcs_base < task->thread.gcs_size;
}

unsigned long arch_unwind_user_shadow_stack(struct task_struct *task)
{
	if (READ_ONCE(task->thread.gcs_is_stale))
		return 0;

	/* __switch_to() has saved the pointer, and has made the entries visible. */
	if (task != current)
		return READ_ONCE(task->thread.gcspr_el0);

	/* Later in __switch_to(), an NMI finds the next thread's pointer in the register. */
	if (this_cpu_read(__entry_task) != task)
		return 0;

	/* What calls have pushed is not ordered with ordinary loads otherwise. */
	gcsb_dsync();
	return read_sysreg_s(SYS_GCSPR_EL0);
}
