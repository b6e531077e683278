/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_UNWIND_USER_H
#define _ASM_X86_UNWIND_USER_H

#include <asm/ptrace.h>
#include <asm/unwind_abi.h>

struct unwind_user_state;
struct vm_special_mapping;

#define ARCH_UNWIND_USER_NATIVE_ABI	(&unwind_abi_x86_64)
#define ARCH_UNWIND_USER_COMPAT_ABI	(&unwind_abi_i386)

static __always_inline const struct unwind_abi *arch_unwind_user_abi(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? &unwind_abi_x86_64 : &unwind_abi_i386;
}

bool arch_unwind_user_can_walk_now(struct pt_regs *regs);
#define arch_unwind_user_can_walk_now arch_unwind_user_can_walk_now

bool arch_unwind_user_is_context_end(const struct unwind_abi *abi, const u8 *code);
#define arch_unwind_user_is_context_end arch_unwind_user_is_context_end

void arch_unwind_user_adjust_fp_rule(const struct unwind_user_state *state, bool in_vdso,
				     struct unwind_rule *rule);
#define arch_unwind_user_adjust_fp_rule arch_unwind_user_adjust_fp_rule

#ifdef CONFIG_UPROBES
bool is_uprobe_trampoline_mapping(const struct vm_special_mapping *mapping);

int arch_unwind_user_leave_uprobe(struct unwind_user_state *state);
#define arch_unwind_user_leave_uprobe arch_unwind_user_leave_uprobe
#endif

#endif /* _ASM_X86_UNWIND_USER_H */
