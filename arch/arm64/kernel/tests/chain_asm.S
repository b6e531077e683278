/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions with correct, missing and wrong CFI.
 */
#include <linux/linkage.h>

#include <asm/asm-cfi.h>

	.macro	push_record
	stp	x29, x30, [sp, #-16]!
	cfi_frame_record 16
	mov	x29, sp
	.endm

	cfi_start
SYM_FUNC_START(chain_asm_call)
	frame_push 1
	blr	x3
	frame_pop
	ret
SYM_FUNC_END(chain_asm_call)
	cfi_end

/* The same as clang has it with -fomit-frame-pointer: x29 stays the caller's. */
	cfi_start
SYM_FUNC_START(chain_asm_call_no_fp)
	stp	x29, x30, [sp, #-16]!
	cfi_frame_record 16
	blr	x3
	ldp	x29, x30, [sp], #16
	cfi_no_frame
	ret
SYM_FUNC_END(chain_asm_call_no_fp)
	cfi_end

	cfi_start
SYM_FUNC_START(chain_asm_leaf)
	ret
SYM_FUNC_END(chain_asm_leaf)
	cfi_end

/* As clang has it: the CFI still places the record, which is now below SP. */
	cfi_start
SYM_FUNC_START(chain_late_restore)
	push_record
	bl	chain_asm_leaf
	ldp	x29, x30, [sp], #16
	cfi	def_cfa_offset 0
	nop
	cfi_no_frame
	ret
SYM_FUNC_END(chain_late_restore)
	cfi_end

/* These two are GCC's epilogues with a shadow call stack, for which x9 stands. */
	cfi_start
SYM_FUNC_START(chain_restores_lr_first)
	mov	x9, x30
	push_record
	bl	chain_asm_leaf
.Lafter_call:
	mov	x30, x9
	cfi	restore x30
	ldr	x29, [sp], #16
	cfi_no_frame
	ret
SYM_FUNC_END(chain_restores_lr_first)
	cfi_end

/* Here, a slot below SP does not mean that x30 has been restored. It holds a decoy. */
	cfi_start
SYM_FUNC_START(chain_restores_fp_first)
	mov	x9, x30
	push_record
	ldr	x29, [sp], #16
	cfi	restore x29
	cfi	def_cfa_offset 0
	adr	x30, .Lafter_call
	mov	x30, x9
	cfi	restore x30
	ret
SYM_FUNC_END(chain_restores_fp_first)
	cfi_end

/* x29 is saved by itself, and what lies next to it is a decoy. */
	cfi_start
SYM_FUNC_START(chain_saves_fp_only)
	mov	x10, x30
	adr	x9, .Lafter_call
	stp	x29, x9, [sp, #-16]!
	cfi	def_cfa_offset 16
	cfi	offset x29, -16
	mov	x29, sp
	bl	chain_asm_leaf
	mov	x30, x10
	ldr	x29, [sp], #16
	cfi_no_frame
	ret
SYM_FUNC_END(chain_saves_fp_only)
	cfi_end

SYM_FUNC_START(chain_no_cfi)
	ret
SYM_FUNC_END(chain_no_cfi)

/* Under these two, frame records alone would skip chain_asm_call(). */
SYM_FUNC_START(chain_no_cfi_no_record)
	mov	x9, x30
	bl	chain_asm_leaf
	mov	x30, x9
	ret
SYM_FUNC_END(chain_no_cfi_no_record)

	cfi_start
SYM_FUNC_START(chain_cfi_no_record)
	mov	x9, x30
	bl	chain_asm_leaf
	mov	x30, x9
	ret
SYM_FUNC_END(chain_cfi_no_record)
	cfi_end

/* The code that patches in a shadow call stack would give up on vmlinux at this CFI. */
#ifndef CONFIG_UNWIND_PATCH_PAC_INTO_SCS
	cfi_start
	cfi	undefined x30
#endif
SYM_FUNC_START(chain_ra_undefined)
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	bl	chain_asm_leaf
	ldp	x29, x30, [sp], #16
	ret
SYM_FUNC_END(chain_ra_undefined)
	cfi_end

	cfi_start
SYM_FUNC_START(chain_cfi_misses_push)
	stp	x29, x30, [sp, #-16]!
	cfi	def_cfa_offset 16
	mov	x29, sp
	ldp	x29, x30, [sp], #16
	cfi	def_cfa_offset 0
	ret
SYM_FUNC_END(chain_cfi_misses_push)
	cfi_end

/* At the RET, the row and x29 both point to the record of chain_asm_call(). */
	cfi_start
SYM_FUNC_START(chain_cfi_misses_pop)
	push_record
	ldp	x29, x30, [sp], #16
	ret
SYM_FUNC_END(chain_cfi_misses_pop)
	cfi_end

/*
 * GCC's epilogue for a large frame, with x9 for the shadow call stack. After the LDR,
 * the row points to the caller's record, and x30 is still left from the call.
 */
	cfi_start
SYM_FUNC_START(chain_cfi_misses_fp_load)
	mov	x9, x30
	push_record
	cfi	def_cfa_register x29
	bl	chain_asm_leaf
	ldr	x29, [sp]
	mov	x30, x9
	cfi	restore x30
	add	sp, sp, #16
	cfi_no_frame
	ret
SYM_FUNC_END(chain_cfi_misses_fp_load)
	cfi_end

	cfi_start
SYM_FUNC_START(chain_cfi_pops_early)
	push_record
	bl	chain_asm_leaf
	cfi_no_frame
	ldp	x29, x30, [sp], #16
	ret
SYM_FUNC_END(chain_cfi_pops_early)
	cfi_end

/* The row points to a decoy with the right return address. */
	cfi_start
SYM_FUNC_START(chain_cfi_wrong_slot)
	push_record
	stp	xzr, x30, [sp, #-16]!
	add	sp, sp, #16
	ldp	x29, x30, [sp], #16
	cfi_no_frame
	ret
SYM_FUNC_END(chain_cfi_wrong_slot)
	cfi_end
