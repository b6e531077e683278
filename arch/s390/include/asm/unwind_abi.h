/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_S390_UNWIND_ABI_H
#define _ASM_S390_UNWIND_ABI_H

#include <linux/elf-em.h>
#include <linux/unwind_rule.h>

/* The CFA lies above the register save area that the caller provides. */
static const struct unwind_abi unwind_abi_s390x = {
	.elf_machine		= EM_S390,
	.sp_offset		= -160,
	.word_size		= 8,
	.insn_alignment		= 2,
	.big_endian		= true,
	.sframe_abi		= 4,
	.has_link_register	= true,
	.sp			= 15,
	.fp			= 11,
	.ra			= 14,
	.pc			= 65,
	.aux			= UNWIND_REG_NONE,
	.cfa_holder		= UNWIND_REG_NONE,
	.result			= 2,
	.vg			= UNWIND_REG_NONE,
	/*
	 * The back chain is the caller's SP, and %r14 is at 112 in the save area there. Nothing
	 * says whether the function saved %r11.
	 */
	.fp_rule		= {
		.flags	= UNWIND_RULE_CFA_LOADED,
		.cfa	= { .reg = 15, .addend = 160 },
		.ra	= UNWIND_LOC_AT_CFA(112 - 160),
		.fp	= { .how = UNWIND_LOST },
	},
};

#endif /* _ASM_S390_UNWIND_ABI_H */
