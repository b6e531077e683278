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

/* The key has unwind_mm_key() and the mapping's start. */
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

/*
 * Return: the key of what a trace has found out about its task's mappings. It includes the task's
 * mode, since a file that is of no use in 32-bit mode serves the task again in 64-bit mode.
 */
static inline u64 unwind_mm_key(const struct unwind_io *io)
{
	return unwind_file_key(unwind_mm_id(io->mm), io->abi);
}

#endif /* _KERNEL_UNWIND_USER_JIT_H */
