/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_ELF_H
#define _KERNEL_UNWIND_ELF_H

#include <linux/unwind_rule.h>

#include "memory.h"

#define UNWIND_ELF_MAX_PHDRS	128
#define UNWIND_ELF_MAX_SEGMENTS	12

/**
 * struct unwind_elf_segment - a part of a file that is loaded
 * @addr: its address as the linker gave it, which is what the tables use
 * @offset: where it is in the file
 * @size: how much of it is in the file
 * @is_text: it is executable
 */
struct unwind_elf_segment {
	unsigned long	addr;
	unsigned long	offset;
	u32		size;
	bool		is_text;
};

/**
 * struct unwind_elf - what the headers of a file claim
 * @image: the addresses of all of @segments
 * @sframe: PT_GNU_SFRAME, or empty
 * @eh_frame_hdr: PT_GNU_EH_FRAME, or empty
 * @entry: the address of its entry point
 * @nr_segments: how many of @segments are in use
 * @segments: the PT_LOADs
 */
struct unwind_elf {
	struct unwind_span		image;
	struct unwind_span		sframe;
	struct unwind_span		eh_frame_hdr;
	unsigned long			entry;
	unsigned int			nr_segments;
	struct unwind_elf_segment	segments[UNWIND_ELF_MAX_SEGMENTS];
};

#define for_each_elf_segment(segment, elf) \
	for (segment = (elf)->segments; segment < (elf)->segments + (elf)->nr_segments; segment++)

/* Return: the segment that has the byte at the linker's address @addr, or NULL. */
static inline const struct unwind_elf_segment *unwind_elf_segment_at(const struct unwind_elf *elf,
								     unsigned long addr)
{
	const struct unwind_elf_segment *segment;

	for_each_elf_segment(segment, elf) {
		if (addr - segment->addr < segment->size)
			return segment;
	}
	return NULL;
}

/* Return: the executable segment that has the byte at @offset in the file, or NULL. */
static inline const struct unwind_elf_segment *unwind_elf_text_at(const struct unwind_elf *elf,
								  unsigned long offset)
{
	const struct unwind_elf_segment *segment;

	for_each_elf_segment(segment, elf) {
		if (segment->is_text && offset - segment->offset < segment->size)
			return segment;
	}
	return NULL;
}

/* In @file, addresses are offsets into the file. */
int unwind_elf_open(struct unwind_elf *elf, struct unwind_memory *file,
		    const struct unwind_abi *abi);
int unwind_elf_find_eh_frame(struct unwind_memory *file, const struct unwind_abi *abi,
			     struct unwind_span *section);
int unwind_elf_build_id(struct unwind_memory *file, u8 *id, u32 max_size);

#endif /* _KERNEL_UNWIND_ELF_H */
