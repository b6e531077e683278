/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_CURRENT_MM_H
#define __ASM_CURRENT_MM_H

#include <linux/mm_types.h>
#include <linux/pgtable.h>
#include <linux/sched.h>

#include <asm/cpufeature.h>
#include <asm/sysreg.h>

/*
 * Would a user access reach the current task's memory? A pseudo-NMI, a kprobe or a tracepoint can
 * find other page tables in TTBR0: the next task's in context_switch(), or those of an EFI call.
 */
static inline bool current_mm_is_loaded(void)
{
	u64 ttbr = read_sysreg(ttbr0_el1);

#ifdef CONFIG_ARM64_SW_TTBR0_PAN
	/* Each user access loads this first. */
	if (system_uses_ttbr0_pan())
		ttbr = READ_ONCE(current_thread_info()->ttbr0);
#endif
	return current->mm &&
	       (ttbr & TTBRx_EL1_BADDR_MASK) == phys_to_ttbr(virt_to_phys(current->mm->pgd));
}

#endif /* __ASM_CURRENT_MM_H */
