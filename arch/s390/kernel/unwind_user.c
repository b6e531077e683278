// SPDX-License-Identifier: GPL-2.0
/*
 * s390 hooks for user stack traces: registers, signal frames and the back chain.
 */
#include <linux/minmax.h>
#include <linux/mm_types.h>
#include <linux/nospec.h>
#include <linux/sched.h>
#include <linux/unaligned.h>
#include <linux/unwind_user_arch.h>
#include <linux/uprobes.h>

#include <asm/dis.h>
#include <asm/fpu.h>
#include <asm/ptrace.h>
#include <asm/stacktrace.h>
#include <asm/syscall.h>
#include <asm/ucontext.h>
#include <asm/unistd.h>
#include <asm/vdso.h>

#define DWARF_FIRST_FPR		16
#define SAVE_AREA_SIZE		((int)sizeof(struct stack_frame_user))
#define WRAPPER_FRAME_SIZE	((int)sizeof(struct stack_frame_vdso_wrapper))

/* Where a callee saves %r14, and where the vDSO's wrapper does. */
#define SAVED_RA		((int)offsetof(struct stack_frame_user, gprs[8]))
#define WRAPPER_RA		((int)offsetof(struct stack_frame_vdso_wrapper, return_address))

/* The _sigregs in signal.c's two frames. In the second, 8 bytes hold an svc. */
#define SIGREGS			(__SIGNAL_FRAMESIZE + sizeof(struct sigcontext))
#define RT_SIGREGS		(__SIGNAL_FRAMESIZE + 8 + sizeof(struct siginfo) + \
				 offsetof(struct ucontext, uc_mcontext))

#define SVC(nr)			(0x0a00 | (nr))
#define SVC_SIZE		2
#define BR_R14			0x07fe
#define AGHI_R15(imm)		(0xa7fb0000 | (u16)(imm))
#define STG_R14_R15(disp)	(0xe3e0f000 | (disp))

/* DWARF numbers the floating-point registers in this order. */
static const u8 dwarf_to_fpr[NUM_FPRS] = { 0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15 };

static int get_saved_reg(const struct unwind_user_state *state, size_t offset,
			 unsigned long *value)
{
	return unwind_user_read_word(state, state->sigcontext + offset, value);
}

/* The number of a floating-point register is a part of the instruction that stores it. */
#define STORE_FPR(n)	case n: fpu_std(n, &value); break

static unsigned long read_live_fpr(unsigned int fpr)
{
	freg_t value = {};

	switch (fpr) {
	STORE_FPR(0); STORE_FPR(1); STORE_FPR(2); STORE_FPR(3);
	STORE_FPR(4); STORE_FPR(5); STORE_FPR(6); STORE_FPR(7);
	STORE_FPR(8); STORE_FPR(9); STORE_FPR(10); STORE_FPR(11);
	STORE_FPR(12); STORE_FPR(13); STORE_FPR(14); STORE_FPR(15);
	}
	return value.ui;
}

/* Not save_user_fpu_regs(), which must not interrupt the code that loads them again. */
static int get_fpr(const struct unwind_user_state *state, unsigned int fpr, unsigned long *value)
{
	struct task_struct *task = unwind_user_task(state);

	if (!state->regs)
		return get_saved_reg(state, offsetof(_sigregs, fpregs.fprs[fpr]), value);

	/*
	 * Whatever takes the register over saves it first, so look at the flag afterwards.
	 * A switch to another task saves them all.
	 */
	*value = read_live_fpr(fpr);
	if (task != current ||
	    READ_ONCE(task->thread.ufpu_flags) & (fpr < 8 ? KERNEL_VXR_V0V7 : KERNEL_VXR_V8V15))
		*value = task->thread.ufpu.vxrs[fpr].high;
	return 0;
}

int arch_unwind_user_reg(const struct unwind_user_state *state, unsigned int reg,
			 unsigned long *value)
{
	if (reg == unwind_abi_s390x.pc) {
		if (!state->regs)
			return get_saved_reg(state, offsetof(_sigregs, regs.psw.addr), value);
		*value = instruction_pointer(state->regs);
		return 0;
	}

	if (reg >= DWARF_FIRST_FPR + NUM_FPRS)
		return -ENOENT;
	if (reg >= DWARF_FIRST_FPR) {
		reg = array_index_nospec(reg - DWARF_FIRST_FPR, NUM_FPRS);
		return get_fpr(state, dwarf_to_fpr[reg], value);
	}

	reg = array_index_nospec(reg, NUM_GPRS);
	if (!state->regs)
		return get_saved_reg(state, offsetof(_sigregs, regs.gprs[reg]), value);
	*value = state->regs->gprs[reg];
	return 0;
}

bool arch_unwind_user_sigreturn_rule(const struct unwind_abi *abi, const u8 *code,
				     struct unwind_rule *rule)
{
	switch (get_unaligned_be16(code)) {
	case SVC(__NR_sigreturn):
		rule->cfa.offset = SIGREGS;
		break;
	case SVC(__NR_rt_sigreturn):
		rule->cfa.offset = RT_SIGREGS;
		break;
	default:
		return false;
	}

	rule->flags = UNWIND_RULE_SIGCONTEXT;
	rule->cfa.reg = abi->sp;
	return true;
}

unsigned int arch_unwind_user_in_sigreturn(struct task_struct *task, struct pt_regs *regs)
{
	long nr = syscall_get_nr(task, regs);

	return nr == __NR_sigreturn || nr == __NR_rt_sigreturn ? SVC_SIZE : 0;
}

/* "brasl", "bras" and "basr", each with any register. */
bool arch_unwind_user_follows_call(const u8 *code)
{
	return (get_unaligned_be16(code - 6) & 0xff0f) == 0xc005 ||
	       (get_unaligned_be16(code - 4) & 0xff0f) == 0xa705 || code[-2] == 0x0d;
}

const void *arch_unwind_user_vdso(const struct mm_struct *mm, unsigned long start, u32 *size)
{
	*size = vdso_text_size();
	return start == READ_ONCE(mm->context.vdso_base) ? vdso_start : NULL;
}

#define LARL_R1		"\xc0\x10????"
#define LG_R1(disp)	"\xe3\x10\x10" disp "\0\x04"
#define BR_R1		"\x07\xf1"
#define BASR_R0_R1	"\x0d\x01"
#define BASR_R1_0	"\x0d\x10"
#define LGF_R1_12	"\xe3\x10\x10\x0c\0\x14"
#define JG		"\xc0\xf4????"
#define STG_R0_56	"\xe3\0\xf0\x38\0\x24"
#define STG_R1_56	"\xe3\x10\xf0\x38\0\x24"
#define MVC_48_GOT	"\xd2\x07\xf0\x30\x10\x08"
#define SGR_R0_R1	"\xb9\x09\0\x01"
#define AGHI_R0		"\xa7\x0b??"
#define SRLG_R1_R0	"\xeb\x10\0\x01\0\x0c"
#define AGR_R0_R1	"\xb9\x08\0\x01"
#define STUB(code)	{ code, sizeof(code) - 1 }

/* The parts of a PLT, which only GNU ld describes. '?' matches any byte. */
static const struct stub {
	const char	*code;
	int		len;
} plt_stubs[] = {
	/* LLD's entry, its second half for lazy binding, and the common head. */
	STUB(LARL_R1 LG_R1("\0") BR_R1),
	STUB(BASR_R1_0 LGF_R1_12 JG),
	STUB(STG_R1_56 LARL_R1 MVC_48_GOT LG_R1("\x10") BR_R1),

	/* mold's entry and head. */
	STUB(LARL_R1 LG_R1("\0") BASR_R0_R1),
	STUB(SGR_R0_R1 AGHI_R0 SRLG_R1_R0 AGR_R0_R1 STG_R0_56
	     LARL_R1 MVC_48_GOT LG_R1("\x10") BR_R1),
};

/* Return: whether @code is at offset @at of @stub, as far as it can be seen. */
static bool is_at(const u8 *code, const struct stub *stub, int at)
{
	int first = max(0, at - UNWIND_USER_CODE_REACH);
	int end = min(stub->len, at + UNWIND_USER_CODE_REACH);

	return unwind_user_code_matches(code - at + first, stub->code + first, end - first);
}

static bool in_plt(const u8 *code)
{
	for (int i = 0; i < ARRAY_SIZE(plt_stubs); i++) {
		const struct stub *stub = &plt_stubs[i];

		for (int at = 0; at < stub->len; at += insn_length(stub->code[at])) {
			if (is_at(code, stub, at))
				return true;
		}
	}
	return false;
}

/* "stmg %rN,%r15,D(%r15)", with which a prologue starts. */
static bool saves_registers(const u8 *insn)
{
	return insn[0] == 0xeb && (insn[1] & 0x0f) == 15 && insn[2] >> 4 == 15 && insn[5] == 0x24;
}

/* In the handler of a uprobe, look at the instruction and not at the breakpoint. */
static const u8 *next_insn(const struct unwind_user_state *state, const u8 *code)
{
#ifdef CONFIG_UPROBES
	const struct arch_uprobe *auprobe = unwind_user_uprobe(state);

	if (auprobe)
		return (const u8 *)auprobe->insn;
#endif
	return code;
}

/* Recognise instructions at which %r14 and %r15 are still or again the caller's. */
static bool is_frameless(const struct unwind_user_state *state, const u8 *code)
{
	const u8 *insn = next_insn(state, code);

	if (get_unaligned_be16(insn) == BR_R14 || saves_registers(insn))
		return true;
	if (state->in_vdso && get_unaligned_be32(insn) == AGHI_R15(-WRAPPER_FRAME_SIZE))
		return true;

	return in_plt(code);
}

/* Only the last byte tells this "stg" from the "lg" that undoes it. */
static bool saves_wrappers_ra(const u8 *insn)
{
	return get_unaligned_be32(insn) == STG_R14_R15(WRAPPER_RA) && insn[5] == 0x24;
}

/*
 * The vDSO's entry points have a frame of their own kind, which they mark with a
 * back chain of zero. See vdso_user_wrapper.S.
 */
static bool wrapper_rule(const struct unwind_user_state *state, const u8 *code,
			 struct unwind_rule *rule)
{
	bool saving_ra = code && saves_wrappers_ra(code);
	bool marking = code && saves_wrappers_ra(code - 6);
	unsigned long back_chain;

	if (!saving_ra && !marking &&
	    (unwind_user_read_word(state, state->sp, &back_chain) || back_chain))
		return false;

	rule->cfa.offset = WRAPPER_FRAME_SIZE + SAVE_AREA_SIZE;
	if (!saving_ra)
		rule->ra = unwind_at_cfa(WRAPPER_RA - rule->cfa.offset);
	return true;
}

void arch_unwind_user_fp_rule(const struct unwind_user_state *state, const u8 *code,
			      struct unwind_rule *rule)
{
	rule->cfa.reg = unwind_abi_s390x.sp;

	if (code && is_frameless(state, code)) {
		rule->cfa.offset = SAVE_AREA_SIZE;
		return;
	}

	/* Nothing says whether the function saved %r11. */
	rule->fp.how = UNWIND_LOST;

	if (state->in_vdso && wrapper_rule(state, code, rule))
		return;

	/* The back chain is the caller's SP, and %r14 is in the save area there. */
	rule->flags = UNWIND_RULE_CFA_LOADED;
	rule->cfa.addend = SAVE_AREA_SIZE;
	rule->ra = unwind_at_cfa(SAVED_RA - SAVE_AREA_SIZE);
}
