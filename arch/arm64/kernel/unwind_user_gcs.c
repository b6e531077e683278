// SPDX-License-Identifier: GPL-2.0
/*
 * The Guarded Control Stack, as the shadow stack of user stack traces.
 */
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/unwind_user_arch.h>

#include <asm/gcs.h>

bool arch_unwind_user_is_own_shadow_stack(struct task_struct *task, unsigned long addr)
{
	return addr - task->thread.gcs_base < task->thread.gcs_size;
}

unsigned long arch_unwind_user_shadow_stack(struct task_struct *task)
{
	unsigned long gcspr;

	/* __switch_to() has saved the pointer, and has made the entries visible. */
	if (task != current)
		return READ_ONCE(task->thread.gcspr_el0);

	/* An NMI or kprobe in __switch_to() can find the next thread's pointer in the register. */
	gcspr = read_sysreg_s(SYS_GCSPR_EL0);
	if ((in_nmi() || (irqs_disabled() && !in_hardirq())) &&
	    !arch_unwind_user_is_own_shadow_stack(task, gcspr))
		return 0;

	/* What calls have pushed is not ordered with ordinary loads otherwise. */
	gcsb_dsync();
	return gcspr;
}
