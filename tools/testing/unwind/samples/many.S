/* SPDX-License-Identifier: GPL-2.0 */
/* COUNT x86-64 functions with an ordinary prologue and epilogue. */
	.text
	.rept	COUNT
	.cfi_startproc
	push	%rbx
	.cfi_adjust_cfa_offset 8
	.cfi_offset %rbx, -16
	sub	$32, %rsp
	.cfi_adjust_cfa_offset 32
	.nops	48
	add	$32, %rsp
	.cfi_adjust_cfa_offset -32
	pop	%rbx
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc
	.endr

	.section .note.GNU-stack, "", @progbits
