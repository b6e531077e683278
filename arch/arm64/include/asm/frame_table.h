/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_FRAME_TABLE_H
#define __ASM_FRAME_TABLE_H

#include <linux/sizes.h>

#include <asm/debug-monitors.h>
#include <asm/insn.h>
#include <asm/unwind_abi.h>

#define FRAME_TABLE_ABI		(&unwind_abi_arm64)
#define FRAME_TABLE_INSN_SIZE	AARCH64_INSN_SIZE

/* The linker script names these for the early code that patches in a shadow call stack. */
extern const char __pi___eh_frame_start[], __pi___eh_frame_end[];

#define VMLINUX_EH_FRAME_START	__pi___eh_frame_start
#define VMLINUX_EH_FRAME_END	__pi___eh_frame_end

static inline u32 frame_table_insn_at(unsigned long pc)
{
	return le32_to_cpu(READ_ONCE(*(const __le32 *)pc));
}

/* Is the instruction at @pc "add x29, sp, #@offset"? For 0, that is "mov x29, sp". */
static inline bool frame_table_insn_sets_fp(unsigned long pc, u32 offset)
{
	u32 add = aarch64_insn_get_add_imm_value() | BIT(31) | offset << 10 |
		  AARCH64_INSN_REG_SP << 5 | AARCH64_INSN_REG_FP;

	return offset < SZ_4K && frame_table_insn_at(pc) == add;
}

/* May the instruction at @pc be an epilogue's load of x29? A kprobe can hide one. */
static inline bool frame_table_insn_restores_fp(unsigned long pc)
{
	u32 insn = frame_table_insn_at(pc);

	if (aarch64_insn_is_ldp(insn) || aarch64_insn_is_ldp_post(insn) ||
	    aarch64_insn_is_load_imm(insn) || aarch64_insn_is_load_post(insn))
		return aarch64_insn_decode_register(AARCH64_INSN_REGTYPE_RT, insn) ==
		       AARCH64_INSN_REG_FP;

	return insn == BRK64_OPCODE_KPROBES;
}

#endif /* __ASM_FRAME_TABLE_H */
