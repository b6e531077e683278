/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions with frames of many sizes, each of which calls the next. The last
 * makes the system call that is traced. They refer to nothing, so a copy runs too.
 */
#include <asm/unistd.h>

	.text
	.globl	chain
chain:
	.set	size, 8
	.rept	128
	.cfi_startproc
	sub	$size, %rsp
	.cfi_adjust_cfa_offset size
	call	1f
	add	$size, %rsp
	.cfi_adjust_cfa_offset -size
	ret
	.cfi_endproc
1:
	.set	size, size + 16
	.endr

	.cfi_startproc
	mov	$__NR_getpgid, %eax
	syscall
	ret
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits
