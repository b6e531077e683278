/* SPDX-License-Identifier: GPL-2.0 */
#include <asm/unistd.h>

	.macro	call_with_registers
	xchg	%rdi, %rbp
	xchg	%rsi, %rsp
	mov	$__NR_getpgid, %eax
	syscall
	xchg	%rdi, %rbp
	xchg	%rsi, %rsp
	ret
	.endm

	.text
	.globl	call_with_table, call_without_table
call_with_table:
	.cfi_startproc
	.cfi_def_cfa %rbp, 16
	call_with_registers
	.cfi_endproc

call_without_table:
	call_with_registers

	.section .note.GNU-stack, "", @progbits
