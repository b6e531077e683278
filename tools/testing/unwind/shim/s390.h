/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the s390 hooks need. The stack, the registers and the ELF headers are in the host's byte
 * order, since the kernel reads those as plain words. Code and tables stay big-endian.
 */
#ifndef _TOOLS_UNWIND_SHIM_S390_H
#define _TOOLS_UNWIND_SHIM_S390_H

#include <asm/unistd.h>

enum { NUM_GPRS = 16, NUM_FPRS = 16 };
enum { KERNEL_VXR_V0V7 = 1, KERNEL_VXR_V8V15 = 2 };

#define freg_t				struct freg

struct freg { u64 ui; };

struct pt_regs {
	u64		gprs[NUM_GPRS], addr;
	struct {
		struct { u64 high; } vxrs[NUM_FPRS];
	} ufpu;
	int		ufpu_flags, syscall_nr;
};

#define NR_SHIM_REGS			34
#define instruction_pointer(r)		((r)->addr)
#define user_stack_pointer(r)		((r)->gprs[15])
#define frame_pointer(r)		((r)->gprs[11])
#define link_register(r)		((r)->gprs[14])

#define fpu_std(n, value)		((value)->ui = current->thread.ufpu.vxrs[n].high)

struct stack_frame_user { u64 back_chain, empty1[5], gprs[10], empty2[4]; };
struct stack_frame_vdso_wrapper { struct stack_frame_user sf; u64 return_address; };

#undef __NR_exit
#undef __NR_rt_sigreturn
#define __NR_exit			1
#define __NR_rt_sigreturn		173
#define __NR_sigreturn			119
#define __SIGNAL_FRAMESIZE		160
#define _sigregs			struct sigregs

struct sigregs {
	struct { struct { u64 addr; } psw; u64 gprs[NUM_GPRS]; } regs;
	struct { u64 fprs[NUM_FPRS]; } fpregs;
};

struct siginfo { u64 words[2]; };
struct sigcontext { u64 words[2]; };
struct ucontext { u64 head[2]; struct sigregs uc_mcontext; };

#endif /* _TOOLS_UNWIND_SHIM_S390_H */
