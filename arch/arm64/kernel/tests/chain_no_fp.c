// SPDX-License-Identifier: GPL-2.0
/*
 * Functions that are compiled with -fomit-frame-pointer, as a module's may be.
 */
#include <linux/compiler.h>

#include "chain.h"

/*
 * To clang, x29 is now one more callee-saved register, which it stores next to x30 as in a
 * frame record. GCC never allocates or saves it.
 */
noinline __noipa void chain_no_fp_saves_pair(unsigned long x0, unsigned long x1, unsigned long x2,
					     void *func)
{
	((void (*)(void))func)();
	asm volatile("" : : : "x29");
}

noinline __noipa void chain_no_fp_saves_lr(unsigned long x0, unsigned long x1, unsigned long x2,
					   void *func)
{
	((void (*)(void))func)();
	barrier();
}
