/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TOOLS_UNWIND_OBJECT_H
#define _TOOLS_UNWIND_OBJECT_H

#include <gelf.h>

#include "eh_frame.h"
#include "sframe.h"

/**
 * struct object - an ELF file of any architecture, as a process would have it mapped
 * @path: its name
 * @fd: the open file
 * @elf: libelf's view of it
 * @abi: its ABI
 * @mem: for the decoders. They see the object at the addresses that it was linked for.
 * @mapping: where @image really is. The gaps between segments cannot be read.
 * @image: all its segments
 * @eh_frame_hdr: its PT_GNU_EH_FRAME segment, or empty
 * @sframe: its PT_GNU_SFRAME segment, or empty
 */
struct object {
	const char		*path;
	int			fd;
	Elf			*elf;
	const struct unwind_abi	*abi;
	struct unwind_memory	mem;
	char			*mapping;
	struct unwind_span	image;
	struct unwind_span	eh_frame_hdr;
	struct unwind_span	sframe;
};

struct unwind_memory memory_of(const void *data, unsigned long addr, unsigned long size);
bool object_open(struct object *object, const char *path);
void object_close(struct object *object);
bool object_next_text(struct object *object, Elf_Scn **section, GElf_Shdr *header);

#endif /* _TOOLS_UNWIND_OBJECT_H */
