/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_ELF_H
#define _KERNEL_UNWIND_USER_ELF_H

#include <linux/unwind_rule.h>

#include "memory.h"

#define UNWIND_ELF_MAX_PHDRS	128

/**
 * struct unwind_elf_mapping - how an ELF file is known to be mapped
 * @header: a mapping of the file's start
 * @text_start: the first address of an executable mapping
 * @text_end: the address after it
 * @text_offset: the file offset that @text_start maps
 */
struct unwind_elf_mapping {
	struct unwind_span	header;
	unsigned long		text_start;
	unsigned long		text_end;
	u64			text_offset;
};

/**
 * struct unwind_elf_tables - where an object claims to have its tables
 * @image: all loaded segments
 * @sframe: PT_GNU_SFRAME, or empty
 * @eh_frame_hdr: PT_GNU_EH_FRAME, or empty
 */
struct unwind_elf_tables {
	struct unwind_span	image;
	struct unwind_span	sframe;
	struct unwind_span	eh_frame_hdr;
};

int unwind_elf_find_tables(struct unwind_memory *mem, const struct unwind_abi *abi,
			   const struct unwind_elf_mapping *map, unsigned long pc,
			   struct unwind_elf_tables *tables);

#endif /* _KERNEL_UNWIND_USER_ELF_H */
