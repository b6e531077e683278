/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's basic helpers that tools/include lacks. Every file is compiled with this
 * one, and the decoders need no other.
 */
#ifndef _TOOLS_UNWIND_SHIM_KERNEL_H
#define _TOOLS_UNWIND_SHIM_KERNEL_H

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/kconfig.h>
#include <linux/kernel.h>
#include <linux/stddef.h>

#undef static_assert
#define static_assert(condition, ...)	_Static_assert(condition, #condition)
#define struct_group_tagged(tag, name, members...) \
	__struct_group(tag, name, /* no attributes */, members)
#define struct_size_t(type, member, count) \
	(sizeof(type) + sizeof(((type *)0)->member[0]) * (count))

#define notrace
#define noinline_for_stack	noinline
#define __noclone
#define __uninitialized
#define __percpu

#define U8_MAX			UINT8_MAX
#define U32_MAX			UINT32_MAX
#define umin(a, b)		min((u64)(a), (u64)(b))
#define array_index_mask_nospec(index, size)	(-(unsigned long)((u64)(index) < (u64)(size)))
#define array_index_nospec(index, size) ({				\
	typeof(index) __index = (index);				\
									\
	(typeof(__index))(__index & array_index_mask_nospec(__index, size));	\
})

#ifndef PT_GNU_SFRAME
#define PT_GNU_SFRAME		0x6474e554
#endif

#define sort_nonatomic(base, num, size, compare, ...)	qsort(base, num, size, compare)

#endif /* _TOOLS_UNWIND_SHIM_KERNEL_H */
