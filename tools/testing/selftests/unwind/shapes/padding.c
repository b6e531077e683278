// SPDX-License-Identifier: GPL-2.0
/*
 * Linked before and after a function, this puts a whole huge page of text around it.
 */
asm(".text; .skip 2 << 20");
