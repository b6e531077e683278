/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shapes of the code that run times generate on x86-64.
 */
#include "notes.S"

#define NO_FRAME	"r7+8 ra=[cfa-8]"
#define FRAME_48	"r7+48 ra=[cfa-8] fp=[cfa-16]"
#define RECORD		"r6+16 ra=[cfa-8] fp=[cfa-16]"
#define INTERPRETED	"[r6-8] ra=[r6+8] fp=[r6+0]"
#define TRACE		"r7+192 ra=[cfa-8] fp=[cfa-96]"

#define FAR		(start + 0x10000000)
#define DISPATCH	movzbl 1(%r13), %ebx; inc %r13; \
			movabs $0x7f0000001000, %r10; jmp *(%r10,%rbx,8)

.macro open size
	mov	%eax, -0x14000(%rsp)
	push	%rbp
	sub	$\size, %rsp
.endm

.macro close size
	add	$\size, %rsp
	pop	%rbp
	cmp	0x28(%r15), %rsp
	ja	FAR
	ret
.endm

.macro java_call
	call	FAR
	BACK(FRAME_48)
	nopl	0x1000184(%rax,%rax)
.endm

.macro body
	.rept	LONG
	imul	%ebp, %ebp
	.endr
.endm

/* HotSpot: a short method, in which %rbp is an ordinary register. */
	HEADER
	AT(NO_FRAME)		open 32
	AT(FRAME_48)		xor %ebp, %ebp
	java_call
	call	FAR
	BACK(FRAME_48)		.byte 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
	add	$32, %rsp
	pop	%rbp
	AT(NO_FRAME)		cmp 0x28(%r15), %rsp
	ja	FAR
	ret

/* One that is longer than a search, with a slow path behind its epilogue. */
	HEADER
	AT(NO_FRAME)		open 32
1:	java_call
	AT(FRAME_48)		body
	close	32
	java_call
	jmp	1b

/* One that only ends by an exception. */
	HEADER
	open	32
1:	java_call
	body
	jmp	1b
	add	$32, %rsp
	pop	%rbp
	jmp	FAR

/* The same from C1, with a constant that is yet to be patched, and no call to show whose it is. */
	HEADER
	open	32
1:	AT(FRAME_48)		body
	.balign	8, 0x90
	.fill	6, 1, 0x90
	movabs	$0, %rdx
	jmp	1b
	movq	$0, 0x5e0(%r15)
	add	$32, %rsp
	pop	%rbp
	jmp	FAR

/* One that never ends gets its rule from its prologue, and not from a neighbour's epilogue. */
	HEADER
	open	32
1:	xor	%ebx, %ebx
	java_call
	jmp	1b

	HEADER
	AT("none")		body
	ud2
	HEADER
	open	64
	close	64

/* A stub that searches for a method, and an adapter that makes room for arguments. */
	HEADER
1:	AT(NO_FRAME)		add $16, %r11
	cmp	(%r11), %rax
	jne	1b
	AT(NO_FRAME)		jmp *0x40(%rbx)

	HEADER
	AT(NO_FRAME)		pop %rax
	sub	$32, %rsp
	push	%rax
	jmp	*%rcx

/* A switch is neither a stub nor the interpreter. */
	HEADER
	AT("none")		cmp $3, %eax
	ja	1f
	jmp	*%rax
1:	call	FAR
	ud2

	HEADER
	AT("none")
	.byte	0x49, 0xba
	.quad	TEXT + (1f - start)
	jmp	*(%r10,%rbx,8)
1:	.quad	0

/* The interpreter: a method's entry, a bytecode, a call of the VM, one of a method, a return. */
	HEADER
	AT("r13+0 ra=[r7+0]")	pop %rax
	push	$0
	AT("r13+0 ra=r0")	push %rax
	push	%rbp
	mov	%rsp, %rbp
	AT("none")		push %r13
	AT(INTERPRETED)		push $0
	DISPATCH

	BACK(INTERPRETED)	mov -16(%rbp), %rcx
	lea	(%rbp,%rcx,8), %rsp
	AT(INTERPRETED)		push %rax
	call	1f
	BACK(INTERPRETED)	DISPATCH
1:	call	FAR
	BACK(NO_FRAME)		mov -0x40(%rbp), %r13
	ret

	AT(INTERPRETED)		push (%r10,%rdx,8)
	mov	%rcx, -16(%rbp)
	jmp	*0x50(%rbx)

	AT(INTERPRETED)		mov -8(%rbp), %rbx
	leave
	AT("r3+0 ra=[r7+0]")	pop %r13
	{load} mov %rbx, %rsp
	AT("r7+0 ra=r13")	jmp *%r13

/* V8: a long function with variables below its frame record, whose callees pop arguments. */
	HEADER
	push	%rax
	call	*%rcx
	BACK(RECORD)		mov %rax, -0xa0(%rbp)
	AT(RECORD)		mov -0x18(%rbp), %rax
	body
	leave
	ret	$16

/* V8: a return that drops a variable number of arguments. */
	HEADER
	AT(NO_FRAME)		push %rbp
	mov	%rsp, %rbp
	call	*%rcx
	BACK(RECORD)		mov %rbp, %rsp
	pop	%rbp
	AT(NO_FRAME)		pop %r10
	lea	(%rsp,%r8,8), %rsp
	push	%r10
	ret

/* PCRE2: subroutines that pop their return address, into a register or their caller's frame. */
	HEADER
1:	AT(NO_FRAME)			pop %r8
	AT("r7+0 ra=r8")		shr $7, %rcx
	AT("r7+0 ra=r8")		push %r8
	AT(NO_FRAME)			ret
	AT(NO_FRAME)			pop 8(%rsp)
	AT("r7+0 ra=[cfa+8]")		mov %rbp, %rax
	call	1b
	BACK("r7+0 ra=[cfa+8]")		mov 8(%rsp), %rax
	AT("r7+0 ra=r0")		push %rax
	ret

/* A computed jump looks like a return once the target is known. The walker then wants a call. */
	HEADER
	AT("none")		add %rcx, %rax
	AT("r7+0 ra=r0")	push %rax
	ret

/* An argument that the callee pops is no return address. */
	HEADER
	AT("none")		push %rdx
	call	*%rcx
	ret

/* PyPy: an endless loop, a slow path whose callee pops an argument, and a guard's exit. */
	HEADER
1:	AT(TRACE)		test %rax, %rax
	jne	2f
	jne	2f
3:	call	*%r11
	BACK(TRACE)		jne 4f
	jne	4f
	body
	jmp	1b
2:	push	%rbx
	call	*%r11
	jmp	3b
4:	push	(%rip)
5:	.byte	0x49, 0xbb
	.quad	TEXT + (5b - start)
	push	%r11
	lea	6f - 5b(%r11), %r11
	jmp	*%r11
	HEADER
6:	pop	0x20(%rbp)
	pop	0x10(%rbp)
	mov	0x60(%rsp), %rbp
	add	$0xb8, %rsp
	ret
	AT("r7+16 ra=[cfa-16]")	ret $8
	HEADER
