/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_MEMBER_H
#define _KERNEL_UNWIND_USER_MEMBER_H

#include <linux/bits.h>

#include "../lib/set_cache.h"

#define UNWIND_MEMBER_SET_BITS	8
#define UNWIND_MEMBER_WAYS	4

/**
 * struct unwind_member - what is at an offset in a file
 * @tag: has the file's ID and the offset
 * @id: the ID of the ELF file that starts there, or 0 if none does
 */
struct unwind_member {
	struct set_cache_tag	tag;
	u64			id;
};

struct unwind_members {
	struct unwind_member	sets[BIT(UNWIND_MEMBER_SET_BITS)][UNWIND_MEMBER_WAYS];
};

extern struct unwind_members *unwind_members;

#endif /* _KERNEL_UNWIND_USER_MEMBER_H */
