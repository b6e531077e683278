/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Take an instruction apart for unwind_code.c.
 *
 * insn_decode() takes about 280 instructions, and a search would spend most of its budget
 * there. So the usual encodings are looked up in the same opcode tables directly, and it
 * gets the rest. That finds a rule at 92% of the instructions in Debian's libraries, where
 * insn_decode() alone finds one at 85% and takes 1.6 times as long.
 */
#ifndef _X86_KERNEL_UNWIND_CODE_INSN_H
#define _X86_KERNEL_UNWIND_CODE_INSN_H

#include <linux/nospec.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include <asm/insn.h>

/**
 * struct x86_insn - the fields of an instruction. Those that it lacks are zero.
 * @disp: the displacement
 * @imm: the first immediate, or the low half of it
 * @length: its length
 * @map: 0 for a one-byte opcode, 1 after 0x0f, 2 after 0x0f38, and so on
 * @opcode: the last byte of the opcode
 * @modrm: the ModRM byte
 * @sib: the SIB byte
 * @rex: the REX prefix, or the R, X and B bits of a VEX or EVEX prefix
 * @vex: the second byte of a three-byte VEX prefix, or its like, with the top bit set
 * @prefix: INAT_PFX_* for the last legacy prefix, or for the one that @vex stands for
 * @operand_size: in bytes
 * @word_size: 4 in 32-bit code, or 8
 */
struct x86_insn {
	s32	disp;
	s32	imm;
	u8	length;
	u8	map;
	u8	opcode;
	u8	modrm;
	u8	sib;
	u8	rex;
	u8	vex;
	u8	prefix;
	u8	operand_size;
	u8	word_size;
};

static __always_inline void x86_insn_set_vex(struct x86_insn *x, const u8 *vex, int size)
{
	x->rex = (u8)~vex[1] >> 5 & (size == 2 ? 4 : 7);
	x->map = size == 2 ? X86_VEX2_M : size == 3 ? X86_VEX3_M(vex[1]) : X86_EVEX_M(vex[1]);
	x->vex = vex[size == 2 ? 1 : 2] | 0x80;
	x->prefix = X86_VEX_P(x->vex);
}

/* Return: false if the instruction is invalid, or has more registers than 16: APX, or XOP. */
static inline bool x86_insn_decode_any(struct x86_insn *x, int word_size, const u8 *bytes,
				       int size, struct insn *insn)
{
	if (insn_decode(insn, bytes, size, word_size == 8 ? INSN_MODE_64 : INSN_MODE_32) ||
	    insn_is_rex2(insn) || insn_is_xop(insn) || insn_has_emulate_prefix(insn))
		return false;

	*x = (struct x86_insn) {
		.disp		= insn->displacement.value,
		.imm		= insn->immediate.value,
		.length		= insn->length,
		.opcode		= insn->opcode.bytes[insn->opcode.nbytes - 1],
		.modrm		= insn->modrm.bytes[0],
		.sib		= insn->sib.bytes[0],
		.rex		= insn->rex_prefix.bytes[0],
		.operand_size	= insn->opnd_bytes,
		.word_size	= word_size,
	};
	if (insn->prefixes.nbytes)
		x->prefix = inat_get_opcode_attribute(insn->prefixes.bytes[3]) & INAT_PFX_MASK;

	if (insn->vex_prefix.nbytes)
		x86_insn_set_vex(x, insn->vex_prefix.bytes, insn->vex_prefix.nbytes);
	else if (insn->opcode.nbytes > 1)
		x->map = insn->opcode.nbytes == 2 ? 1 : insn->opcode.bytes[1] == 0x38 ? 2 : 3;
	return true;
}

/* Return: what follows the ModRM byte at @p, its SIB byte and its displacement. */
static __always_inline const u8 *x86_insn_take_modrm(struct x86_insn *x, const u8 *p)
{
	u8 mod = X86_MODRM_MOD(*p), base = X86_MODRM_RM(*p);

	x->modrm = *p++;
	if (mod == 3)
		return p;

	if (base == 4) {
		x->sib = *p++;
		base = X86_SIB_BASE(x->sib);
	}
	if (mod == 1) {
		x->disp = (s8)*p;
		return p + 1;
	}
	if (mod == 2 || base == 5) {
		x->disp = get_unaligned_le32(p);
		return p + 4;
	}
	return p;
}

/* @bytes has %MAX_INSN_SIZE bytes. Return: false if this is for x86_insn_decode_any(). */
static __always_inline bool x86_insn_decode_usual(struct x86_insn *x, int word_size,
						  const u8 *bytes)
{
	insn_attr_t attr = inat_get_opcode_attribute(*bytes);
	const u8 *p = bytes;

	*x = (struct x86_insn) { .operand_size = 4, .word_size = word_size };

	if (inat_last_prefix_id(attr)) {
		/* It is an index into the tables of escapes and groups. */
		x->prefix = array_index_nospec(inat_last_prefix_id(attr), INAT_LSTPFX_MAX + 1);
		if (x->prefix == INAT_PFX_OPNDSZ)
			x->operand_size = 2;
		attr = inat_get_opcode_attribute(*++p);
	}
	if (inat_is_rex_prefix(attr) && word_size == 8) {
		x->rex = *p;
		if (X86_REX_W(x->rex))
			x->operand_size = 8;
		attr = inat_get_opcode_attribute(*++p);
	}

	if (attr & INAT_PFX_MASK) {
		int size = inat_is_evex_prefix(attr) ? 4 : inat_is_vex3_prefix(attr) ? 3 : 2;

		if (!inat_is_vex_prefix(attr) || p != bytes || word_size != 8)
			return false;
		x86_insn_set_vex(x, p, size);
		p += size;
		attr = inat_get_avx_attribute(*p, x->map, x->prefix);
		if (x->map > 3 || !inat_accept_vex(attr))
			return false;
	} else if (inat_is_escape(attr)) {
		do {
			x->map = inat_escape_id(attr);
			attr = inat_get_escape_attribute(*++p, x->prefix, attr);
		} while (inat_is_escape(attr));
	}
	x->opcode = *p++;

	if (inat_has_modrm(attr)) {
		if (inat_is_group(attr))
			attr = inat_get_group_attribute(*p, x->prefix, attr);
		p = x86_insn_take_modrm(x, p);
	}
	if (attr & (INAT_MOFFSET | INAT_SCNDIMM | INAT_INV64))
		return false;

	switch (inat_immediate_size(attr)) {
	case 0:
		break;
	case INAT_IMM_BYTE:
		x->imm = (s8)*p++;
		break;
	case INAT_IMM_VWORD:
		if (x->operand_size == 8) {
			x->imm = get_unaligned_le32(p);
			p += 8;
			break;
		}
		fallthrough;
	case INAT_IMM_VWORD32:
		if (x->operand_size == 2)
			return false;
		x->imm = get_unaligned_le32(p);
		p += 4;
		break;
	default:
		return false;
	}

	x->length = p - bytes;
	return true;
}

#endif /* _X86_KERNEL_UNWIND_CODE_INSN_H */
