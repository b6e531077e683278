/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions with correct, missing and wrong CFI.
 */
#include <linux/linkage.h>

#include <asm/sframe.h>

	.macro	push_record
	stp	x29, x30, [sp, #-16]!
	sframe_cfi def_cfa_offset 16
	sframe_cfi offset x29, -16
	sframe_cfi offset x30, -8
	mov	x29, sp
	.endm

	.macro	cfi_popped
	sframe_cfi def_cfa_offset 0
	sframe_cfi restore x29
	sframe_cfi restore x30
	.endm

	sframe_start
SYM_FUNC_START(chain_asm_call)
	push_record
	blr	x3
	ldp	x29, x30, [sp], #16
	cfi_popped
	ret
SYM_FUNC_END(chain_asm_call)
	sframe_end

	sframe_start
SYM_FUNC_START(chain_asm_leaf)
	ret
SYM_FUNC_END(chain_asm_leaf)
	sframe_end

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

	sframe_start
SYM_FUNC_START(chain_cfi_no_record)
	mov	x9, x30
	bl	chain_asm_leaf
	mov	x30, x9
	ret
SYM_FUNC_END(chain_cfi_no_record)
	sframe_end

	sframe_start
	sframe_cfi undefined x30
SYM_FUNC_START(chain_ra_undefined)
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	bl	chain_asm_leaf
	ldp	x29, x30, [sp], #16
	ret
SYM_FUNC_END(chain_ra_undefined)
	sframe_end

	sframe_start
SYM_FUNC_START(chain_cfi_misses_push)
	stp	x29, x30, [sp, #-16]!
	sframe_cfi def_cfa_offset 16
	mov	x29, sp
	ldp	x29, x30, [sp], #16
	sframe_cfi def_cfa_offset 0
	ret
SYM_FUNC_END(chain_cfi_misses_push)
	sframe_end

/* At the RET, the row and x29 both point to the record of chain_asm_call(). */
	sframe_start
SYM_FUNC_START(chain_cfi_misses_pop)
	push_record
	ldp	x29, x30, [sp], #16
	ret
SYM_FUNC_END(chain_cfi_misses_pop)
	sframe_end

	sframe_start
SYM_FUNC_START(chain_cfi_pops_early)
	push_record
	bl	chain_asm_leaf
	cfi_popped
	ldp	x29, x30, [sp], #16
	ret
SYM_FUNC_END(chain_cfi_pops_early)
	sframe_end

/* The row points to a decoy with the right return address. */
	sframe_start
SYM_FUNC_START(chain_cfi_wrong_slot)
	push_record
	stp	xzr, x30, [sp, #-16]!
	add	sp, sp, #16
	ldp	x29, x30, [sp], #16
	cfi_popped
	ret
SYM_FUNC_END(chain_cfi_wrong_slot)
	sframe_end
