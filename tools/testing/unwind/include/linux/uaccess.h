/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TOOLS_UNWIND_LINUX_UACCESS_H
#define _TOOLS_UNWIND_LINUX_UACCESS_H

#include <linux/unaligned.h>

#ifdef HOSTILE_MEMORY
int try_to_read(void *dst, unsigned long addr, unsigned int len);
#define get_user(x, ptr)	try_to_read(&(x), (unsigned long)(ptr), sizeof(x))
#else
/* Added to a user address, this gives the place of its bytes in this process. */
extern unsigned long user_memory_bias;
#define get_user(x, ptr) \
	((x) = get_unaligned((typeof(ptr))((unsigned long)(ptr) + user_memory_bias)), 0)
#endif

#endif /* _TOOLS_UNWIND_LINUX_UACCESS_H */
