/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the arm64 hooks need. Signal frames are smaller than the kernel's, so that one fits in a
 * fuzzer's stack.
 */
#ifndef _TOOLS_UNWIND_SHIM_ARM64_H
#define _TOOLS_UNWIND_SHIM_ARM64_H

#include <asm/unistd.h>

struct pt_regs {
	struct {
		u64	regs[31], sp, pc;
	} user_regs;
	u8		sve_vq, has_sme;
	int		syscall_nr;
};

#define NR_SHIM_REGS			34
#define instruction_pointer(r)		((r)->user_regs.pc)
#define user_stack_pointer(r)		((r)->user_regs.sp)
#define frame_pointer(r)		((r)->user_regs.regs[29])
#define link_register(r)		((r)->user_regs.regs[30])

#define compat_user_mode(...)		false
#define current_mm_is_loaded()		true
#define ptrauth_strip_user_insn_pac(ip)	((ip) & ~GENMASK(54, 48))
#define le32_to_cpup(ptr)		get_unaligned_le32(ptr)

#define system_supports_sve()		true
#define system_supports_sme()		true
#define task_get_sve_vl(task)		((task)->thread.sve_vq % 4 * 16)
#define task_get_sme_vl(...)		32
#define test_tsk_thread_flag(task, ...)	((task)->thread.has_sme)

#undef __NR_rt_sigreturn
#define __NR_rt_sigreturn		139
#define FPSIMD_MAGIC			0x46508001

struct _aarch64_ctx { u32 magic, size; };
struct siginfo { u64 words[2]; };
struct sigcontext { u64 fault_address, regs[31], sp, pc, __reserved[1]; };
struct ucontext { u64 head[22]; struct sigcontext uc_mcontext; };

#define vdso_end			(vdso_start + vdso_text_size())

#endif /* _TOOLS_UNWIND_SHIM_ARM64_H */
