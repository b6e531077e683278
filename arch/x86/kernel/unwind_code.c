// SPDX-License-Identifier: GPL-2.0
/*
 * What x86 instructions do to the registers and the stack, for unwind rules that are read
 * from code.
 */
#include <linux/build_bug.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <linux/unwind_code_arch.h>

#include "unwind_code_hotspot.h"
#include "unwind_code_insn.h"
#include "unwind_code_writes.h"

#define WORK_PER_INSN		190
#define WORK_PER_FULL_DECODE	340

/* Registers as instructions number them. */
enum { AX, CX, DX, BX, SP, BP, SI, DI };

static const u8 dwarf_64[16] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };

static bool is_64bit(const struct x86_insn *x)
{
	return x->word_size == 8;
}

/* Return: the DWARF number of a register. */
static unsigned int dwarf(const struct x86_insn *x, unsigned int reg)
{
	return is_64bit(x) ? dwarf_64[reg] : reg & 7;
}

/* In an opcode group, this field is a part of the opcode. */
static unsigned int group_op(const struct x86_insn *x)
{
	return X86_MODRM_REG(x->modrm);
}

static unsigned int reg_field(const struct x86_insn *x)
{
	return group_op(x) + (X86_REX_R(x->rex) ? 8 : 0);
}

static unsigned int extend_b(const struct x86_insn *x, u8 byte)
{
	return (byte & 7) + (X86_REX_B(x->rex) ? 8 : 0);
}

static unsigned int rm_field(const struct x86_insn *x)
{
	return extend_b(x, x->modrm);
}

static bool rm_is_reg(const struct x86_insn *x)
{
	return X86_MODRM_MOD(x->modrm) == 3;
}

static struct unwind_value get(const struct unwind_path *path, const struct x86_insn *x,
			       unsigned int reg)
{
	return path->regs[dwarf(x, reg)];
}

static void set(struct unwind_path *path, const struct x86_insn *x, unsigned int reg,
		struct unwind_value value)
{
	unwind_path_set(path, dwarf(x, reg), value);
}

static void clobber(struct unwind_path *path, const struct x86_insn *x, unsigned int reg)
{
	unwind_path_clobber(path, dwarf(x, reg));
}

static bool has_sib(const struct x86_insn *x)
{
	return !rm_is_reg(x) && X86_MODRM_RM(x->modrm) == SP;
}

static bool has_index(const struct x86_insn *x)
{
	return has_sib(x) && (X86_SIB_INDEX(x->sib) != SP || X86_REX_X(x->rex));
}

/* Is the memory operand at a fixed address, be it absolute or relative to %rip? */
static bool is_fixed_address(const struct x86_insn *x)
{
	return (x->modrm & 0xc7) == 0x05;
}

static struct unwind_value address(const struct unwind_path *path, const struct x86_insn *x)
{
	u8 base = has_sib(x) ? x->sib : x->modrm;

	/* A prefix may name a segment, or make the address short. */
	if (x->prefix || rm_is_reg(x) || has_index(x) ||
	    (!X86_MODRM_MOD(x->modrm) && (base & 7) == BP))
		return UNWIND_UNKNOWN;

	return unwind_add(get(path, x, extend_b(x, base)), x->disp);
}

static struct unwind_value get_rm(const struct unwind_path *path, const struct x86_insn *x)
{
	return rm_is_reg(x) ? get(path, x, rm_field(x)) : unwind_path_load(path, address(path, x));
}

static void set_rm(struct unwind_path *path, const struct x86_insn *x, struct unwind_value value)
{
	if (rm_is_reg(x))
		set(path, x, rm_field(x), value);
	else
		unwind_path_store(path, address(path, x), value);
}

static void move_sp(struct unwind_path *path, const struct x86_insn *x, int words)
{
	set(path, x, SP, unwind_add(get(path, x, SP), words * x->word_size));
}

static enum unwind_flow push(struct unwind_path *path, const struct x86_insn *x,
			     struct unwind_value value)
{
	unsigned int callee_saved = is_64bit(x) ? 0xf048 : 0xe8;

	/*
	 * A prologue pushes the callee-saved registers as it finds them. Right after a call, it is
	 * the prologue of the next function. Generated code has its arguments in any register.
	 */
	if (path->generated)
		callee_saved = path->calls ? BIT(dwarf(x, BP)) : callee_saved;
	if (value.kind != UNWIND_VALUE_START || !(callee_saved & BIT(value.reg)))
		path->has_arguments = true;
	else if (is_64bit(x) && path->calls && path->returned_to == (u32)path->ip)
		return UNWIND_FLOW_STOP;

	move_sp(path, x, -1);
	unwind_path_store(path, get(path, x, SP), value);
	return x->prefix ? UNWIND_FLOW_STOP : UNWIND_FLOW_NEXT;
}

/*
 * V8's builtins pop their return address, drop a variable number of arguments, and push it again
 * just before "ret". Their frame is taken to end at the slot that the address came from.
 *
 * Return: whether this is such a push of @value, and SP is now at that slot.
 */
static bool puts_return_address_back(struct unwind_path *path, const struct unwind_insn *insn,
				     const struct x86_insn *x, struct unwind_value value)
{
	struct unwind_value slot = {
		.kind = UNWIND_VALUE_START, .reg = value.reg, .offset = value.slot
	};

	if (get(path, x, SP).kind != UNWIND_VALUE_OPAQUE || value.kind != UNWIND_VALUE_LOADED ||
	    value.offset || (value.reg != dwarf(x, SP) && value.reg != dwarf(x, BP)) ||
	    insn->size <= x->length || insn->bytes[x->length] != 0xc3)
		return false;

	set(path, x, SP, slot);
	return true;
}

/* For pop()'s @reg: the ModRM operand, whose address counts from SP after the pop. */
#define POP_TO_RM	UINT_MAX

static enum unwind_flow pop(struct unwind_path *path, const struct x86_insn *x, unsigned int reg)
{
	struct unwind_value value = unwind_path_load(path, get(path, x, SP));

	move_sp(path, x, 1);
	if (reg == POP_TO_RM)
		set_rm(path, x, value);
	else
		set(path, x, reg, value);
	return x->prefix ? UNWIND_FLOW_STOP : UNWIND_FLOW_NEXT;
}

static enum unwind_flow apply_writes(struct unwind_path *path, const struct x86_insn *x, u8 writes)
{
	/* Without REX, byte registers 4 to 7 are the second bytes of the first four. */
	unsigned int mask = (writes & W_BYTE) && !x->rex ? 3 : 15;

	if (writes & W_REG)
		clobber(path, x, reg_field(x) & mask);
	if ((writes & W_RM) && rm_is_reg(x))
		clobber(path, x, rm_field(x) & mask);
	if (likely(!(writes & ~(W_REG | W_RM | W_BYTE))))
		return UNWIND_FLOW_NEXT;

	if (writes & W_LOW)
		clobber(path, x, extend_b(x, x->opcode) & mask);
	if (writes & W_AX)
		clobber(path, x, AX);
	if (writes & W_DX)
		clobber(path, x, DX);
	if (writes & W_CX)
		clobber(path, x, CX);
	return writes & TRAPS ? UNWIND_FLOW_STOP : UNWIND_FLOW_NEXT;
}

static enum unwind_flow relative(const struct unwind_path *path, struct unwind_insn *insn,
				 const struct x86_insn *x, enum unwind_flow flow)
{
	insn->target = path->ip + x->length + x->imm;
	return x->operand_size == 2 ? UNWIND_FLOW_STOP : flow;
}

static enum unwind_flow direct_call(struct unwind_path *path, struct unwind_insn *insn,
				    const struct x86_insn *x)
{
	enum unwind_flow flow = relative(path, insn, x, UNWIND_FLOW_CALL);
	const u8 *thunk;

	/* i386 code learns its own address by a call of the next instruction... */
	if (!x->imm)
		return push(path, x, UNWIND_UNKNOWN);

	/* ...or of "mov (%esp), %reg; ret", and needs no frame for either. */
	thunk = is_64bit(x) ? NULL : unwind_code_peek(insn, insn->target, 4);
	if (thunk && (get_unaligned_le32(thunk) & 0xffffc7ff) == 0xc324048b) {
		clobber(path, x, X86_MODRM_REG(thunk[1]));
		return UNWIND_FLOW_NEXT;
	}

	clobber(path, x, AX);
	return flow;
}

static enum unwind_flow generated_jump(struct unwind_path *path, struct unwind_insn *insn,
				       const struct x86_insn *x)
{
	enum unwind_flow flow = is_64bit(x) ? hotspot_jump(path, insn) : UNWIND_FLOW_INDIRECT;

	if (flow != UNWIND_FLOW_INDIRECT)
		return flow;

	insn->target = unwind_address(path, get_rm(path, x));
	if (insn->target)
		return UNWIND_FLOW_JUMP;
	return has_index(x) ? UNWIND_FLOW_STOP : UNWIND_FLOW_INDIRECT;
}

/*
 * A jump through the GOT is a tail call. In the head of a PLT it follows a push of the
 * GOT's previous entry, and goes to the dynamic linker, which drops that word and the
 * one that the PLT's entry has pushed.
 */
static enum unwind_flow indirect_jump(struct unwind_path *path, struct unwind_insn *insn,
				      const struct x86_insn *x)
{
	const u8 modrm = x->modrm, push_modrm = modrm + (2 << 3);
	bool via_ebx = !is_64bit(x) && modrm == 0xa3;
	const u8 *before;
	u32 previous;

	if (path->generated)
		return generated_jump(path, insn, x);
	if (has_index(x))
		return UNWIND_FLOW_STOP;
	if (!is_fixed_address(x) && !via_ebx)
		return UNWIND_FLOW_INDIRECT;

	before = unwind_code_peek(insn, path->ip - 6, 6);
	if (!before || before[0] != 0xff || before[1] != push_modrm)
		return UNWIND_FLOW_TAIL_CALL;

	previous = (u32)x->disp - x->word_size + (is_64bit(x) ? x->length : 0);
	if (get_unaligned_le32(before + 2) != previous)
		return UNWIND_FLOW_STOP;

	move_sp(path, x, 2);
	return UNWIND_FLOW_TAIL_CALL;
}

/* The kernel has only one ABI's numbers under their names. */
static enum unwind_flow system_call(struct unwind_path *path, const struct x86_insn *x)
{
	/* exit_group, rt_sigreturn and sigreturn */
	static const u8 final_64[] = { 231, 15 }, final_32[] = { 252, 173, 119 };
	const int nr_exit = is_64bit(x) ? 60 : 1;
	struct unwind_value nr = get(path, x, AX);

	clobber(path, x, AX);
	if (unwind_is_constant(nr, nr_exit))
		return UNWIND_FLOW_EXIT;
	if (nr.kind == UNWIND_VALUE_CONSTANT && nr.offset == (u8)nr.offset &&
	    (is_64bit(x) ? memchr(final_64, nr.offset, sizeof(final_64)) :
			 memchr(final_32, nr.offset, sizeof(final_32))))
		return UNWIND_FLOW_STOP;
	return UNWIND_FLOW_NEXT;
}

/* Return: false unless this is a move or a sum of whole words, and has been applied. */
static bool word_operation(struct unwind_path *path, const struct x86_insn *x, u8 opcode)
{
	s64 imm = x->imm;

	switch (opcode) {
	case 0x01:	/* add */
	case 0x29:	/* sub */
		if (!rm_is_reg(x))
			return false;
		set_rm(path, x, unwind_add_scaled(get_rm(path, x), get(path, x, reg_field(x)),
						  opcode == 0x01 ? 1 : -1));
		return true;
	case 0x81:
	case 0x83:
		if (!rm_is_reg(x) || (group_op(x) != 0 && group_op(x) != 5))
			return false;
		set_rm(path, x, unwind_add(get_rm(path, x), group_op(x) ? -imm : imm));
		return true;
	case 0x89:	/* mov */
		set_rm(path, x, get(path, x, reg_field(x)));
		return true;
	case 0x8b:
		set(path, x, reg_field(x), get_rm(path, x));
		return true;
	case 0xc7:
		set_rm(path, x, unwind_constant(imm));
		return true;
	case 0x8d:	/* lea */
		set(path, x, reg_field(x), address(path, x));
		return true;
	}
	return false;
}

static enum unwind_flow one_byte_opcode(struct unwind_path *path, struct unwind_insn *insn,
					const struct x86_insn *x)
{
	u8 opcode = x->opcode;

	/* In 32-bit code, the long "nop" is "lea 0(%esi), %esi". */
	if (opcode == 0x8d && !is_64bit(x) && !x->disp && reg_field(x) == SI &&
	    (has_sib(x) ? x->sib == 0x26 : rm_field(x) == SI))
		return UNWIND_FLOW_PADDING;

	if (x->operand_size == x->word_size && word_operation(path, x, opcode))
		return UNWIND_FLOW_NEXT;

	switch (opcode) {
	case 0x00:	/* Zeroes are padding or data. */
		if (!x->modrm)
			return UNWIND_FLOW_STOP;
		break;
	case 0x31:	/* xor */
		if (!rm_is_reg(x) || x->operand_size == 2 || reg_field(x) != rm_field(x))
			break;
		set(path, x, reg_field(x), unwind_constant(0));
		return UNWIND_FLOW_NEXT;
	case 0x50 ... 0x57:
		if (puts_return_address_back(path, insn, x, get(path, x, extend_b(x, opcode))))
			return UNWIND_FLOW_NEXT;
		return push(path, x, get(path, x, extend_b(x, opcode)));
	case 0x58 ... 0x5f:
		return pop(path, x, extend_b(x, opcode));
	case 0x68:
	case 0x6a:
	case 0x9c:	/* pushf */
		return push(path, x, UNWIND_UNKNOWN);
	case 0x8f:
		return pop(path, x, POP_TO_RM);
	case 0x9d:	/* popf */
		move_sp(path, x, 1);
		return x->prefix ? UNWIND_FLOW_STOP : UNWIND_FLOW_NEXT;
	case 0xe0 ... 0xe2:	/* loop */
		clobber(path, x, CX);
		fallthrough;
	case 0xe3:
	case 0x70 ... 0x7f:
		return relative(path, insn, x, UNWIND_FLOW_BRANCH);
	case 0x80 ... 0x83:
		if (group_op(x) == 7)	/* cmp */
			return UNWIND_FLOW_NEXT;
		break;
	case 0x90:
		/* A "nop" of one byte also follows calls in Go, and without optimisation. */
		if (extend_b(x, opcode) == AX)
			return x->length == 1 ? UNWIND_FLOW_NEXT : UNWIND_FLOW_PADDING;
		break;
	case 0xa4 ... 0xa7:	/* string operations */
	case 0xaa ... 0xaf:
		clobber(path, x, SI);
		clobber(path, x, DI);
		return apply_writes(path, x, W_AX | W_CX);
	case 0xb0:	/* musl puts the number of a system call in %al. */
		if (x->rex || !unwind_is_constant(get(path, x, AX), 0))
			break;
		set(path, x, AX, unwind_constant((u8)x->imm));
		return UNWIND_FLOW_NEXT;
	case 0xb8 ... 0xbf:
		if (x->operand_size == 8 && path->generated) {
			set(path, x, extend_b(x, opcode),
			    unwind_near(path, get_unaligned_le64(insn->bytes + x->length - 8)));
			return UNWIND_FLOW_NEXT;
		}
		if (x->operand_size != 4 || x->imm < 0)
			break;
		set(path, x, extend_b(x, opcode), unwind_constant(x->imm));
		return UNWIND_FLOW_NEXT;
	case 0xc2:
		if (path->generated)
			insn->popped = x->imm;
		fallthrough;
	case 0xc3:
		return UNWIND_FLOW_RETURN;
	case 0xc9:	/* leave */
		set(path, x, SP, get(path, x, BP));
		return pop(path, x, BP);
	case 0xcd:
		if (!is_64bit(x) && (u8)x->imm == 0x80)
			return system_call(path, x);
		break;
	case 0xe8:
		return direct_call(path, insn, x);
	case 0xe9:
	case 0xeb:
		return relative(path, insn, x, UNWIND_FLOW_JUMP);
	case 0xf6:
	case 0xf7:
		if (group_op(x) < 2)	/* test */
			return UNWIND_FLOW_NEXT;
		if (group_op(x) >= 4)	/* mul, div */
			return apply_writes(path, x, W_AX | W_DX);
		break;
	case 0xff:
		switch (group_op(x)) {
		case 0 ... 1:
			break;
		case 2:
			clobber(path, x, AX);
			/* i386 enters the kernel by "call *%gs:0x10", which needs no frame. */
			if (!is_64bit(x) && x->prefix == INAT_PFX_GS)
				return UNWIND_FLOW_NEXT;
			return UNWIND_FLOW_CALL;
		case 4:
			return indirect_jump(path, insn, x);
		case 6:
			return push(path, x, UNWIND_UNKNOWN);
		default:
			return UNWIND_FLOW_STOP;
		}
	}
	return apply_writes(path, x, one_byte_writes[opcode]);
}

/* Return: what an SSE, AVX or BMI instruction writes. */
static u8 vector_writes(const struct x86_insn *x)
{
	switch (x->map << 8 | x->opcode) {
	case 0x12c ... 0x12d:	/* conversions to an integer */
	case 0x178 ... 0x179:
		return x->prefix == INAT_PFX_REPE || x->prefix == INAT_PFX_REPNE ? W_REG : 0;
	case 0x17e:		/* movd */
		return x->prefix == INAT_PFX_REPE ? 0 : W_RM;
	case 0x150:		/* movmskps */
	case 0x193:		/* kmov */
	case 0x1c5:		/* pextrw */
	case 0x1d7:		/* pmovmskb */
	case 0x2e0 ... 0x2ff:	/* movbe, crc32, adcx, BMI */
	case 0x3f0:		/* rorx */
		return W_REG;
	case 0x314 ... 0x317:	/* pextr */
		return W_RM;
	case 0x361:		/* pcmpestri */
	case 0x363:
		return W_CX;
	}
	return x->map >= 1 && x->map <= 3 ? 0 : TRAPS;
}

static enum unwind_flow escaped_opcode(struct unwind_path *path, struct unwind_insn *insn,
				       const struct x86_insn *x)
{
	u8 opcode = x->opcode;

	if (x->map == 1 && !x->vex) {
		switch (opcode) {
		case 0x05:
			return system_call(path, x);
		case 0x1e:	/* endbr */
		case 0x1f:	/* nop */
			path->in_hotspot |= x->disp != 0;
			return UNWIND_FLOW_PADDING;
		case 0x80 ... 0x8f:
			return relative(path, insn, x, UNWIND_FLOW_BRANCH);
		case 0xa2:	/* cpuid */
			clobber(path, x, BX);
			return apply_writes(path, x, W_AX | W_CX | W_DX);
		case 0xba:
			if (group_op(x) == 4)	/* bt */
				return UNWIND_FLOW_NEXT;
		}
		if (two_byte_writes[opcode])
			return apply_writes(path, x, two_byte_writes[opcode]);
	}

	/* blsr and the like, and mulx, write the register that the prefix names. */
	if (x->map == 2 && x->vex && (opcode == 0xf3 || opcode == 0xf6)) {
		clobber(path, x, X86_VEX_V(~x->vex));
		if (opcode == 0xf3)
			return UNWIND_FLOW_NEXT;
	}
	return apply_writes(path, x, vector_writes(x));
}

/*
 * Code in a file may have any pointer in %rbp. But it seldom moves whole registers from and to far
 * below that, as the part of V8 does that is generated when it is built.
 */
static bool uses_local(struct unwind_path *path, const struct x86_insn *x)
{
	if (rm_field(x) != BP || !X86_MODRM_MOD(x->modrm) || !is_64bit(x) || x->opcode == 0x8d)
		return false;
	if (path->generated)
		return true;
	if (x->operand_size != 8 || x->map || (x->opcode | 2) != 0x8b || x->disp > -32)
		return false;
	if (path->has_spilled)
		return true;

	path->has_spilled = true;
	return false;
}

enum unwind_flow arch_unwind_code_step(struct unwind_path *path, struct unwind_insn *insn)
{
	struct decoder {
		struct x86_insn	fields;
		struct insn	full;
	} *decoder = (struct decoder *)insn->decoder;
	struct x86_insn *x = &decoder->fields;
	int word_size = path->abi->word_size;

	BUILD_BUG_ON(sizeof(*decoder) > sizeof(insn->decoder));

	insn->work = WORK_PER_INSN;
	if (insn->size < MAX_INSN_SIZE || !x86_insn_decode_usual(x, word_size, insn->bytes)) {
		insn->work += WORK_PER_FULL_DECODE;
		if (!x86_insn_decode_any(x, word_size, insn->bytes, insn->size, &decoder->full))
			return UNWIND_FLOW_STOP;
	}
	insn->length = x->length;

	if (x->disp < 0 && uses_local(path, x))
		unwind_path_note_local(path, x->disp);

	return x->map || x->vex ? escaped_opcode(path, insn, x) : one_byte_opcode(path, insn, x);
}

unsigned long arch_unwind_code_callee(const struct unwind_path *path, struct unwind_insn *insn)
{
	const u8 *call = unwind_code_peek(insn, path->ip - 5, 5);

	return call && call[0] == 0xe8 ? path->ip + (s32)get_unaligned_le32(call + 1) : 0;
}

/* "endbr", "sub $n, %rsp", or the push of a callee-saved register. */
static bool starts_prologue(const u8 *code, bool wide)
{
	switch (code[0]) {
	case 0x53:
	case 0x55:
		return true;
	case 0x56 ... 0x57:
		return !wide;
	case 0x41:
		return wide && code[1] >= 0x54 && code[1] <= 0x57;
	case 0x48:
		return wide && (code[1] | 2) == 0x83 && code[2] == 0xec;
	case 0x81:
	case 0x83:
		return !wide && code[1] == 0xec;
	case 0xf3:
		return (get_unaligned_le32(code) | BIT(24)) == 0xfb1e0ff3;
	}
	return false;
}

/* "push %rbp; mov %rsp, %rbp". Go has a check of its stack before this. */
static bool starts_frame_record(const u8 *code, bool wide)
{
	return wide && get_unaligned_le32(code) == 0xe5894855;
}

/* Do the bytes before @code look like padding, or like the last instruction of a function? */
static bool follows_function(const u8 *code, unsigned long addr)
{
	switch (code[-1]) {
	case 0x00:	/* the end of a long "nop" */
	case 0x90:
	case 0xcc:
		return code[-1] || code[-2] == 0x00 || code[-2] == 0x40 || code[-2] == 0x1f ||
		       code[-2] == 0x26 || code[-2] == 0x76;
	case 0xc3:	/* "ret", but also the ModRM byte of a "mov" to %rbx */
		return code[-2] != 0x89;
	}
	return (code[-5] == 0xe8 && !(addr % 16)) || code[-5] == 0xe9 || code[-2] == 0xeb ||
	       (code[-2] == 0xff && (code[-1] & 0xf8) == 0xe0) ||	/* jmp *%reg */
	       (code[-2] == 0x0f && code[-1] == 0x0b);			/* ud2 */
}

int arch_unwind_code_last_opening(const struct unwind_abi *abi, const u8 *code, int size,
				  unsigned long addr, bool first)
{
	bool wide = abi->word_size == 8;

	while (--size >= 0) {
		if (wide && hotspot_is_stack_bang(code + size))
			break;
		if (starts_prologue(code + size, wide) &&
		    (!first || code[size] == 0xf3 || starts_frame_record(code + size, wide) ||
		     follows_function(code + size, addr + size)))
			break;
	}
	return size;
}

int arch_unwind_code_find_epilogue(const struct unwind_path *path, const u8 *code, int size,
				   bool backwards)
{
	if (path->abi->word_size != 8)
		return INT_MAX;
	return hotspot_find_epilogue(path, code, size, backwards);
}

/* From a system call to the last branch on its result, and back to where its number is set. */
#define CLONE_TAIL	12
#define CLONE_SETUP	36

static bool sets_clone_number(const u8 *code, bool wide)
{
	u32 clone = wide ? 56 : 120, clone3 = 435, imm = get_unaligned_le32(code + 1);

	return (code[0] == 0xb8 && (imm == clone || imm == clone3)) ||	/* mov $imm, %eax */
	       (code[0] == 0xb0 && code[1] == clone);			/* mov $imm, %al */
}

bool arch_unwind_code_after_clone(const struct unwind_path *path, struct unwind_insn *insn)
{
	const int size = CLONE_SETUP + CLONE_TAIL;
	const u8 *code = unwind_code_peek(insn, path->ip - size, size + 4);
	bool wide = path->abi->word_size == 8;

	for (int at = CLONE_SETUP; code && at <= size - 2; at++) {
		if (get_unaligned_be16(code + at) != (wide ? 0x0f05 : 0xcd80))
			continue;
		for (int i = at - CLONE_SETUP; i < at; i++) {
			if (sets_clone_number(code + i, wide))
				return true;
		}
	}
	return false;
}
