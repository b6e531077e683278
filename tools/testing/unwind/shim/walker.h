/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the walker needs from the kernel. It gets this file in place of each header in
 * the Makefile's SHIMMED.
 */
#ifndef _TOOLS_UNWIND_SHIM_WALKER_H
#define _TOOLS_UNWIND_SHIM_WALKER_H

#ifdef FUZZING
/* Return: 0, or a number that chooses what goes wrong with this call into the kernel. */
unsigned int mishap(void);
#else
#define mishap()	0
#endif

#include "sync.h"
#include "x86.h"
#include "sched.h"
#include "mm.h"

#endif /* _TOOLS_UNWIND_SHIM_WALKER_H */
