/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notes of the rules that check_jit expects. The text starts with the offset of the notes. Each has
 * the offset of a frame's address, a letter for its kind, and the rule with DWARF's register
 * numbers.
 */
	.text
start:	.long	notes - start
	.text	1
notes:
	.text	2
	.fill	1024
	.text	0

.macro note kind, rule
.Lframe\@:
	.text	1
	.long	.Lframe\@ - start
	.ascii	"\kind"
	.asciz	"\rule"
	.text	0
.endm

/* The next instruction is interrupted, or is returned to. */
#define AT(rule)	note i, rule;
#define BACK(rule)	note r, rule;

/* What lies between two functions. */
#define HEADER		.balign 32, 0; .fill 64;
