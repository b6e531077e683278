/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the kernel gives every file, and tools/include does not, or only to gcc.
 */
#ifndef _TOOLS_UNWIND_KERNEL_SHIM_H
#define _TOOLS_UNWIND_KERNEL_SHIM_H

#include <linux/kernel.h>

#undef noinline
#define noinline	__attribute__((__noinline__))

#ifndef fallthrough
#define fallthrough	__attribute__((__fallthrough__))
#endif

#ifndef __aligned
#define __aligned(n)	__attribute__((__aligned__(n)))
#endif

#endif /* _TOOLS_UNWIND_KERNEL_SHIM_H */
