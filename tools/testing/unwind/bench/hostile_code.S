/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code for hostile_cost.c: copies of one function, HOP_SIZE bytes apart. To the tables
 * they are the end of a single function, after nearly as many rows as SFrame allows.
 */
#include "hop_macro.S"
#include "hostile_image.h"

	.text
	.cfi_startproc
	.rept	30000
	nop
	.cfi_adjust_cfa_offset 16
	nop
	.cfi_adjust_cfa_offset -16
	.endr

	.balign	HOP_SIZE
	.globl	hostile_code
hostile_code:
	.rept	HOSTILE_DEPTH
	hop	0
	.balign	HOP_SIZE
	.endr
	.cfi_endproc

/* The kernel does not search so large a frame for return addresses, and reads its code. */
	.globl	large_hop
large_hop:
	.cfi_startproc
	hop	1024
	.cfi_endproc
	.balign	HOP_SIZE
