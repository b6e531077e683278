/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_JIT_H
#define _KERNEL_UNWIND_USER_JIT_H

#include "../lib/set_cache.h"
#include "object.h"

#define UNWIND_JIT_MAPPING_SET_BITS	10
#define UNWIND_JIT_MAPPING_WAYS		4

/**
 * struct unwind_jit_verdict - the finding that a mapping has no ELF file
 * @mm_seq: the address space's sequence count at the time
 * @expires: 0, or if a page could not be read, the low bits of the jiffy until which it holds
 */
struct unwind_jit_verdict {
	unsigned int	mm_seq;
	u32		expires;
};

/* The key has the address space's ID with the task's mode, and the mapping's start. */
struct unwind_jit_mapping {
	struct set_cache_tag		tag;
	struct unwind_jit_verdict	verdict;
};

struct unwind_jit_mappings {
	struct unwind_jit_mapping sets[BIT(UNWIND_JIT_MAPPING_SET_BITS)][UNWIND_JIT_MAPPING_WAYS];
};

extern struct unwind_jit_mappings *unwind_jit_mappings;

int unwind_identify_unbacked(struct unwind_io *io, const struct vma_snapshot *mapping,
			     unsigned long pc, struct unwind_object *object);
u64 unwind_mm_id(struct mm_struct *mm);

#endif /* _KERNEL_UNWIND_USER_JIT_H */
