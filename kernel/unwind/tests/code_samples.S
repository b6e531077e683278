/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions with no table and no frame pointer, for code_test.c. They are data here: the test
 * copies them into a program, and nothing runs them.
 */
#include <linux/linkage.h>

#include "code_samples.h"

#if defined(CONFIG_X86_64)

.macro open_frame size
	sub	$(\size - 8), %rsp
.endm
.macro close_frame size
	add	$(\size - 8), %rsp
.endm
#define CALL	call *%rax
#define RETURN	ret
#define TRAP	ud2

#elif defined(CONFIG_ARM64)

.macro open_frame size
	sub	sp, sp, \size
	str	x30, [sp, \size - 8]
.endm
.macro close_frame size
	ldr	x30, [sp, \size - 8]
	add	sp, sp, \size
.endm
#define CALL	blr x9
#define RETURN	ret
#define TRAP	brk 0

#elif defined(CONFIG_S390)

.macro open_frame size
	stmg	%r14, %r15, 112(%r15)
	aghi	%r15, -\size
.endm
.macro close_frame size
	lmg	%r14, %r15, \size + 112(%r15)
.endm
#define CALL	basr %r14, %r1
#define RETURN	br %r14
#define TRAP	.short 0

#endif

/* A struct code_sample. */
.macro sample name, size, returns
	.balign	SAMPLE_SIZE, 0
SYM_DATA_START(\name)
0:	open_frame \size
1:	CALL
2:
.if \returns
	close_frame \size
3:	RETURN
.else
3:
.endif
	TRAP
	.org	0b + SAMPLE_SIZE, 0
	.byte	1b - 0b, 2b - 0b, 3b - 0b, \size
SYM_DATA_END(\name)
.endm

	.section .rodata, "a"
	sample	unwind_sample_plain, 192, 1
	sample	unwind_sample_larger, 224, 1
	sample	unwind_sample_noreturn, 208, 0

#ifdef CONFIG_X86_64
SYM_DATA_START(unwind_sample_popped)
0:	mov	POPPED_SLOT(%rsp), %rax
	mov	%rcx, POPPED_SLOT(%rsp)
1:	.rept	28
	movabs	$0x0123456789abcdef, %rdx
	.endr
	/* A run is cached up to its last branch before SP moves. */
	jc	2f
2:	push	%rax
	RETURN
	TRAP
	.org	0b + POPPED_SIZE, 0
	.byte	1b - 0b
SYM_DATA_END(unwind_sample_popped)
#endif
