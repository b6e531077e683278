/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function for sample_cost.c to copy, as a JIT that keeps frame pointers would write it.
 */
#include "hop_macro.S"

	.text
	.balign	HOP_SIZE
	.globl	generated_hop
generated_hop:
	.cfi_startproc
	hop	32
	.cfi_endproc
	.balign	HOP_SIZE
