// SPDX-License-Identifier: GPL-2.0
/*
 * arm64 hooks for user stack traces: registers, signal frames and frame records.
 */
#include <linux/array_size.h>
#include <linux/minmax.h>
#include <linux/nospec.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/unwind_user_arch.h>

#include <asm/cpufeature.h>
#include <asm/current_mm.h>
#include <asm/insn.h>
#include <asm/ptrace.h>
#include <asm/syscall.h>
#include <asm/ucontext.h>
#include <asm/unistd.h>
#include <asm/vdso.h>

#define FRAME_RECORD_SIZE	16

/* What the head of a PLT pushes for the dynamic linker: x16, then LR. */
#define PLT_PUSH_SIZE		16

/* A signal frame without extra space for large vectors, and the most there can be. */
#define MIN_SIGFRAME_SIZE	(sizeof(struct siginfo) + sizeof(struct ucontext))
#define MAX_SIGFRAME_SIZE	SZ_256K

/* How far into a function to look for the instruction that sets up x29. */
#define MAX_PROLOGUE_INSNS	256

#define MOV_X8_RT_SIGRETURN	(0xd2800008 | __NR_rt_sigreturn << 5)
#define SVC_0			0xd4000001
#define BTI_C			0xd503245f
#define PUSH_X8_X9_208		0xa9b327e8
#define LDP_X29_X30_X29		0xa9407bbd

/* These ignore the immediate. */
#define IS_ADD_X29_SP(insn)	(((insn) & 0xffc003ff) == 0x910003fd)
#define IS_ADD_SP_SP(insn)	(((insn) & 0xffc003ff) == 0x910003ff)
#define IS_LDP_X29_X30_SP(insn)	(((insn) & 0xffc07fff) == 0xa9407bfd)

/* "ret", or the "autiasp" or "autibsp" before it. */
#define IS_RETURN(insn)		((insn) == 0xd65f03c0 || ((insn) & ~0x40) == 0xd50323bf)

/* The whole class, with hints and system instructions. */
#define IS_BRANCH(insn)		(((insn) & 0x1c000000) == 0x14000000)

static int get_vg(struct task_struct *task, unsigned long *vg)
{
	unsigned int vl = system_supports_sve() ? task_get_sve_vl(task) : 0;

	/* Which of the two lengths a frame was built with is not recorded. */
	if (system_supports_sme() && test_tsk_thread_flag(task, TIF_SME)) {
		if (vl && vl != task_get_sme_vl(task))
			return -ENOENT;
		vl = task_get_sme_vl(task);
	}

	*vg = vl / sizeof(u64);
	return vl ? 0 : -ENOENT;
}

/* x0 to x30, SP and PC have this order in DWARF, pt_regs and sigcontext alike. */
int arch_unwind_user_reg(const struct unwind_user_state *state, unsigned int reg,
			 unsigned long *value)
{
	const unsigned int count = unwind_abi_arm64.pc + 1;
	unsigned int offset;

	if (reg == unwind_abi_arm64.vg)
		return get_vg(unwind_user_task(state), value);
	if (reg >= count)
		return -ENOENT;
	offset = array_index_nospec(reg, count) * sizeof(u64);

	if (!state->regs)
		return unwind_user_read_word(state, state->signal_regs +
					     offsetof(struct sigcontext, regs) + offset, value);

	*value = *(u64 *)((void *)&state->regs->user_regs + offset);
	return 0;
}

bool arch_unwind_user_can_walk_now(struct pt_regs *regs)
{
	return current_mm_is_loaded();
}

static u32 insn_at(const u8 *code, int index)
{
	return le32_to_cpup((const __le32 *)code + index);
}

bool arch_unwind_user_follows_call(const u8 *code)
{
	u32 insn = insn_at(code, -1);

	return aarch64_insn_is_bl(insn) || aarch64_insn_is_blr(insn) ||
	       aarch64_insn_is_blr_auth(insn);
}

/* libffi's trampoline puts two words on the stack, and its target takes them off again. */
bool arch_unwind_user_thunk_rule(const struct unwind_abi *abi, const u8 *code,
				 struct unwind_rule *rule)
{
	static const __le32 trampoline[] = {
		cpu_to_le32(0xd10043ff),	/* sub sp, sp, #16 */
		cpu_to_le32(0xf90003f1),	/* str x17, [sp] */
		cpu_to_le32(0x1001ffd1),	/* adr x17, data */
		cpu_to_le32(0xf9400231),	/* ldr x17, [x17] */
		cpu_to_le32(0xf90007f1),	/* str x17, [sp, #8] */
		cpu_to_le32(0x1001ffb1),	/* adr x17, code */
		cpu_to_le32(0xf9400231),	/* ldr x17, [x17] */
		cpu_to_le32(0xd61f0220),	/* br x17 */
	};
	static const __le32 target[] = {
		cpu_to_le32(BTI_C),
		cpu_to_le32(0xf94007f1),	/* ldr x17, [sp, #8] */
		cpu_to_le32(0x910043ff),	/* add sp, sp, #16 */
	};

	for (int at = 0; at < sizeof(trampoline); at += AARCH64_INSN_SIZE) {
		if (unwind_user_code_is_in(code, trampoline, sizeof(trampoline), at))
			rule->cfa.offset = at ? 16 : 0;
		else if (at <= sizeof(target) && !memcmp(code - at, target, sizeof(target)))
			rule->cfa.offset = at < sizeof(target) ? 16 : 0;
		else
			continue;

		rule->cfa.reg = abi->sp;
		return true;
	}
	return false;
}

bool arch_unwind_user_syscall_follows(const u8 *code)
{
	for (int i = 0; i < UNWIND_USER_CODE_REACH / AARCH64_INSN_SIZE; i++) {
		if (insn_at(code, i) == SVC_0)
			return true;
	}
	return false;
}

const void *arch_unwind_user_vdso(const struct mm_struct *mm, unsigned long start, u32 *size)
{
	*size = vdso_end - vdso_start;
	return start == (unsigned long)READ_ONCE(mm->context.vdso) ? vdso_start : NULL;
}

static bool is_trampoline(const u8 *code, int index)
{
	return insn_at(code, index) == MOV_X8_RT_SIGRETURN && insn_at(code, index + 1) == SVC_0;
}

bool arch_unwind_user_sigreturn_rule(const struct unwind_abi *abi, const u8 *code,
				     struct unwind_rule *rule)
{
	if (!is_trampoline(code, 0) && !is_trampoline(code, -1))
		return false;

	rule->flags = UNWIND_RULE_SIGCONTEXT;
	rule->cfa.reg = abi->sp;
	rule->cfa.offset = sizeof(struct siginfo) + offsetof(struct ucontext, uc_mcontext);
	return true;
}

unsigned int arch_unwind_user_in_sigreturn(struct task_struct *task, struct pt_regs *regs)
{
	return syscall_get_nr(task, regs) == __NR_rt_sigreturn ? AARCH64_INSN_SIZE : 0;
}

/*
 * GCC's CFI keeps counting from x29 after an epilogue has restored it, until SP moves too. That
 * would give the caller's caller.
 *
 * Return: the CFA's distance from SP if @code is in such a place, or else 0.
 */
static int frame_left_after_restore(const u8 *code, const struct unwind_rule *rule)
{
	const int reach = UNWIND_USER_CODE_REACH / AARCH64_INSN_SIZE;

	for (int i = -1; i >= -reach && !IS_BRANCH(insn_at(code, i)); i--) {
		u32 insn = insn_at(code, i);

		if (IS_LDP_X29_X30_SP(insn))
			return (insn >> 15 & 0x3f) * sizeof(u64) - rule->fp.offset;
	}

	/* The restore is out of sight, but the function is about to return without one. */
	for (int i = 0; i + 1 < reach; i++) {
		u32 insn = insn_at(code, i), imm = insn >> 10 & 0xfff;

		if (IS_ADD_SP_SP(insn))
			return IS_RETURN(insn_at(code, i + 1)) ? imm : 0;
		if (IS_BRANCH(insn) || (insn & 0x1f) == unwind_abi_arm64.fp)
			break;
	}
	return 0;
}

/*
 * libffi's ffi_call_SYSV() builds its frame record in its caller's frame, and gives the record's
 * address as the CFA. From its epilogue on, the CFI has the record at SP, where it never is.
 */
static void correct_ffi_call(const struct unwind_abi *abi, const u8 *code, struct unwind_rule *rule)
{
	struct unwind_rule right = abi->fp_rule;

	if (rule->cfa.reg != abi->sp)
		right.cfa.reg = rule->cfa.reg;
	else if (insn_at(code, 0) != LDP_X29_X30_X29 && insn_at(code, 1) != LDP_X29_X30_X29)
		right = (struct unwind_rule) { .cfa.reg = abi->sp };

	right.method = rule->method;
	*rule = right;
}

#define IN_CONTEXT(member)	((int)offsetof(struct ucontext, uc_mcontext.member))

/* glibc's setcontext() has the new context as its CFA, and does not say that SP is saved there. */
static void correct_setcontext(struct unwind_rule *rule)
{
	rule->flags = UNWIND_RULE_CFA_LOADED;
	rule->cfa.offset = IN_CONTEXT(sp);
	rule->ra = (struct unwind_loc) { IN_CONTEXT(regs[30]), UNWIND_AT_REG, rule->cfa.reg };
	rule->fp = (struct unwind_loc) { IN_CONTEXT(regs[29]), UNWIND_AT_REG, rule->cfa.reg };
}

/*
 * The CFI of glibc's lazy-binding trampoline leaves out what the PLT has pushed,
 * so every caller would be read from the wrong place. It gives itself away by
 * having the return address above its CFA, but for its first instruction.
 */
void arch_unwind_user_correct_rule(const struct unwind_abi *abi, const u8 *code,
				   struct unwind_rule *rule)
{
	/* No ordinary function saves its return address above its CFA. */
	if (!(rule->flags & ~UNWIND_RULE_RA_SIGNED) && !rule->cfa.offset &&
	    rule->ra.how == UNWIND_AT_CFA && rule->fp.how == UNWIND_AT_CFA) {
		if (rule->ra.offset == FRAME_RECORD_SIZE / 2)
			correct_ffi_call(abi, code, rule);
		else if (rule->ra.offset == IN_CONTEXT(regs[30]))
			correct_setcontext(rule);
		return;
	}

	if (rule->cfa.reg == abi->fp && !(rule->flags & ~UNWIND_RULE_RA_SIGNED) &&
	    rule->fp.how == UNWIND_AT_CFA && rule->fp.offset < 0) {
		int left = frame_left_after_restore(code, rule);

		if (left)
			*rule = (struct unwind_rule) {
				.cfa	= { .reg = abi->sp, .offset = left },
				.method	= rule->method,
			};
		return;
	}

	if (rule->flags || rule->cfa.reg != abi->sp)
		return;

	if (rule->ra.how == UNWIND_AT_CFA && rule->ra.offset == PLT_PUSH_SIZE / 2) {
		rule->cfa.offset += PLT_PUSH_SIZE;
		/* At its last instruction, both words have been popped. */
		rule->ra = rule->cfa.offset ? unwind_at_cfa(-PLT_PUSH_SIZE / 2) :
					      (struct unwind_loc) { .how = UNWIND_SAME };
	} else if (!rule->cfa.offset && insn_at(code, 0) == BTI_C &&
		   insn_at(code, 1) == PUSH_X8_X9_208) {
		rule->cfa.offset = PLT_PUSH_SIZE;
	}
}

/*
 * A handler starts with x29 at a frame record that lies right above the signal
 * frame, whose size varies. The frame has the same x29 as that record, and its
 * first extension is always the FPSIMD one.
 */
static int find_sigframe(const struct unwind_user_state *state, const struct unwind_rule *rule,
			 unsigned long *sp)
{
	unsigned long record_fp, saved_fp, context;
	struct _aarch64_ctx first;
	int err;

	if (state->fp == UNWIND_USER_FP_LOST || state->fp < state->sp)
		return -ENOENT;

	err = unwind_user_read_word(state, state->fp, &record_fp);

	for (unsigned long size = MIN_SIGFRAME_SIZE;
	     !err && size <= umin(state->fp - state->sp, MAX_SIGFRAME_SIZE); size += 16) {
		*sp = state->fp - size;
		context = *sp + rule->cfa.offset;

		err = unwind_user_read(state, &first,
				       context + offsetof(struct sigcontext, __reserved),
				       sizeof(first));
		if (err || first.magic != FPSIMD_MAGIC)
			continue;

		err = unwind_user_read_word(state, context + offsetof(struct sigcontext, regs[29]),
					    &saved_fp);
		if (!err && saved_fp == record_fp)
			return 0;
	}
	return err ?: -ENOENT;
}

/* Return: 0 if the function points x29 into its own frame before the frame's call. */
static int find_frame_setup(const struct unwind_user_state *state, unsigned long addr)
{
	unsigned long end = min(state->ip, addr + MAX_PROLOGUE_INSNS * AARCH64_INSN_SIZE);
	__le32 insns[16];

	for (; addr < end; addr += sizeof(insns)) {
		u32 size = min(end - addr, sizeof(insns));
		int err = unwind_user_read_code(state, insns, addr, size);

		if (err)
			return err;

		for (int i = 0; i < size / AARCH64_INSN_SIZE; i++) {
			if (IS_ADD_X29_SP(le32_to_cpu(insns[i])))
				return 0;
		}
	}
	return -ENOENT;
}

/*
 * If x29 points at the function's frame record, the table's place for the record
 * gives SP. But a function without frame pointers can save x29 beside LR too, and
 * then put anything in it; only the code tells the two apart.
 */
int arch_unwind_user_recover_sp(const struct unwind_user_state *state,
				const struct unwind_row *row, unsigned long *sp)
{
	const struct unwind_rule *rule = &row->rule;
	const u8 sp_reg = unwind_abi_arm64.sp;
	long record = rule->fp.offset;

	if (rule->flags & UNWIND_RULE_SIGCONTEXT)
		return find_sigframe(state, rule, sp);

	if (state->fp == UNWIND_USER_FP_LOST || rule->ra.how != rule->fp.how ||
	    rule->ra.reg != rule->fp.reg || rule->ra.offset != record + FRAME_RECORD_SIZE / 2)
		return -ENOENT;

	if (rule->fp.how == UNWIND_AT_CFA && rule->cfa.reg == sp_reg &&
	    !(rule->flags & (UNWIND_RULE_CFA_INDEXED | UNWIND_RULE_CFA_LOADED)))
		record += rule->cfa.offset;
	else if (rule->fp.how != UNWIND_AT_REG || rule->fp.reg != sp_reg)
		return -ENOENT;

	*sp = state->fp - record;
	return find_frame_setup(state, row->func_start);
}
