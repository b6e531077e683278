/* SPDX-License-Identifier: GPL-2.0 */
/*
 * "hop SIZE" is the body of a function like hop(), with SIZE more bytes in its frame.
 * It keeps the chain of frame pointers, and works at any address.
 */
#include "hop_asm.h"

.macro hop size
	.cfi_remember_state
#if defined(__x86_64__)
	push	%rbp
	mov	%rsp, %rbp
	sub	$\size, %rsp
	.cfi_def_cfa_offset 16 + \size
	.cfi_offset %rbp, -16
	add	$8, %rdi
	call	*-8(%rdi)
	leave
	.cfi_restore_state
	ret
#elif defined(__aarch64__)
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	mov	x1, #\size
	sub	sp, sp, x1
	.cfi_def_cfa_offset 16 + \size
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	ldr	x1, [x0], #8
	blr	x1
	mov	sp, x29
	ldp	x29, x30, [sp], #16
	.cfi_restore_state
	ret
#elif defined(__s390x__)
	stmg	%r14, %r15, 112(%r15)
	lgr	%r1, %r15
	lay	%r15, -160 - \size(%r15)
	.cfi_def_cfa_offset 320 + \size
	.cfi_offset %r14, -48
	.cfi_offset %r15, -40
	stg	%r1, 0(%r15)
	lg	%r1, 0(%r2)
	la	%r2, 8(%r2)
	basr	%r14, %r1
	lmg	%r14, %r15, 272 + \size(%r15)
	.cfi_restore_state
	br	%r14
#endif
.endm

	.section .note.GNU-stack, "", %progbits
