/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call frame information (CFI) for assembly. Code without it has no rows in the frame
 * table, so the stack of a task that is interrupted there is unreliable.
 *
 * Most files get theirs by including <asm/linkage-cfi.h>.
 */
#ifndef __ASM_ASM_CFI_H
#define __ASM_ASM_CFI_H

	.set	.Lcfi_in_function, 0

/*
 * These two enclose a function. By themselves they promise that no instruction
 * between them changes SP, x29 or x30, which rules out calls. Code that does must
 * describe each change right after the instruction that makes it.
 *
 * CFI cannot nest, so a function that starts inside another ends that one's.
 */
	.macro	cfi_start
#if defined(CONFIG_UNWIND_KERNEL_SFRAME) && !defined(__KVM_NVHE_HYPERVISOR__)
	cfi_end
	.set	.Lcfi_in_function, 1
	.cfi_startproc
#endif
	.endm

	.macro	cfi_end
	cfi	endproc
	.set	.Lcfi_in_function, 0
	.endm

/* "cfi def_cfa_offset 16" is ".cfi_def_cfa_offset 16" in such a function, or nothing. */
	.macro	cfi, directive:vararg
	.if	.Lcfi_in_function
	.cfi_\directive
	.endif
	.endm

/* SP points to the frame record, at the bottom of a frame of @size bytes. */
	.macro	cfi_frame_record, size:vararg
	cfi	def_cfa sp, (\size)
	cfi	offset x29, (0 - (\size))
	cfi	offset x30, (8 - (\size))
	.endm

/* SP, x29 and x30 are again as they were on entry. */
	.macro	cfi_no_frame
	cfi	def_cfa sp, 0
	cfi	restore x29
	cfi	restore x30
	.endm

#endif /* __ASM_ASM_CFI_H */
