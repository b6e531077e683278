/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Short initialisers for the rules in tables of test cases.
 */
#ifndef _KERNEL_UNWIND_TESTS_RULES_H
#define _KERNEL_UNWIND_TESTS_RULES_H

#include <linux/unwind_rule.h>

#define CFA(r, off)	.cfa = { .reg = r, .offset = off }
#define AT_CFA(off)	{ .how = UNWIND_AT_CFA, .offset = off }
#define AT_REG(r, off)	{ .how = UNWIND_AT_REG, .reg = r, .offset = off }
#define IN_REG(r, off)	{ .how = UNWIND_IN_REG, .reg = r, .offset = off }
#define LOST		{ .how = UNWIND_LOST }
#define OUTERMOST	{ .flags = UNWIND_RULE_OUTERMOST }

#endif /* _KERNEL_UNWIND_TESTS_RULES_H */
