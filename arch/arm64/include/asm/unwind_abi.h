/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_UNWIND_ABI_H
#define __ASM_UNWIND_ABI_H

#include <linux/elf-em.h>
#include <linux/kconfig.h>
#include <linux/unwind_rule.h>

static const struct unwind_abi unwind_abi_arm64 __maybe_unused = {
	.elf_machine		= EM_AARCH64,
	.word_size		= 8,
	.insn_alignment		= 4,
	.big_endian		= IS_ENABLED(CONFIG_CPU_BIG_ENDIAN),
	.sframe_abi		= IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? 1 : 2,
	.has_link_register	= true,
	.signs_ra		= true,
	.can_lose_sp		= true,
	.sp			= 31,
	.fp			= 29,
	.ra			= 30,
	.pc			= 32,
	.aux			= UNWIND_REG_NONE,
	.cfa_holder		= UNWIND_REG_NONE,
	.result			= 0,
	.vg			= 46,
	/* The frame record can be anywhere in its frame. */
	.fp_rule		= {
		.flags	= UNWIND_RULE_CFA_BOUND,
		.cfa	= { .reg = 29, .offset = 16 },
		.ra	= UNWIND_LOC_AT_CFA(-8),
		.fp	= UNWIND_LOC_AT_CFA(-16),
	},
};

#endif /* __ASM_UNWIND_ABI_H */
