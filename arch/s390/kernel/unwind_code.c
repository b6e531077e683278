// SPDX-License-Identifier: GPL-2.0
/*
 * What z/Architecture instructions do to the registers and the stack, for unwind rules that
 * are read from code.
 */
#include <linux/bitops.h>
#include <linux/unaligned.h>
#include <linux/unwind_code_arch.h>

#include <asm/dis.h>

#define WORK_PER_INSN		70

#define RA			14
#define SP			15

/* The masks of a branch on condition. */
#define NEVER			0
#define ALWAYS			15

#define NR_EXIT			1
#define NR_SIGRETURN		119
#define NR_CLONE		120
#define NR_RT_SIGRETURN		173
#define NR_EXIT_GROUP		248
#define NR_CLONE3		435

#define SVC(nr)			(0x0a00 | (nr))
#define LGHI_R1(imm)		(0xa7190000 | (imm))
#define LARL_R1			0xc010

/* The DWARF numbers of the floating-point registers, in which a leaf saves general ones. */
static const u8 dwarf_fpr[16] = { 16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31 };

/* Return: the four bits of an instruction that start at bit 4 * @index, as the manual counts. */
static unsigned int nibble(const u8 *code, int index)
{
	return code[index / 2] >> (index % 2 ? 0 : 4) & 15;
}

/* Return: the opcode as the manual writes it, with two, three or four hexadecimal digits. */
static unsigned int opcode(const u8 *code)
{
	switch (code[0]) {
	case 0xa5:
	case 0xa7:
	case 0xc0 ... 0xcc:
		return code[0] << 4 | nibble(code, 3);
	case 0x01:
	case 0xb2 ... 0xb3:
	case 0xb9:
	case 0xe5:
		return code[0] << 8 | code[1];
	case 0xe3:
	case 0xe6 ... 0xe7:
	case 0xeb ... 0xed:
		return code[0] << 8 | code[5];
	}
	return code[0];
}

static s16 imm16(const u8 *code)
{
	return get_unaligned_be16(code + 2);
}

static s32 imm32(const u8 *code)
{
	return get_unaligned_be32(code + 2);
}

/* Return: the address of a second operand, with a displacement of 12 bits or of 20. */
static struct unwind_value address(const struct unwind_path *path, const u8 *code,
				   unsigned int index)
{
	unsigned int base = nibble(code, 4);
	s32 disp = imm16(code) & 0xfff;

	if (insn_length(code[0]) == 6)
		disp += (s8)code[4] * 4096;

	/* Register 0 stands for none, and either field may name the only register. */
	if (base && index)
		return UNWIND_UNKNOWN;
	return base | index ? unwind_add(path->regs[base | index], disp) : unwind_constant(disp);
}

static void move_multiple(struct unwind_path *path, const u8 *code, bool load)
{
	struct unwind_value addr = address(path, code, 0);
	unsigned int reg = nibble(code, 2);

	for (;; reg = (reg + 1) % 16, addr = unwind_add(addr, 8)) {
		if (load)
			unwind_path_set(path, reg, unwind_path_load(path, addr));
		else
			unwind_path_store(path, addr, path->regs[reg]);
		if (reg == nibble(code, 3))
			break;
	}
}

/*
 * Return: which nibble names the general register that an instruction writes, or 0. The
 * second register of a pair is left out, as are instructions that only the kernel has.
 * Code that changes SP, %r11 or %r14 with one of those has to restore it in any case.
 */
static int written_nibble(unsigned int op)
{
	switch (op) {
	case 0x10 ... 0x14: case 0x16 ... 0x18: case 0x1a ... 0x1f:
	case 0x43: case 0x48: case 0x4a ... 0x4c: case 0x54: case 0x56 ... 0x58:
	case 0x5a ... 0x5f: case 0x71: case 0x88 ... 0x8f: case 0x98: case 0xba: case 0xbf:
	case 0xa50 ... 0xa5f: case 0xa78 ... 0xa7d:
	case 0xc00 ... 0xc01: case 0xc06 ... 0xc0f: case 0xc20 ... 0xc2b:
	case 0xc42 ... 0xc46: case 0xc48: case 0xc4c ... 0xc4e: case 0xcc8 ... 0xccb:
	case 0xe302 ... 0xe31f: case 0xe32a: case 0xe332: case 0xe338 ... 0xe33c:
	case 0xe351 ... 0xe354: case 0xe356 ... 0xe358: case 0xe35a ... 0xe369:
	case 0xe373 ... 0xe378: case 0xe37a ... 0xe389: case 0xe38f ... 0xe3c2:
	case 0xe3c4 ... 0xe3c6: case 0xe3c8 ... 0xe3ca:
	case 0xe721: case 0xe727:
	case 0xeb0a ... 0xeb0d: case 0xeb14: case 0xeb1c ... 0xeb1d: case 0xeb30 ... 0xeb31:
	case 0xeb80 ... 0xeb81: case 0xeb96 ... 0xeb98: case 0xebdc ... 0xebe0: case 0xebe2:
	case 0xebe4 ... 0xebf2: case 0xebf4 ... 0xebfa:
	case 0xec42: case 0xec46 ... 0xec5d: case 0xecd8 ... 0xecdb:
		return 2;
	case 0xb222: case 0xb24f: case 0xb252: case 0xb38c:
	case 0xb398 ... 0xb39a: case 0xb39c ... 0xb39e: case 0xb3a8 ... 0xb3aa:
	case 0xb3ac ... 0xb3ae:
	case 0xb900 ... 0xb91d: case 0xb91f: case 0xb926 ... 0xb927: case 0xb964 ... 0xb96d:
	case 0xb974 ... 0xb989: case 0xb994 ... 0xb999: case 0xb9c0 ... 0xb9cb:
	case 0xb9d8 ... 0xb9db: case 0xb9e0 ... 0xb9fd:
		return 6;
	}
	return 0;
}

/* Return: false unless this is a move or a sum of whole words, and has been applied. */
static bool word_operation(struct unwind_path *path, const u8 *code, unsigned int op)
{
	struct unwind_value *regs = path->regs, value;
	unsigned int reg = nibble(code, 2);

	switch (op) {
	case 0x41:	/* la */
	case 0xe371:	/* lay */
		value = address(path, code, nibble(code, 3));
		break;
	case 0xa79:	/* lghi */
		value = unwind_constant(imm16(code));
		break;
	case 0xa7b:	/* aghi */
		value = unwind_add(regs[reg], imm16(code));
		break;
	case 0xc28:	/* agfi */
		value = unwind_add(regs[reg], imm32(code));
		break;
	case 0xecd9:	/* aghik */
		value = unwind_add(regs[nibble(code, 3)], imm16(code));
		break;
	case 0xb904:	/* lgr */
		reg = nibble(code, 6);
		value = regs[nibble(code, 7)];
		break;
	case 0xb3c1:	/* ldgr */
		reg = dwarf_fpr[nibble(code, 6)];
		value = regs[nibble(code, 7)];
		break;
	case 0xb3cd:	/* lgdr */
		reg = nibble(code, 6);
		value = regs[dwarf_fpr[nibble(code, 7)]];
		break;
	case 0xe304:	/* lg */
		value = unwind_path_load(path, address(path, code, nibble(code, 3)));
		break;
	case 0xe324:	/* stg */
		unwind_path_store(path, address(path, code, nibble(code, 3)), regs[reg]);
		return true;
	case 0xeb04:	/* lmg */
	case 0xeb24:	/* stmg */
		move_multiple(path, code, op == 0xeb04);
		return true;
	default:
		return false;
	}

	unwind_path_set(path, reg, value);
	return true;
}

static enum unwind_flow relative(const struct unwind_path *path, struct unwind_insn *insn,
				 s64 halfwords, unsigned int mask)
{
	insn->target = path->ip + 2 * halfwords;

	/* A branch into its own second half is how compilers write a trap. */
	if (mask == NEVER || halfwords == 1)
		return mask == ALWAYS ? UNWIND_FLOW_STOP : UNWIND_FLOW_NEXT;
	return mask == ALWAYS ? UNWIND_FLOW_JUMP : UNWIND_FLOW_BRANCH;
}

/* Every part of a PLT ends in "lg %r1,D(%r1)" and a jump, after a "larl %r1" and maybe a "mvc". */
static bool ends_plt(const struct unwind_path *path, struct unwind_insn *insn)
{
	const u8 *before = unwind_code_peek(insn, path->ip - 18, 18);

	return before && get_unaligned_be32(before + 12) >> 12 == 0xe3101 && before[17] == 0x04 &&
	       (get_unaligned_be16(before + 6) == LARL_R1 ||
		(get_unaligned_be16(before) == LARL_R1 && before[6] == 0xd2));
}

static enum unwind_flow jump_to_register(const struct unwind_path *path, struct unwind_insn *insn,
					 unsigned int reg, unsigned int mask)
{
	if (!reg || mask == NEVER)
		return UNWIND_FLOW_NEXT;
	if (reg == RA)
		return mask == ALWAYS ? UNWIND_FLOW_RETURN : UNWIND_FLOW_MAY_RETURN;
	if (mask != ALWAYS)
		return UNWIND_FLOW_NEXT;
	if (reg == 1 && ends_plt(path, insn))
		return UNWIND_FLOW_TAIL_CALL;

	/* Older compilers load the return address into %r4, ahead of the other registers. */
	if (reg == 4 && path->regs[reg].kind == UNWIND_VALUE_LOADED &&
	    path->regs[reg].base == path->regs[RA].base)
		return UNWIND_FLOW_RETURN;
	return UNWIND_FLOW_INDIRECT;
}

/* Only a branch that saves its address in %r14 is a call. Others skip a literal pool. */
static enum unwind_flow branch_and_save(struct unwind_path *path, struct unwind_insn *insn,
					unsigned int link, s64 halfwords)
{
	insn->target = path->ip + 2 * halfwords;
	if (link == RA)
		return UNWIND_FLOW_CALL;

	unwind_path_clobber(path, link);
	/* A call of a profiler's hook goes by %r0, and changes nothing else. */
	return link ? UNWIND_FLOW_JUMP : UNWIND_FLOW_NEXT;
}

static enum unwind_flow system_call(struct unwind_path *path, int nr)
{
	if (!nr && path->regs[1].kind == UNWIND_VALUE_CONSTANT)
		nr = path->regs[1].offset;
	unwind_path_clobber(path, 2);

	if (nr == NR_EXIT)
		return UNWIND_FLOW_EXIT;
	if (nr == NR_EXIT_GROUP || nr == NR_SIGRETURN || nr == NR_RT_SIGRETURN)
		return UNWIND_FLOW_STOP;
	return UNWIND_FLOW_NEXT;
}

enum unwind_flow arch_unwind_code_step(struct unwind_path *path, struct unwind_insn *insn)
{
	const u8 *code = insn->bytes;
	unsigned int op, first, second;

	insn->work = WORK_PER_INSN;
	if (insn->size < insn_length(code[0]) || path->ip % 2)
		return UNWIND_FLOW_STOP;
	insn->length = insn_length(code[0]);

	op = opcode(code);
	first = nibble(code, 2);
	second = nibble(code, 3);

	switch (op) {
	case 0x00:
		return UNWIND_FLOW_STOP;
	case 0x07:	/* bcr */
		return jump_to_register(path, insn, second, first);
	case 0x0a:	/* svc */
		return system_call(path, code[1]);
	case 0x0d:	/* basr */
		if (first == RA && second)
			return UNWIND_FLOW_CALL;
		unwind_path_clobber(path, first);
		/* mold's PLT jumps with "basr %r0,%r1". */
		return jump_to_register(path, insn, second, ALWAYS);
	case 0x47:	/* bc */
		return first == ALWAYS ? UNWIND_FLOW_STOP : UNWIND_FLOW_NEXT;
	case 0x4d:	/* bas */
		return first == RA ? UNWIND_FLOW_CALL : UNWIND_FLOW_STOP;
	case 0xa74:	/* brc */
		return relative(path, insn, imm16(code), first);
	case 0xc04:	/* brcl */
		return relative(path, insn, imm32(code), first);
	case 0xa75:	/* bras */
		return branch_and_save(path, insn, first, imm16(code));
	case 0xc05:	/* brasl */
		return branch_and_save(path, insn, first, imm32(code));
	case 0x84 ... 0x85:	/* brxh, brxle */
	case 0xa76 ... 0xa77:	/* brct, brctg */
	case 0xec44 ... 0xec45:	/* brxhg, brxlg */
		unwind_path_clobber(path, first);
		fallthrough;
	case 0xec64 ... 0xec65:	/* compare and branch relative */
	case 0xec76 ... 0xec77:
	case 0xec7c ... 0xec7f:
		return relative(path, insn, imm16(code), 1);
	case 0xece4 ... 0xece5:	/* compare and branch */
	case 0xecf6 ... 0xecf7:
	case 0xecfc ... 0xecff:
		return nibble(code, 4) == RA && !(imm16(code) & 0xfff) ? UNWIND_FLOW_MAY_RETURN :
									 UNWIND_FLOW_NEXT;
	case 0xeb04:
	case 0xeb24:
		insn->work += (((second - first) & 15) + 1) * 40;
	}

	if (!word_operation(path, code, op) && written_nibble(op))
		unwind_path_clobber(path, nibble(code, written_nibble(op)));
	return UNWIND_FLOW_NEXT;
}

/* Only a call without a frame is looked into, and a link register rules that out. */
unsigned long arch_unwind_code_callee(const struct unwind_path *path, struct unwind_insn *insn)
{
	const unsigned long addr = path->ip - 6;
	const u8 *call = unwind_code_peek(insn, addr, 6);

	/* brasl %r14 */
	return call && call[0] == 0xc0 && call[1] == 0xe5 ? addr + 2L * imm32(call) : 0;
}

int arch_unwind_code_last_opening(const struct unwind_abi *abi, const u8 *code, int size,
				  unsigned long addr, bool first)
{
	for (int at = size - 2; at >= 0; at -= 2) {
		const u8 *insn = code + at;

		if (insn[5] != 0x24 || nibble(insn, 4) != SP)
			continue;
		/* "stmg %rN,%r15,D(%r15)", or Go's "stg %r14,-D(%r15)". */
		if ((insn[0] == 0xeb && nibble(insn, 3) == SP) ||
		    (insn[0] == 0xe3 && insn[1] == RA << 4 && (s8)insn[4] < 0))
			return at;
	}
	return -1;
}

/* From "svc" to the last branch on its result, and back to where its number is set. */
#define CLONE_TAIL	20
#define CLONE_SETUP	4

bool arch_unwind_code_after_clone(const struct unwind_path *path, struct unwind_insn *insn)
{
	const int size = CLONE_SETUP + CLONE_TAIL;
	const u8 *before = unwind_code_peek(insn, path->ip - size, size);

	for (int at = CLONE_SETUP; before && at < size; at += 2) {
		u32 setup = get_unaligned_be32(before + at - CLONE_SETUP);
		u16 svc = get_unaligned_be16(before + at);

		if (svc == SVC(NR_CLONE) ||
		    (svc == SVC(0) && (setup == LGHI_R1(NR_CLONE) || setup == LGHI_R1(NR_CLONE3))))
			return true;
	}
	return false;
}

/* No way is known to tell an epilogue by its bytes. */
int arch_unwind_code_find_epilogue(const struct unwind_path *path, const u8 *code, int size,
				   bool backwards)
{
	return INT_MAX;
}
