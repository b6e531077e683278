/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the x86 hooks need. No real signal frame is crossed here, so the layouts need not be
 * the kernel's.
 */
#ifndef _TOOLS_UNWIND_SHIM_X86_H
#define _TOOLS_UNWIND_SHIM_X86_H

#define X86_REGS(type) \
	struct { type ax, bx, cx, dx, si, di, bp, sp, ip, r8, r9, r10, r11, r12, r13, r14, r15; }

enum { __USER_CS, __USER32_CS, __USER_DS = 0 };
enum { X86_VM_MASK = 1, PERF_EFLAGS_VM = 2 };

struct pt_regs {
	X86_REGS(unsigned long);
	int	cs, ss, flags, syscall_nr;
};

struct sigcontext_64 { X86_REGS(u64); };
struct sigcontext_32 { X86_REGS(u32); };
struct rt_sigframe { u64 pretcode; struct { struct sigcontext_64 uc_mcontext; } uc; };
struct rt_sigframe_ia32 { u32 head[4]; struct { struct sigcontext_32 uc_mcontext; } uc; };
struct sigframe_ia32 { u32 head[2]; struct sigcontext_32 sc; };

#define NR_SHIM_REGS			17
#define instruction_pointer(r)		((r)->ip)
#define user_stack_pointer(r)		((r)->sp)
#define frame_pointer(r)		((r)->bp)
#define set_32bit_mode(r, is_32bit)	((r)->cs = (is_32bit) ? __USER32_CS : __USER_CS)

#define user_64bit_mode(regs)		((regs)->cs == __USER_CS)
#define nmi_uaccess_okay()		true
#define is_uprobe_at_func_entry(...)	false

#define CALL_INSN_SIZE			5
#define RET_INSN_OPCODE			0xc3
#define CALL_INSN_OPCODE		0xe8

#endif /* _TOOLS_UNWIND_SHIM_X86_H */
