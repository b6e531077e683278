// SPDX-License-Identifier: GPL-2.0
/*
 * s390 hooks for user stack traces: registers, signal frames and the back chain.
 */
#include <linux/mm_types.h>
#include <linux/nospec.h>
#include <linux/sched.h>
#include <linux/unaligned.h>
#include <linux/unwind_user_arch.h>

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

/* Where a callee saves %r15, and where the vDSO's wrapper saves %r14. */
#define SAVED_SP		((int)offsetof(struct stack_frame_user, gprs[9]))
#define WRAPPER_RA		((int)offsetof(struct stack_frame_vdso_wrapper, return_address))

/* The _sigregs in signal.c's two frames. In the second, 8 bytes hold an svc. */
#define SIGREGS			(__SIGNAL_FRAMESIZE + sizeof(struct sigcontext))
#define RT_SIGREGS		(__SIGNAL_FRAMESIZE + 8 + sizeof(struct siginfo) + \
				 offsetof(struct ucontext, uc_mcontext))

#define SVC(nr)			(0x0a00 | (nr))
#define SVC_SIZE		2

/* DWARF numbers the floating-point registers in this order. */
static const u8 dwarf_to_fpr[NUM_FPRS] = { 0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15 };

static int get_saved_reg(const struct unwind_user_state *state, size_t offset,
			 unsigned long *value)
{
	return unwind_user_read_word(state, state->signal_regs + offset, value);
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

/* libffi's trampoline has no frame, and leaves the return address in %r14. */
bool arch_unwind_user_thunk_rule(const struct unwind_abi *abi, const u8 *code,
				 struct unwind_rule *rule)
{
	static const char trampoline[] =
		"\x0d\x10"			/* basr %r1,0 */
		"\xeb\x01\x1f\xfe\x00\x04"	/* lmg %r0,%r1,4094(%r1) */
		"\x07\xf1";			/* br %r1 */
	static const u8 starts[] = { 0, 2, 8 };

	for (int i = 0; i < ARRAY_SIZE(starts); i++) {
		if (unwind_user_code_is_in(code, trampoline, sizeof(trampoline) - 1, starts[i])) {
			rule->cfa.reg = abi->sp;
			rule->cfa.offset = -abi->sp_offset;
			return true;
		}
	}
	return false;
}

/*
 * A goroutine returns into runtime.goexit(), which is a call between two no-ops and then padding.
 * No call precedes that address, and on s390 Go has no frame pointer that could vouch for it.
 */
bool arch_unwind_user_is_context_end(const struct unwind_abi *abi, const u8 *code)
{
	return !memcmp(code - 2, "\x07\x00\xc0\xe5", 4) &&	/* nopr; brasl %r14, */
	       !memcmp(code + 6, "\x07\x00\x00\x00", 4);		/* nopr; padding */
}

/* The number is in the instruction, or with 0 there, in %r1. */
bool arch_unwind_user_syscall_follows(const u8 *code)
{
	for (int at = 0; at < UNWIND_USER_CODE_REACH; at += SVC_SIZE) {
		u16 insn = get_unaligned_be16(code + at);

		if (insn == SVC(__NR_exit) || insn == SVC(0))
			return true;
	}
	return false;
}

const void *arch_unwind_user_vdso(const struct mm_struct *mm, unsigned long start, u32 *size)
{
	*size = vdso_text_size();
	return start == READ_ONCE(mm->context.vdso_base) ? vdso_start : NULL;
}

/* "lmg %rN,%r15,D(B)", with which an epilogue takes the frame down. */
static bool restores_registers(const u8 *insn)
{
	return insn[0] == 0xeb && (insn[1] & 0x0f) == 15 && insn[5] == 0x04;
}

/*
 * LLVM describes no epilogue. At the return or the tail call, its tables still have the whole
 * frame, and would give the address of some caller further up.
 */
void arch_unwind_user_correct_rule(const struct unwind_abi *abi, const u8 *code,
				   struct unwind_rule *rule)
{
	if (!rule->flags && rule->ra.how == UNWIND_AT_CFA && restores_registers(code - 6))
		*rule = (struct unwind_rule) {
			.cfa	= { .reg = abi->sp, .offset = SAVE_AREA_SIZE },
			.method	= rule->method,
		};
}

/*
 * The vDSO's entry points have a frame of their own kind, which they mark with a
 * back chain of zero. See vdso_user_wrapper.S.
 */
void arch_unwind_user_adjust_fp_rule(const struct unwind_user_state *state, bool in_vdso,
				     struct unwind_rule *rule)
{
	unsigned long back_chain;

	if (!in_vdso || unwind_user_read_word(state, state->sp, &back_chain) || back_chain)
		return;

	rule->flags = 0;
	rule->cfa.addend = 0;
	rule->cfa.offset = WRAPPER_FRAME_SIZE + SAVE_AREA_SIZE;
	rule->ra = unwind_at_cfa(WRAPPER_RA - rule->cfa.offset);
}

/*
 * A function saves SP in its caller's save area, where the word thus tells its own address.
 * Return: whether the lowest such area above the frame's own is the one that its back chain names.
 */
bool arch_unwind_user_fp_is_own(const struct unwind_user_state *state)
{
	unsigned long area = state->sp + SAVE_AREA_SIZE, back_chain, saved_sp;

	/* The caller of a leaf may have no frame, and use only its own caller's save area. */
	if (state->sp == state->stack_low || unwind_user_read_word(state, state->sp, &back_chain) ||
	    back_chain - area > UNWIND_USER_MAX_LOCALS * sizeof(long))
		return false;

	for (; area <= back_chain; area += sizeof(long)) {
		if (unwind_user_read_word(state, area + SAVED_SP, &saved_sp))
			return false;
		if (saved_sp == area)
			break;
	}
	return area == back_chain;
}
