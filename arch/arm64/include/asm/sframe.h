/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_SFRAME_H
#define __ASM_SFRAME_H

#ifdef __ASSEMBLER__

/*
 * Assembly has no SFrame entry, and so is unreliable to unwind from, unless it
 * opts in: sframe_start goes right before SYM_FUNC_START(), so as to cover its
 * landing pad, and sframe_end right after SYM_FUNC_END().
 *
 * By themselves the two promise that no instruction between them changes SP, x29
 * or x30, which rules out calls. Code that does must describe each change, with
 * "sframe_cfi def_cfa_offset 16" for ".cfi_def_cfa_offset 16" and so on.
 */
	.macro	sframe_cfi, directive:vararg
#if defined(CONFIG_UNWIND_KERNEL_SFRAME) && !defined(__KVM_NVHE_HYPERVISOR__)
	.cfi_\directive
#endif
	.endm

	.macro	sframe_start
	sframe_cfi sections .sframe
	sframe_cfi startproc
	.endm

	.macro	sframe_end
	sframe_cfi endproc
	.endm

#else /* __ASSEMBLER__ */

#include <asm/unwind_abi.h>

#define SFRAME_KERNEL_ABI	(&unwind_abi_arm64)

#endif /* __ASSEMBLER__ */

#endif /* __ASM_SFRAME_H */
