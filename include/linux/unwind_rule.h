/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rule that leads from a frame to its caller, as every method states it.
 * Registers go by their DWARF numbers.
 */
#ifndef _LINUX_UNWIND_RULE_H
#define _LINUX_UNWIND_RULE_H

#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/types.h>

#define UNWIND_REG_NONE		0xff

/**
 * enum unwind_how - how to find the value that a register has in the caller
 * @UNWIND_SAME: it is unchanged; for the RA, it is in the link register
 * @UNWIND_AT_CFA: it is in memory at CFA + offset
 * @UNWIND_AT_REG: it is in memory at reg + offset
 * @UNWIND_IN_REG: it is reg + offset
 * @UNWIND_LOST: the rule cannot tell
 */
enum unwind_how {
	UNWIND_SAME,
	UNWIND_AT_CFA,
	UNWIND_AT_REG,
	UNWIND_IN_REG,
	UNWIND_LOST,
};

struct unwind_loc {
	s32	offset;
	u8	how;
	u8	reg;
} __packed __aligned(2);

#define UNWIND_LOC_AT_CFA(off)	{ .how = UNWIND_AT_CFA, .offset = (off) }

static inline struct unwind_loc unwind_at_cfa(s32 offset)
{
	return (struct unwind_loc)UNWIND_LOC_AT_CFA(offset);
}

/*
 *	CFA = reg + offset
 *	if (UNWIND_RULE_CFA_INDEXED)	CFA += index * scale
 *	else if (has_link)		CFA = *CFA + link_offset
 *	if (UNWIND_RULE_CFA_LOADED)	CFA = *CFA + addend
 *
 * A link is for fibers: it points at a structure that has the parent stack's SP. No table has both
 * that and an index, so they share their room, and a cached rule still fits one cache line.
 */
struct unwind_cfa {
	s32	offset;
	s32	addend;
	union {
		s16	scale;
		s16	link_offset;
	};
	u8	reg;
	union {
		u8	index;
		u8	has_link;
	};
};

#define UNWIND_RULE_CFA_INDEXED	BIT(0)
#define UNWIND_RULE_CFA_LOADED	BIT(1)
/* There is no caller, and the rest of the rule is zero. */
#define UNWIND_RULE_OUTERMOST	BIT(2)
/* The caller was interrupted: the "return address" follows no call. */
#define UNWIND_RULE_SIGNAL	BIT(3)
#define UNWIND_RULE_RA_SIGNED	BIT(4)

/* The next two come from architecture hooks, never from a table. */

/* The "CFA" is that of the registers which a signal saved. Nothing else counts. */
#define UNWIND_RULE_SIGCONTEXT	BIT(5)
/* The "CFA" only bounds the true one from below, so the caller's SP is lost. */
#define UNWIND_RULE_CFA_BOUND	BIT(6)

/*
 * The frame has just come out of clone(), in code that parent and child share. The rule
 * is the parent's. If the register with the system call's result is zero, this is the
 * child, which may be on a new stack where it has no caller. Only in a rule from the code
 * of an interrupted frame.
 */
#define UNWIND_RULE_AFTER_CLONE	BIT(7)

/**
 * struct unwind_rule - how to get from a frame to its caller
 * @cfa: the Canonical Frame Address
 * @ra: the return address
 * @fp: the caller's frame pointer
 * @aux: the caller's &unwind_abi.aux: %UNWIND_SAME, %UNWIND_AT_CFA or %UNWIND_LOST
 * @flags: UNWIND_RULE_*
 * @method: the method that gave the rule; decoders leave it zero
 *
 * Rules are compared as bytes: there is no padding, and unused fields are zero.
 */
struct unwind_rule {
	struct unwind_cfa	cfa;
	struct unwind_loc	ra;
	struct unwind_loc	fp;
	struct unwind_loc	aux;
	u8			flags;
	u8			method;
};

/**
 * struct unwind_row - what a table says about one address
 * @rule: the rule that holds there
 * @func_start: the first address of the function around it
 * @start: an address from which the rule holds
 * @end: an address up to which it holds
 */
struct unwind_row {
	struct unwind_rule	rule;
	unsigned long		func_start;
	unsigned long		start;
	unsigned long		end;
};

/**
 * struct unwind_abi - what generic code knows of a calling convention
 * @elf_machine: e_machine of its ELF files
 * @sp_offset: the caller's SP, less the CFA
 * @word_size: bytes in a register and in a stack slot: 4 or 8
 * @insn_alignment: what the address of every instruction is a multiple of
 * @big_endian: the byte order of its tables
 * @sframe_abi: its identifier in an SFrame header, or 0 if it has none
 * @has_link_register: a call leaves the return address in @ra, not on the stack
 * @signs_ra: it has pointer authentication, and so DW_CFA_AARCH64_negate_ra_state
 * @can_lose_sp: its frame pointer does not give the CFA; see %UNWIND_RULE_CFA_BOUND
 * @callee_may_pop: a function that returns a structure pops the pointer to it
 * @sp: the stack pointer
 * @fp: the frame pointer
 * @ra: the return address column
 * @pc: the program counter
 * @aux: one more callee-saved register to follow, or %UNWIND_REG_NONE
 * @cfa_holder: has the CFA while a prologue realigns the stack, or is %UNWIND_REG_NONE
 * @result: the register in which a system call returns its result
 * @vg: the vector length, the same in all frames, or %UNWIND_REG_NONE
 * @fp_rule: the rule of a frame that has a frame pointer, or a back chain
 */
struct unwind_abi {
	u16	elf_machine;
	s16	sp_offset;
	u8	word_size;
	u8	insn_alignment;
	bool	big_endian;
	u8	sframe_abi;
	bool	has_link_register;
	bool	signs_ra;
	bool	can_lose_sp;
	bool	callee_may_pop;
	u8	sp;
	u8	fp;
	u8	ra;
	u8	pc;
	u8	aux;
	u8	cfa_holder;
	u8	result;
	u8	vg;
	struct unwind_rule fp_rule;
};

#endif /* _LINUX_UNWIND_RULE_H */
