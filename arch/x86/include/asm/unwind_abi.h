/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_UNWIND_ABI_H
#define _ASM_X86_UNWIND_ABI_H

#include <linux/elf-em.h>
#include <linux/unwind_rule.h>

/* ld.so's lazy-binding trampoline bases its CFA on %rbx in mid-stack. */
static const struct unwind_abi unwind_abi_x86_64 = {
	.elf_machine	= EM_X86_64,
	.word_size	= 8,
	.insn_alignment	= 1,
	.sframe_abi	= 3,
	.sp		= 7,
	.fp		= 6,
	.ra		= 16,
	.pc		= 16,
	.aux		= 3,
	.cfa_holder	= 10,
	.result		= 0,
	.vg		= UNWIND_REG_NONE,
	.fp_rule	= {
		.cfa	= { .reg = 6, .offset = 16 },
		.ra	= UNWIND_LOC_AT_CFA(-8),
		.fp	= UNWIND_LOC_AT_CFA(-16),
		.aux	= { .how = UNWIND_LOST },
	},
};

static const struct unwind_abi unwind_abi_i386 = {
	.elf_machine	= EM_386,
	.word_size	= 4,
	.insn_alignment	= 1,
	.callee_may_pop	= true,
	.sp		= 4,
	.fp		= 5,
	.ra		= 8,
	.pc		= 8,
	.aux		= 3,
	.cfa_holder	= 1,
	.result		= 0,
	.vg		= UNWIND_REG_NONE,
	.fp_rule	= {
		.cfa	= { .reg = 5, .offset = 8 },
		.ra	= UNWIND_LOC_AT_CFA(-4),
		.fp	= UNWIND_LOC_AT_CFA(-8),
		.aux	= { .how = UNWIND_LOST },
	},
};

#endif /* _ASM_X86_UNWIND_ABI_H */
