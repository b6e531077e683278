// SPDX-License-Identifier: GPL-2.0
/*
 * x86 hooks for user stack traces: registers, signal frames and frame pointers.
 */
#include <linux/array_size.h>
#include <linux/nospec.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <linux/unwind_user_arch.h>
#include <linux/uprobes.h>

#include <asm/ia32.h>
#include <asm/insn.h>
#include <asm/perf_event.h>
#include <asm/ptrace.h>
#include <asm/sigframe.h>
#include <asm/syscall.h>
#include <asm/text-patching.h>
#include <asm/tlbflush.h>
#include <asm/uprobes.h>
#include <asm/vdso.h>

/* The kernel has only one ABI's numbers under these names. */
#define NR_RT_SIGRETURN_64	15
#define NR_SIGRETURN_32		119
#define NR_RT_SIGRETURN_32	173

/* Both "syscall" and "int $0x80". */
#define SYSCALL_INSN_SIZE	2

struct reg_offsets {
	u8	pt_regs;
	u8	sigcontext;
};

#define REG64(name) { offsetof(struct pt_regs, name), offsetof(struct sigcontext_64, name) }
#define REG32(name) { offsetof(struct pt_regs, name), offsetof(struct sigcontext_32, name) }

/* By DWARF number. */
static const struct reg_offsets regs_64[] = {
	REG64(ax), REG64(dx), REG64(cx), REG64(bx), REG64(si), REG64(di), REG64(bp), REG64(sp),
	REG64(r8), REG64(r9), REG64(r10), REG64(r11), REG64(r12), REG64(r13), REG64(r14),
	REG64(r15), REG64(ip),
};

static const struct reg_offsets regs_32[] = {
	REG32(ax), REG32(cx), REG32(dx), REG32(bx), REG32(sp), REG32(bp), REG32(si), REG32(di),
	REG32(ip),
};

static bool is_64bit(const struct unwind_abi *abi)
{
	return abi->word_size == 8;
}

int arch_unwind_user_reg(const struct unwind_user_state *state, unsigned int reg,
			 unsigned long *value)
{
	bool wide = is_64bit(state->abi);
	unsigned int count = wide ? ARRAY_SIZE(regs_64) : ARRAY_SIZE(regs_32);
	const struct reg_offsets *offsets = wide ? regs_64 : regs_32;

	if (reg >= count)
		return -ENOENT;
	offsets += array_index_nospec(reg, count);

	if (!state->regs)
		return unwind_user_read_word(state, state->signal_regs + offsets->sigcontext,
					     value);

	*value = *(unsigned long *)((void *)state->regs + offsets->pt_regs);
	if (!wide)
		*value = (u32)*value;
	return 0;
}

bool arch_unwind_user_can_walk_now(struct pt_regs *regs)
{
	/* A segment of the program's own may have a base, which the walk knows nothing of. */
	if (!user_64bit_mode(regs) && (regs->cs != __USER32_CS || regs->ss != __USER_DS))
		return false;

	return !(regs->flags & (X86_VM_MASK | PERF_EFLAGS_VM)) && nmi_uaccess_okay();
}

const void *arch_unwind_user_vdso(const struct mm_struct *mm, unsigned long start, u32 *size)
{
	const struct vdso_image *image = READ_ONCE(mm->context.vdso_image);

	if (!image || start != (unsigned long)READ_ONCE(mm->context.vdso))
		return NULL;

	*size = image->size;
	return image->data;
}

/* Return: the length of the indirect call at @insn without its prefixes, or 0 if it is none. */
static int indirect_call_length(const u8 *insn)
{
	u8 mod = X86_MODRM_MOD(insn[1]), base = X86_MODRM_RM(insn[1]);
	int length = 2;

	if (insn[0] != 0xff || X86_MODRM_REG(insn[1]) != 2)
		return 0;
	if (mod == 3)
		return length;

	if (base == 4)
		base = X86_SIB_BASE(insn[length++]);
	if (mod == 1)
		return length + 1;
	return mod == 2 || base == 5 ? length + 4 : length;
}

bool arch_unwind_user_follows_call(const u8 *code)
{
	for (int length = 2; length <= 7; length++) {
		if (indirect_call_length(code - length) == length)
			return true;
	}
	return code[-CALL_INSN_SIZE] == CALL_INSN_OPCODE;
}

unsigned long arch_unwind_user_callee(const u8 *code, unsigned long ip)
{
	return code[-CALL_INSN_SIZE] == CALL_INSN_OPCODE ?
	       ip + (s32)get_unaligned_le32(code - 4) : 0;
}

/**
 * struct pattern - instructions from which the state of the stack follows
 * @bytes: the code
 * @len: the length of @bytes
 * @at: the offset in @bytes of the frame's address
 * @sp_offset: the distance from SP to what the rule is after
 */
struct pattern {
	const char	*bytes;
	u8		len;
	u8		at;
	s16		sp_offset;
};

#define PATTERN(before, rest, offset) \
	{ before rest, sizeof(before rest) - 1, sizeof(before) - 1, offset }

static const struct pattern *match(const struct pattern *pattern, const u8 *code)
{
	for (; pattern->bytes; pattern++) {
		/* An instruction's first byte rules out most. */
		if ((u8)pattern->bytes[pattern->at] == *code &&
		    !memcmp(code - pattern->at, pattern->bytes, pattern->len))
			return pattern;
	}
	return NULL;
}

#define SYSCALL		"\x0f\x05"
#define INT_80		"\xcd\x80"
#define POP_AX		"\x58"
#define MOV_15_RAX	"\x48\xc7\xc0\x0f\0\0\0"
#define MOV_15_EAX	"\xb8\x0f\0\0\0"
#define MOV_119_EAX	"\xb8\x77\0\0\0"
#define MOV_173_EAX	"\xb8\xad\0\0\0"

/* The handler's "ret" has popped the frame's first word. */
#define SIGCONTEXT_64		(offsetof(struct rt_sigframe, uc.uc_mcontext) - 8)
#define SIGCONTEXT_32		(offsetof(struct sigframe_ia32, sc) - 4)
#define RT_SIGCONTEXT_32	(offsetof(struct rt_sigframe_ia32, uc.uc_mcontext) - 4)

static const struct pattern trampolines_64[] = {
	PATTERN("", MOV_15_RAX SYSCALL, SIGCONTEXT_64),
	PATTERN(MOV_15_RAX, SYSCALL, SIGCONTEXT_64),
	PATTERN("", MOV_15_EAX SYSCALL, SIGCONTEXT_64),
	PATTERN(MOV_15_EAX, SYSCALL, SIGCONTEXT_64),
	{}
};

static const struct pattern trampolines_32[] = {
#ifdef CONFIG_IA32_EMULATION
	PATTERN("", POP_AX MOV_119_EAX INT_80, SIGCONTEXT_32),
	PATTERN(POP_AX, MOV_119_EAX INT_80, SIGCONTEXT_32 - 4),
	PATTERN(POP_AX MOV_119_EAX, INT_80, SIGCONTEXT_32 - 4),
	PATTERN("", MOV_173_EAX INT_80, RT_SIGCONTEXT_32),
	PATTERN(MOV_173_EAX, INT_80, RT_SIGCONTEXT_32),
#endif
	{}
};

bool arch_unwind_user_sigreturn_rule(const struct unwind_abi *abi, const u8 *code,
				     struct unwind_rule *rule)
{
	const struct pattern *found = match(is_64bit(abi) ? trampolines_64 : trampolines_32, code);

	if (!found)
		return false;

	rule->flags = UNWIND_RULE_SIGCONTEXT;
	rule->cfa.reg = abi->sp;
	rule->cfa.offset = found->sp_offset;
	return true;
}

unsigned int arch_unwind_user_in_sigreturn(struct task_struct *task, struct pt_regs *regs)
{
	int nr = syscall_get_nr(task, regs);

	if (!user_64bit_mode(regs))
		return nr == NR_SIGRETURN_32 || nr == NR_RT_SIGRETURN_32 ? SYSCALL_INSN_SIZE : 0;

	return nr == NR_RT_SIGRETURN_64 ? SYSCALL_INSN_SIZE : 0;
}

bool arch_unwind_user_syscall_follows(const u8 *code)
{
	for (int at = 0; at <= UNWIND_USER_CODE_REACH - SYSCALL_INSN_SIZE; at++) {
		if (!memcmp(code + at, SYSCALL, SYSCALL_INSN_SIZE) ||
		    !memcmp(code + at, INT_80, SYSCALL_INSN_SIZE))
			return true;
	}
	return false;
}

/* Return: whether "mov %reg, (%rsp); ret" is at @insn. */
static bool replaces_return_address(const struct unwind_abi *abi, const u8 *insn)
{
	int rex = is_64bit(abi);

	if (rex && (insn[0] & ~X86_REX_R(0xff)) != 0x48)
		return false;

	insn += rex;
	return insn[0] == 0x89 && !X86_MODRM_MOD(insn[1]) && X86_MODRM_RM(insn[1]) == 4 &&
	       insn[2] == 0x24 && insn[3] == RET_INSN_OPCODE;
}

/* A return thunk is "call 1f; pause; lfence; jmp .-5; 1: lea 8(%rsp), %rsp; ret". */
#define TRAP_LOOP	"\x0f\xae\xe8\xeb\xf9"
#define DROP_WORD_64	"\x48\x8d\x64\x24\x08"
#define DROP_WORD_32	"\x8d\x64\x24\x04"

static const struct pattern return_thunks[] = {
	PATTERN(TRAP_LOOP, DROP_WORD_64 "\xc3", 16),
	PATTERN(TRAP_LOOP DROP_WORD_64, "\xc3", 8),
	PATTERN(TRAP_LOOP, DROP_WORD_32 "\xc3", 8),
	PATTERN(TRAP_LOOP DROP_WORD_32, "\xc3", 4),
	{}
};

/* Each kind of thunk starts with a call, which this follows. */
#define PAUSE		"\xf3\x90"

static bool is_thunk_entry(const u8 *code)
{
	return *code == CALL_INSN_OPCODE &&
	       !memcmp(code + CALL_INSN_SIZE, PAUSE TRAP_LOOP, sizeof(PAUSE TRAP_LOOP) - 1);
}

/* Return: how many words libffi's trampoline has stacked at @code, or -1 if not in one. */
static int words_of_ffi_trampoline(const u8 *code)
{
	static const char trampoline[] =
		"\xf3\x0f\x1e\xfa"		/* endbr64 */
		"\x48\x83\xec\x10"		/* sub $16, %rsp */
		"\x4c\x89\x14\x24"		/* mov %r10, (%rsp) */
		"\x4c\x8b\x15\xed\x0f\0\0"	/* mov data(%rip), %r10 */
		"\x4c\x89\x54\x24\x08"		/* mov %r10, 8(%rsp) */
		"\x4c\x8b\x15\xe9\x0f\0\0"	/* mov code(%rip), %r10 */
		"\x41\xff\xe2";			/* jmp *%r10 */
	static const char target[] =
		"\xf3\x0f\x1e\xfa"		/* endbr64 */
		"\x4c\x8b\x54\x24\x08"		/* mov 8(%rsp), %r10 */
		"\x48\x83\xc4\x10"		/* add $16, %rsp */
		"\xe9";				/* jmp */
	static const u8 starts[] = { 0, 4, 8, 12, 19, 24, 31 }, target_starts[] = { 0, 4, 9, 13 };

	for (int i = 0; i < ARRAY_SIZE(starts); i++) {
		if (unwind_user_code_is_in(code, trampoline, sizeof(trampoline) - 1, starts[i]))
			return i < 2 ? 0 : 2;
	}
	for (int i = 0; i < ARRAY_SIZE(target_starts); i++) {
		if (unwind_user_code_is_in(code, target, sizeof(target) - 1, target_starts[i]))
			return i < 3 ? 2 : 0;
	}
	return -1;
}

/* An indirect thunk puts its target in place of its own return address, and returns. */
bool arch_unwind_user_thunk_rule(const struct unwind_abi *abi, const u8 *code,
				 struct unwind_rule *rule)
{
	const struct pattern *found = match(return_thunks, code);
	int words = is_thunk_entry(code) ? 0 : words_of_ffi_trampoline(code);

	if (found)
		rule->cfa.offset = found->sp_offset;
	else if (words >= 0)
		rule->cfa.offset = (words + 1) * abi->word_size;
	else if (replaces_return_address(abi, code) ||
		 replaces_return_address(abi, code - is_64bit(abi) - 3))
		rule->cfa.offset = 2 * abi->word_size;
	else
		return false;

	rule->cfa.reg = abi->sp;
	rule->ra = unwind_at_cfa(-abi->word_size);
	return true;
}

/* glibc's __start_context(): "mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi". */
static const struct pattern context_end_64[] = {
	PATTERN("", "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff", 0),
	PATTERN("", "\xf3\x0f\x1e\xfa\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff", 0),
	{}
};

/* "lea (%esp,%ebx,4), %esp; cmpl $0, (%esp)", just after a "ret". */
static const struct pattern context_end_32[] = {
	PATTERN("\xc3", "\x8d\x24\x9c\x83\x3c\x24\0", 0),
	{}
};

/*
 * i386 glibc's makecontext() leaves a return address in its own tail, which has no CFI. On x86-64
 * it is that of a function, whose table a static program may have had stripped.
 */
bool arch_unwind_user_is_context_end(const struct unwind_abi *abi, const u8 *code)
{
	return match(is_64bit(abi) ? context_end_64 : context_end_32, code);
}

/* A uprobe's handler can tell the first instruction of a function, even if it never returns. */
void arch_unwind_user_adjust_fp_rule(const struct unwind_user_state *state, bool in_vdso,
				     struct unwind_rule *rule)
{
	const struct unwind_abi *abi = state->abi;

	if (state->depth || !state->regs || unwind_user_task(state) != current ||
	    !is_uprobe_at_func_entry(state->regs))
		return;

	*rule = (struct unwind_rule) {
		.cfa	= { .reg = abi->sp, .offset = abi->word_size },
		.ra	= rule->ra,
		.method	= rule->method,
	};
}
