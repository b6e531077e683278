/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_SOURCE_H
#define _KERNEL_UNWIND_USER_SOURCE_H

#include <linux/peek.h>

#include "../../decode/elf.h"
#include "io.h"

/**
 * struct unwind_backing - where the bytes of an ELF file are
 * @origin: the address that its first byte would have in the task, if all were mapped in line
 * @file: the file, if they are in its page cache
 * @image: or else a copy in kernel memory. With neither, they are in the task's memory.
 * @image_size: the size of @image
 */
struct unwind_backing {
	unsigned long		origin;
	struct unwind_file	file;
	const void		*image;
	u32			image_size;
};

/**
 * struct unwind_source - bytes, as decoders read them
 * @mem: what a decoder is given
 * @io: the trace that reads. NULL in a worker, which waits for a page that is absent.
 * @backing: where the bytes are
 * @elf: the file's segments if addresses are the linker's, or NULL if they are file offsets
 * @text_start: the first address that unwind_source_task_text() can read
 * @text_size: how many bytes it can read
 * @peek: holds the folio that the window of @mem is in
 */
struct unwind_source {
	struct unwind_memory		mem;
	struct unwind_io		*io;
	const struct unwind_backing	*backing;
	const struct unwind_elf		*elf;
	unsigned long			text_start;
	unsigned long			text_size;
	struct filemap_peek		peek;
};

void unwind_source_init(struct unwind_source *source);
void unwind_source_open(struct unwind_source *source, struct unwind_io *io,
			const struct unwind_backing *backing, long budget);
void unwind_source_close(struct unwind_source *source);

/* A source has one view at a time. Each of these returns what to give a decoder. */
struct unwind_memory *unwind_source_image(struct unwind_source *source,
					  const struct unwind_elf *elf);
struct unwind_memory *unwind_source_file_text(struct unwind_source *source,
					      const struct unwind_elf *elf);
struct unwind_memory *unwind_source_task_text(struct unwind_source *source, unsigned long start,
					      unsigned long size);

/* View the file by offset. */
static inline struct unwind_memory *unwind_source_file(struct unwind_source *source)
{
	return unwind_source_image(source, NULL);
}

#endif /* _KERNEL_UNWIND_USER_SOURCE_H */
