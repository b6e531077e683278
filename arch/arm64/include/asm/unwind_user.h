/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_UNWIND_USER_H
#define __ASM_UNWIND_USER_H

#include <asm/compiler.h>
#include <asm/ptrace.h>
#include <asm/unwind_abi.h>

#define ARCH_UNWIND_USER_NATIVE_ABI	(&unwind_abi_arm64)

/* Tasks that run AArch32 keep the walker in stacktrace.c. */
static __always_inline const struct unwind_abi *arch_unwind_user_abi(struct pt_regs *regs)
{
	return compat_user_mode(regs) ? NULL : &unwind_abi_arm64;
}

bool arch_unwind_user_can_walk_now(struct pt_regs *regs);
#define arch_unwind_user_can_walk_now arch_unwind_user_can_walk_now

/* Always, since a frame record does not say whether its address is signed. */
static __always_inline unsigned long arch_unwind_user_strip(unsigned long ip)
{
	return ptrauth_strip_user_insn_pac(ip);
}

#define arch_unwind_user_strip arch_unwind_user_strip

void arch_unwind_user_correct_rule(const struct unwind_abi *abi, const u8 *code,
				   struct unwind_rule *rule);
#define arch_unwind_user_correct_rule arch_unwind_user_correct_rule

bool arch_unwind_user_thunk_rule(const struct unwind_abi *abi, const u8 *code,
				 struct unwind_rule *rule);
#define arch_unwind_user_thunk_rule arch_unwind_user_thunk_rule

int arch_unwind_user_recover_sp(const struct unwind_user_state *state,
				const struct unwind_row *row, unsigned long *sp);
#define arch_unwind_user_recover_sp arch_unwind_user_recover_sp

#ifdef CONFIG_UNWIND_USER_SHADOW_STACK
#include <linux/prctl.h>
#include <linux/sched.h>

static __always_inline bool arch_unwind_user_has_shadow_stack(struct task_struct *task)
{
	return task->thread.gcs_el0_mode & PR_SHADOW_STACK_ENABLE;
}

/* A cap has its own address, but for the low bits. */
static __always_inline bool arch_unwind_user_is_shadow_token(unsigned long word, unsigned long addr)
{
	return !((word ^ addr) & GCS_CAP_ADDR_MASK);
}
#endif

#endif /* __ASM_UNWIND_USER_H */
