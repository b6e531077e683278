/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions for rules_cost.c, HOP_SIZE bytes apart. No two have frames of one size, so
 * no two have the same rule.
 */
#include "hop_macro.S"

	.text
	.balign	HOP_SIZE
	.globl	distinct_rules, distinct_rules_end
distinct_rules:
	.set	size, 0
	.rept	2040
	.set	size, size + 16
	.cfi_startproc
	hop	size
	.cfi_endproc
	.balign	HOP_SIZE
	.endr
distinct_rules_end:
