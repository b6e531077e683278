/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_FRAME_TABLE_H
#define __ASM_FRAME_TABLE_H

#include <asm/insn-def.h>
#include <asm/unwind_abi.h>

#define FRAME_TABLE_ABI		(&unwind_abi_arm64)
#define FRAME_TABLE_INSN_SIZE	AARCH64_INSN_SIZE

/* The linker script names these for the early code that patches in a shadow call stack. */
extern const char __pi___eh_frame_start[], __pi___eh_frame_end[];

#define VMLINUX_EH_FRAME_START	__pi___eh_frame_start
#define VMLINUX_EH_FRAME_END	__pi___eh_frame_end

#endif /* __ASM_FRAME_TABLE_H */
