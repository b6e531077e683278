// SPDX-License-Identifier: GPL-2.0
/*
 * The one function of each libhop_*.so. It refers to nothing, so a copy runs too.
 */
#include "hop.h"

#ifndef FRAME_SIZE
#define FRAME_SIZE	256
#endif

/*
 * So that the function is not in the first page of the text, but early in another. QEMU can
 * go on running replaced code that lies more than 4 KiB into a large page.
 */
#ifdef __aarch64__
asm(".text; .skip 65536");
#else
asm(".text; .skip 4096");
#endif

hop_fn_t hop;

void hop(const struct hop *next)
{
	char frame[FRAME_SIZE];

#ifdef SLOW_CFI
	/* The row of the call comes after 4 KiB of DW_CFA_nop. */
	asm volatile(".rept 256; .cfi_escape 0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0; .endr");
#endif
	asm volatile("" : : "r"(frame) : "memory");
	if (next->fn)
		next->fn(next + 1);
	else
		*next->store_to = 1;
	asm volatile("" : : "r"(frame) : "memory");
}
