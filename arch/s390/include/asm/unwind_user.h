/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_S390_UNWIND_USER_H
#define _ASM_S390_UNWIND_USER_H

#include <asm/ptrace.h>
#include <asm/unwind_abi.h>

/* From vdso_wrapper.S. */
extern char vdso_start[];

#define ARCH_UNWIND_USER_NATIVE_ABI	(&unwind_abi_s390x)

static __always_inline const struct unwind_abi *arch_unwind_user_abi(struct pt_regs *regs)
{
	return &unwind_abi_s390x;
}

static __always_inline bool arch_unwind_user_load_top(struct unwind_user_state *state)
{
	state->ip = instruction_pointer(state->regs);
	state->sp = user_stack_pointer(state->regs);
	state->fp = state->regs->gprs[unwind_abi_s390x.fp];
	return true;
}

#define arch_unwind_user_load_top arch_unwind_user_load_top

bool arch_unwind_user_correct_rule(const struct unwind_abi *abi, const u8 *code, bool found,
				   struct unwind_rule *rule);
#define arch_unwind_user_correct_rule arch_unwind_user_correct_rule

#endif /* _ASM_S390_UNWIND_USER_H */
