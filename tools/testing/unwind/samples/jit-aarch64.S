/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shapes of the code that run times generate on arm64.
 */
#include "notes.S"

#define NO_FRAME	"r31+0"
#define FRAME_48	"r31+48 ra=[cfa-8] fp=[cfa-16]"
#define RECORD		"r29+16 ra=[cfa-8] fp=[cfa-16]"
#define INTERPRETED	"[r29-8] ra=[r29+8] fp=[r29+0]"

#define FAR		(start + 0x1000000)
#define DISPATCH	ldrb w8, [x22, 1]!; add w9, w8, 0x900; ldr x9, [x21, w9, uxtw 3]; br x9

.macro open size
	sub	x9, sp, 0x14000
	str	xzr, [x9]
	sub	sp, sp, \size
	stp	x29, x30, [sp, \size - 16]
.endm

.macro take_down size
	ldp	x29, x30, [sp, \size - 16]
	add	sp, sp, \size
.endm

.macro close size
	take_down \size
	ldr	x8, [x28, 40]
	cmp	sp, x8
	b.hi	start
	ret
.endm

.macro java_call
	bl	FAR
	BACK(FRAME_48)
	nop
	movk	xzr, 0x184
	movk	xzr, 0x100
.endm

.macro body
	.rept	LONG
	mul	x29, x29, x29
	.endr
.endm

/* HotSpot: a method that is longer than a search, with a slow path behind its epilogue. */
	HEADER
	AT(NO_FRAME)		open 48
1:	java_call
	AT(FRAME_48)		body
	close	48
	java_call
	b	1b

/* One that only ends by an exception. */
	HEADER
	open	48
1:	java_call
	body
	b	1b
	take_down 48
	b	FAR

/* The same from C1, with no call to show whose it is. */
	HEADER
	open	48
1:	AT(FRAME_48)		body
	b	1b
	str	xzr, [x28, 1520]
	take_down 48
	b	FAR

/* A neighbour's epilogue gives no rule. */
	HEADER
	AT("none")		body
	brk	0
	HEADER
	open	64
	close	64

/* A stub that searches for a method. */
	HEADER
1:	AT(NO_FRAME)		ldr x10, [x11], 16
	cmp	x10, x9
	b.ne	1b
	ldr	x8, [x12, 0x40]
	AT(NO_FRAME)		br x8

/* A switch is no stub. */
	HEADER
	AT("none")		cbz x0, 1f
	br	x1
1:	bl	FAR
	brk	0

/* The interpreter: a method's entry, a bytecode, a call of a method, a return. */
	HEADER
	AT("r19+0")		sub sp, sp, 96
	stp	x29, x30, [sp, 80]
	add	x29, sp, 80
	AT("none")		stp xzr, x19, [sp, 64]
	AT(INTERPRETED)		DISPATCH

	BACK(INTERPRETED)	ldur x20, [x29, -16]
	and	sp, x8, -16
	DISPATCH

	AT(INTERPRETED)		ldr x30, [x8, x13, lsl 3]
	stur	x8, [x29, -16]
	ldr	x8, [x12, 0x50]
	br	x8

	AT(INTERPRETED)		ldur x9, [x29, -8]
	AT("r9+0 ra=[r29+8] fp=[r29+0]")	mov sp, x29
	ldp	x29, x30, [sp], 16
	and	sp, x9, -16
	ret

/* LuaJIT: an endless loop in the interpreter's frame, and the stubs of its guards. */
	HEADER
1:	AT(RECORD)		fadd d0, d0, d1
	b.le	1b
	b.gt	3f
	b	1b
2:	str	x30, [sp]
	bl	FAR
	mov	w0, 3
3:	bl	2b

/* V8: a long function with variables below its frame record. */
	HEADER
	blr	x2
	BACK(RECORD)		stur x0, [x29, -0xa0]
	body
	brk	0
	HEADER
