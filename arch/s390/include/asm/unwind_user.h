/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_S390_UNWIND_USER_H
#define _ASM_S390_UNWIND_USER_H

#include <asm/ptrace.h>
#include <asm/unwind_abi.h>

/* From vdso_wrapper.S. */
extern char vdso_start[];

#define ARCH_UNWIND_USER_NATIVE_ABI	(&unwind_abi_s390x)

/* From %r11 to %r14, in a register save area. */
#define ARCH_UNWIND_USER_COPY_GAP	(3 * sizeof(long))

static __always_inline const struct unwind_abi *arch_unwind_user_abi(struct pt_regs *regs)
{
	return &unwind_abi_s390x;
}

/*
 * There is no need for arch_unwind_user_can_walk_now(). From switch_mm_irqs_off() until the next
 * task is current, %cr7 has an invalid ASCE, so a user access faults and reads nobody's memory.
 */

void arch_unwind_user_correct_rule(const struct unwind_abi *abi, const u8 *code,
				   struct unwind_rule *rule);
#define arch_unwind_user_correct_rule arch_unwind_user_correct_rule

bool arch_unwind_user_thunk_rule(const struct unwind_abi *abi, const u8 *code,
				 struct unwind_rule *rule);
#define arch_unwind_user_thunk_rule arch_unwind_user_thunk_rule

bool arch_unwind_user_is_context_end(const struct unwind_abi *abi, const u8 *code);
#define arch_unwind_user_is_context_end arch_unwind_user_is_context_end

void arch_unwind_user_adjust_fp_rule(const struct unwind_user_state *state, bool in_vdso,
				     struct unwind_rule *rule);
#define arch_unwind_user_adjust_fp_rule arch_unwind_user_adjust_fp_rule

bool arch_unwind_user_fp_is_own(const struct unwind_user_state *state);
#define arch_unwind_user_fp_is_own arch_unwind_user_fp_is_own

#endif /* _ASM_S390_UNWIND_USER_H */
