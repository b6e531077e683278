/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A static x86-64 program with many functions and no .eh_frame_hdr. Once a second it sleeps in
 * another function, so that no cached rule helps a trace of it.
 */
#include <asm/unistd.h>

#define FUNCTIONS	100000
#define FUNCTION_SIZE	8

	.text
	.globl	_start
_start:
	.cfi_startproc
	.cfi_undefined %rip
	mov	$functions, %ebx
	mov	$one_second, %edi
	xor	%esi, %esi
1:	call	*%rbx
	add	$FUNCTION_SIZE, %rbx
	cmp	$functions + FUNCTIONS * FUNCTION_SIZE, %rbx
	jb	1b
	jmp	_start
	.cfi_endproc

functions:
	.rept	FUNCTIONS
	.cfi_startproc
	mov	$__NR_nanosleep, %eax
	syscall
	ret
	.cfi_endproc
	.endr

	.section .rodata
one_second:
	.quad	1, 0

	.section .note.GNU-stack, "", @progbits
