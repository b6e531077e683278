/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the caches know an object by.
 *
 * An ID stands for the contents of one file, or for the JIT code of one address space, and is never
 * used again. Its low bits are zero, so that a cache can add what else its entries depend on.
 */
#ifndef _KERNEL_UNWIND_USER_ID_H
#define _KERNEL_UNWIND_USER_ID_H

#include <linux/bits.h>
#include <linux/unwind_rule.h>

#define UNWIND_ID_STEP			BIT(12)

/* Nothing is ever stored under this ID. It is for ELF files that are changing. */
#define UNWIND_ID_UNSHARED		(1 * UNWIND_ID_STEP)
/* Files count up from here. The ID of a vDSO is its image's address in the kernel. */
#define UNWIND_ID_FIRST_FILE		(2 * UNWIND_ID_STEP)
/* Address spaces count up from here. */
#define UNWIND_ID_FIRST_MM		BIT_ULL(62)

/* A task with 32-bit words reads the same bytes differently. */
#define UNWIND_KEY_COMPAT		BIT(0)

u64 unwind_new_id(void);

/* Return: the key of what depends only on a file and on the kind of task that runs it. */
static __always_inline u64 unwind_file_key(u64 id, const struct unwind_abi *abi)
{
	return abi->word_size == sizeof(long) ? id : id | UNWIND_KEY_COMPAT;
}

#endif /* _KERNEL_UNWIND_USER_ID_H */
