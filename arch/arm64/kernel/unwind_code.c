// SPDX-License-Identifier: GPL-2.0
/*
 * What A64 instructions do to the registers and the stack, for unwind rules that are read
 * from code.
 */
#include <linux/bitops.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>
#include <linux/unwind_code_arch.h>

#include <asm/insn.h>

#define WORK_PER_INSN		85

/* An instruction's 31 is either SP or the zero register, and DWARF's is SP. */
#define SP			31
#define LR			30
#define FP			29
#define IP0			16
#define IP1			17
#define SYSCALL_NR		8

#define NR_EXIT			93
#define NR_EXIT_GROUP		94
#define NR_RT_SIGRETURN		139
#define NR_CLONE		220
#define NR_CLONE3		435

#define BTI_C			0xd503245f
#define PACIASP			0xd503233f
#define PACIBSP			0xd503237f
#define MOV_X29_0		0xd280001d
#define PUSH_X16_X30		0xa9bf7bf0
#define STR_X30_SP		0xf90003fe

/* HotSpot's instructions, and the register that brings a caller's SP into its interpreter. */
#define HOTSPOT_CALLER_SP	19
#define LDR_X9_X21_W9		0xf8695aa9
#define LDR_X9_X9_W8		0xf8685929
#define LDR_X8_X12		0xf9400188
#define STUR_X29_16		0xf81f03a0
#define AND_SP_16		0x927cec1f
#define CMP_SP_X8		0xeb2863ff
#define LDP_FP_LR		0xa9407bfd
#define STR_XZR_X28		0xf900039f
#define POP_FP_LR		0xa8c17bfd
#define ADD_SP_SP		0x910003ff

static u32 field(u32 code, int low, int width)
{
	return code >> low & GENMASK(width - 1, 0);
}

static s64 signed_field(u32 code, int low, int width)
{
	return sign_extend64(code >> low, width - 1);
}

static unsigned int rd(u32 code)
{
	return field(code, 0, 5);
}

static unsigned int rn(u32 code)
{
	return field(code, 5, 5);
}

static unsigned int rm(u32 code)
{
	return field(code, 16, 5);
}

static bool is_64bit(u32 code)
{
	return code & BIT(31);
}

/* These two take 31 for the zero register. */
static struct unwind_value get(const struct unwind_path *path, unsigned int reg)
{
	return reg == SP ? unwind_constant(0) : path->regs[reg];
}

static void set(struct unwind_path *path, unsigned int reg, struct unwind_value value)
{
	if (reg != SP)
		path->regs[reg] = value;
}

static void data_immediate(struct unwind_path *path, u32 code)
{
	struct unwind_value value = UNWIND_UNKNOWN;
	s64 imm;

	if (aarch64_insn_is_add_imm(code) || aarch64_insn_is_sub_imm(code)) {
		imm = field(code, 10, 12) << (code & BIT(22) ? 12 : 0);
		/* Bit 23 makes it a sum with a memory tag. */
		if (is_64bit(code) && !(code & BIT(23)))
			value = unwind_add(path->regs[rn(code)], code & BIT(30) ? -imm : imm);
		unwind_path_set(path, rd(code), value);
		return;
	}
	if (aarch64_insn_is_and_imm(code) || aarch64_insn_is_orr_imm(code) ||
	    aarch64_insn_is_eor_imm(code)) {
		unwind_path_clobber(path, rd(code));
		return;
	}

	path->in_hotspot |= aarch64_insn_is_movk(code) && rd(code) == SP;

	/* The size of a large frame is put together in a register. */
	imm = field(code, 5, 16) << (code & BIT(21) ? 16 : 0);
	if (aarch64_insn_is_movz(code) && !(code & BIT(22))) {
		value = unwind_constant(imm);
	} else if (aarch64_insn_is_movk(code) && field(code, 21, 2) == 1) {
		value = get(path, rd(code));
		value = value.kind == UNWIND_VALUE_CONSTANT && value.offset >= 0 ?
			unwind_constant(imm | (u16)value.offset) : UNWIND_UNKNOWN;
	}
	set(path, rd(code), value);
}

static void data_register(struct unwind_path *path, u32 code)
{
	struct unwind_value value = UNWIND_UNKNOWN;

	if (aarch64_insn_is_add_ext(code) || aarch64_insn_is_sub_ext(code)) {
		/* The register is taken as it is: "uxtx #0". */
		if (is_64bit(code) && field(code, 10, 6) == 0x18)
			value = unwind_add_scaled(path->regs[rn(code)], get(path, rm(code)),
						  code & BIT(30) ? -1 : 1);
		unwind_path_set(path, rd(code), value);
		return;
	}

	/* A conditional comparison has flags in the place of a destination. */
	if (field(code, 21, 8) == 0xd2)
		return;

	if (aarch64_insn_is_mov_reg(code) && is_64bit(code))
		value = get(path, rm(code));
	set(path, rd(code), value);
}

/* A load or store of one register or two, at an offset that is in the instruction. */
static void transfer(struct unwind_path *path, u32 code, bool pair, s64 offset, int indexing)
{
	enum { POST_INDEX = 1, PRE_INDEX = 3 };
	bool whole = pair ? field(code, 30, 2) == 2 : field(code, 30, 2) == 3 && !(code & BIT(23));
	struct unwind_value base = path->regs[rn(code)];
	struct unwind_value addr = indexing == POST_INDEX ? base : unwind_add(base, offset);
	bool load = pair ? code & BIT(22) : field(code, 22, 2);

	if (path->generated && rn(code) == FP && indexing != POST_INDEX && indexing != PRE_INDEX)
		unwind_path_note_local(path, offset);

	if (indexing == POST_INDEX || indexing == PRE_INDEX)
		unwind_path_set(path, rn(code), unwind_add(base, offset));

	/* The register may be a vector, or stand for the kind of a prefetch. */
	if ((code & BIT(26)) || (!pair && field(code, 30, 2) == 3 && (code & BIT(23))))
		return;

	for (int i = 0; i <= pair; i++, addr = unwind_add(addr, 8)) {
		unsigned int reg = i ? field(code, 10, 5) : rd(code);

		if (load)
			set(path, reg, whole ? unwind_path_load(path, addr) : UNWIND_UNKNOWN);
		else if (whole)
			unwind_path_store(path, addr, get(path, reg));
	}
}

static void load_store(struct unwind_path *path, u32 code)
{
	bool vector = code & BIT(26);
	int size = field(code, 30, 2);

	if (field(code, 27, 3) == 5) {
		/* A pair of vectors has 4, 8 or 16 bytes in each, and one of tags has 16. */
		int scale = vector ? 2 + size : size == 1 && !(code & BIT(22)) ? 4 : 2 + size / 2;

		transfer(path, code, true, signed_field(code, 15, 7) * (1 << scale),
			 field(code, 23, 2));
	} else if (field(code, 27, 3) == 7 && (code & BIT(24))) {
		transfer(path, code, false, field(code, 10, 12) << size, 0);
	} else if (field(code, 27, 3) == 7 && !(code & BIT(21))) {
		transfer(path, code, false, signed_field(code, 12, 9), field(code, 10, 2));
	} else if (vector && field(code, 27, 3) == 1 && (code & BIT(23))) {
		/* ld1 and st1 move their base by a register, or by as much as they transfer. */
		static const u8 nr_vectors[16] = { [0] = 4, [2] = 4, [4] = 3, [6] = 3,
						   [7] = 1, [8] = 2, [10] = 2 };
		int bytes = nr_vectors[field(code, 12, 4)] * (code & BIT(30) ? 16 : 8);

		unwind_path_set(path, rn(code), rm(code) != SP || (code & BIT(24)) ?
				UNWIND_UNKNOWN : unwind_add(path->regs[rn(code)], bytes));
	} else if (field(code, 24, 8) == 0xd9 && (code & BIT(21)) && (code & BIT(10))) {
		/* A store of memory tags that moves its base. */
		unwind_path_set(path, rn(code),
				unwind_add(path->regs[rn(code)], signed_field(code, 12, 9) * 16));
	} else if (!vector && !aarch64_insn_is_prfm_lit(code)) {
		/* Atomics, literals and indexed accesses. Taking a store for a load is safe. */
		if (!aarch64_insn_is_str_reg(code))
			set(path, rd(code), UNWIND_UNKNOWN);
		if (field(code, 24, 6) == 8)
			set(path, rm(code), UNWIND_UNKNOWN);
	}
}

/* Of the instructions for vectors, only a few write a general register. */
static void vector_operation(struct unwind_path *path, u32 code)
{
	bool to_integer = (code & 0x5f20fc00) == 0x1e200000 && !(0x8c & BIT(field(code, 16, 3)));
	bool to_fixed_point = (code & 0x5f260000) == 0x1e000000 && !(code & BIT(29));
	bool from_lane = (code & 0xbfe0ec00) == 0x0e002c00;

	if (to_integer || to_fixed_point || from_lane)
		set(path, rd(code), UNWIND_UNKNOWN);
}

/* addvl, addpl */
static bool adds_vector_length(u32 code)
{
	return (code & 0xffa0f000) == 0x04205000;
}

static void sve_operation(struct unwind_path *path, u32 code)
{
	if (adds_vector_length(code))
		unwind_path_clobber(path, rd(code));
	else if ((code & 0xffa0f000) == 0x04a05000 ||	/* rdvl */
		 (code & 0xff20e000) == 0x0420e000)	/* cntd, incd and the like */
		set(path, rd(code), UNWIND_UNKNOWN);
}

/*
 * HotSpot's interpreter has a piece of code for each bytecode, from which no path leads to a
 * return. A piece ends by jumping to what it has loaded from a table. Or it calls a method: it
 * notes its SP by "stur reg, [x29, -16]", and ends in "ldr x8, [x12, offset]; br x8".
 */
static bool ends_bytecode(const struct unwind_path *path, struct unwind_insn *insn)
{
	const u8 *before = unwind_code_peek(insn, path->ip - 8, 8);
	u32 load;

	if (!before)
		return false;

	load = get_unaligned_le32(before + 4);
	return load == LDR_X9_X21_W9 || load == LDR_X9_X9_W8 ||
	       ((load & 0xffc003ff) == LDR_X8_X12 &&
		(get_unaligned_le32(before) & ~31) == STUR_X29_16);
}

/* Just before it returns, the interpreter aligns the SP of its caller, who had it aligned. */
static bool restores_sp(const struct unwind_insn *insn, u32 code)
{
	return (code & ~(31 << 5)) == AND_SP_16 && insn->size >= 2 * AARCH64_INSN_SIZE &&
	       aarch64_insn_is_ret(get_unaligned_le32(insn->bytes + AARCH64_INSN_SIZE));
}

/*
 * A trace of LuaJIT's never returns. It runs in the frame of the interpreter, which has a record.
 * Its guards call "str x30, [sp]; bl handler", which lies just before them.
 */
static void note_trace_exit(struct unwind_path *path, struct unwind_insn *insn)
{
	const u8 *exit;

	if (path->ip - insn->target > SZ_4K)
		return;

	exit = unwind_code_peek(insn, insn->target, 2 * AARCH64_INSN_SIZE);
	if (exit && get_unaligned_le32(exit) == STR_X30_SP &&
	    aarch64_insn_is_bl(get_unaligned_le32(exit + AARCH64_INSN_SIZE)))
		unwind_path_note_local(path, -8 * U8_MAX);
}

static enum unwind_flow generated_jump(struct unwind_path *path, struct unwind_insn *insn, u32 code)
{
	if (ends_bytecode(path, insn))
		return unwind_path_leave_interpreter(path, insn, LR, HOTSPOT_CALLER_SP);

	insn->target = unwind_address(path, get(path, rn(code)));
	return insn->target ? UNWIND_FLOW_JUMP : UNWIND_FLOW_INDIRECT;
}

/*
 * A PLT and a linker's veneer end in a jump through x16 or x17, which starts with "adrp x16".
 * The head of a PLT first pushes two words, which the dynamic linker drops.
 */
static enum unwind_flow indirect_jump(struct unwind_path *path, struct unwind_insn *insn, u32 code)
{
	const int reach = 5;
	const u8 *before;

	if (path->generated)
		return generated_jump(path, insn, code);
	if (rn(code) != IP0 && rn(code) != IP1)
		return UNWIND_FLOW_INDIRECT;

	before = unwind_code_peek(insn, path->ip - reach * AARCH64_INSN_SIZE,
				  reach * AARCH64_INSN_SIZE);
	for (int i = reach - 1; before && i > 0; i--) {
		u32 earlier = get_unaligned_le32(before + i * AARCH64_INSN_SIZE);

		if (aarch64_insn_is_adrp(earlier) && rd(earlier) == IP0) {
			earlier = get_unaligned_le32(before + (i - 1) * AARCH64_INSN_SIZE);
			if (earlier == PUSH_X16_X30)
				unwind_path_set_sp(path, unwind_add(path->regs[SP], 16));
			return UNWIND_FLOW_TAIL_CALL;
		}
		if (!aarch64_insn_is_add_imm(earlier) && !aarch64_insn_is_ldr_imm(earlier) &&
		    !aarch64_insn_is_hint(earlier))
			break;
	}
	return UNWIND_FLOW_INDIRECT;
}

static enum unwind_flow system_call(struct unwind_path *path)
{
	struct unwind_value nr = path->regs[SYSCALL_NR];

	set(path, 0, UNWIND_UNKNOWN);
	if (unwind_is_constant(nr, NR_EXIT))
		return UNWIND_FLOW_EXIT;
	if (unwind_is_constant(nr, NR_EXIT_GROUP) || unwind_is_constant(nr, NR_RT_SIGRETURN))
		return UNWIND_FLOW_STOP;
	return UNWIND_FLOW_NEXT;
}

static enum unwind_flow branch_or_system(struct unwind_path *path, struct unwind_insn *insn,
					 u32 code)
{
	if (aarch64_insn_is_b(code) || aarch64_insn_is_bl(code)) {
		insn->target = path->ip + signed_field(code, 0, 26) * AARCH64_INSN_SIZE;
		if (path->generated && aarch64_insn_is_bl(code))
			note_trace_exit(path, insn);
		return aarch64_insn_is_b(code) ? UNWIND_FLOW_JUMP : UNWIND_FLOW_CALL;
	}
	if (aarch64_insn_is_bcond(code) || aarch64_insn_is_cbz(code) ||
	    aarch64_insn_is_cbnz(code)) {
		insn->target = path->ip + signed_field(code, 5, 19) * AARCH64_INSN_SIZE;
		return UNWIND_FLOW_BRANCH;
	}
	if (aarch64_insn_is_tbz(code) || aarch64_insn_is_tbnz(code)) {
		insn->target = path->ip + signed_field(code, 5, 14) * AARCH64_INSN_SIZE;
		return UNWIND_FLOW_BRANCH;
	}

	if (aarch64_insn_is_ret(code) && rn(code) != SP) {
		insn->link = rn(code);
		return UNWIND_FLOW_RETURN;
	}
	if (aarch64_insn_is_ret_auth(code))
		return UNWIND_FLOW_RETURN;
	if (aarch64_insn_is_blr(code) || aarch64_insn_is_blr_auth(code))
		return UNWIND_FLOW_CALL;
	if (aarch64_insn_is_br(code) || aarch64_insn_is_br_auth(code))
		return indirect_jump(path, insn, code);
	if (aarch64_insn_is_svc(code))
		return system_call(path);

	/* Hints sign and authenticate LR, but the walk strips every return address. */
	if (field(code, 22, 10) != 0x354)
		return UNWIND_FLOW_STOP;
	if (code & BIT(21))
		set(path, rd(code), UNWIND_UNKNOWN);
	return UNWIND_FLOW_NEXT;
}

enum unwind_flow arch_unwind_code_step(struct unwind_path *path, struct unwind_insn *insn)
{
	u32 code;

	insn->work = WORK_PER_INSN;
	if (insn->size < AARCH64_INSN_SIZE || path->ip % AARCH64_INSN_SIZE)
		return UNWIND_FLOW_STOP;
	insn->length = AARCH64_INSN_SIZE;
	code = get_unaligned_le32(insn->bytes);

	/* The main encoding table, as in <asm/insn.h>. */
	switch (field(code, 25, 4)) {
	case 0x0:
		/* "udf", or else SME. */
		return is_64bit(code) ? UNWIND_FLOW_NEXT : UNWIND_FLOW_STOP;
	case 0x1:
	case 0x3:
		return UNWIND_FLOW_STOP;
	case 0x2:
		sve_operation(path, code);
		break;
	case 0x8 ... 0x9:
		/* A program or a thread starts by ending the chain of frame records. */
		if (code == MOV_X29_0 && !path->generated)
			return UNWIND_FLOW_STOP;
		if (path->generated && restores_sp(insn, code))
			unwind_path_set_sp(path, get(path, rn(code)));
		else
			data_immediate(path, code);
		break;
	case 0xa ... 0xb:
		return branch_or_system(path, insn, code);
	case 0x5:
	case 0xd:
		data_register(path, code);
		break;
	case 0x7:
	case 0xf:
		vector_operation(path, code);
		break;
	default:
		load_store(path, code);
	}
	return UNWIND_FLOW_NEXT;
}

/* Only a call without a frame is looked into, and a link register rules that out. */
unsigned long arch_unwind_code_callee(const struct unwind_path *path, struct unwind_insn *insn)
{
	const unsigned long addr = path->ip - AARCH64_INSN_SIZE;
	const u8 *call = unwind_code_peek(insn, addr, AARCH64_INSN_SIZE);
	u32 code = call ? get_unaligned_le32(call) : 0;

	return aarch64_insn_is_bl(code) ? addr + signed_field(code, 0, 26) * AARCH64_INSN_SIZE : 0;
}

/* A store that first moves its base, be it of general registers or of vectors. */
static bool is_push(u32 code)
{
	return (code & 0x3bc00000) == 0x29800000 || (code & 0x3b600c00) == 0x38000c00;
}

int arch_unwind_code_last_opening(const struct unwind_abi *abi, const u8 *code, int size,
				  unsigned long addr, bool first)
{
	while ((size -= AARCH64_INSN_SIZE) >= 0) {
		u32 insn = get_unaligned_le32(code + size);

		if (insn == BTI_C || insn == PACIASP || insn == PACIBSP ||
		    (adds_vector_length(insn) && rd(insn) == SP))
			return size;
		if (rn(insn) != SP)
			continue;
		if (aarch64_insn_is_sub_imm(insn) || aarch64_insn_is_sub_ext(insn) ?
		    rd(insn) == SP : is_push(insn))
			return size;
	}
	return -1;
}

/*
 * Two instructions take the frame down. Then come "ldr x8, [x28, offset]; cmp sp, x8" before a
 * return, or a jump that passes an exception on. In C1's code, "str xzr, [x28, offset]" has just
 * taken that from the thread. Return: whether the two start at @code.
 */
static bool is_epilogue(const struct unwind_path *path, const u8 *code)
{
	u32 first = get_unaligned_le32(code), second = get_unaligned_le32(code + 4);

	if (!((first & 0xffc07fff) == LDP_FP_LR && (second & 0xffc003ff) == ADD_SP_SP) &&
	    !((first & 0xffc003ff) == ADD_SP_SP && second == POP_FP_LR))
		return false;
	return path->in_hotspot || get_unaligned_le32(code + 12) == CMP_SP_X8 ||
	       (get_unaligned_le32(code - 4) & 0xffc003ff) == STR_XZR_X28;
}

int arch_unwind_code_find_epilogue(const struct unwind_path *path, const u8 *code, int size,
				   bool backwards)
{
	const int step = backwards ? -AARCH64_INSN_SIZE : AARCH64_INSN_SIZE;
	const int end = backwards ? step : size;

	for (int at = backwards ? size + step : 0; at != end; at += step) {
		u32 insn = get_unaligned_le32(code + at);

		if (!insn && !get_unaligned_le64(code + (at & ~7)))
			return INT_MAX;
		if (rn(insn) == SP && is_epilogue(path, code + at))
			return at;
	}
	return size;
}

/* In instructions: from "svc" to the last branch on its result, and back to its number. */
#define CLONE_TAIL	3
#define CLONE_SETUP	6

bool arch_unwind_code_after_clone(const struct unwind_path *path, struct unwind_insn *insn)
{
	const int count = CLONE_SETUP + CLONE_TAIL;
	const u8 *before = unwind_code_peek(insn, path->ip - count * AARCH64_INSN_SIZE,
					    count * AARCH64_INSN_SIZE);
	bool is_clone = false;

	for (int i = 0; before && i < count; i++) {
		u32 code = get_unaligned_le32(before + i * AARCH64_INSN_SIZE);

		if (aarch64_insn_is_movz(code) && rd(code) == SYSCALL_NR)
			is_clone = field(code, 5, 16) == NR_CLONE ||
				   field(code, 5, 16) == NR_CLONE3;
		if (is_clone && i >= CLONE_SETUP && aarch64_insn_is_svc(code))
			return true;
	}
	return false;
}
