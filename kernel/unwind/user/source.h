/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_SOURCE_H
#define _KERNEL_UNWIND_USER_SOURCE_H

#include <linux/peek.h>

#include "../decode/elf.h"
#include "object.h"

/* A page of a file, and those around it that are likely to be needed next. */
struct unwind_page_range {
	pgoff_t		wanted;
	pgoff_t		first;
	pgoff_t		last;
};

/**
 * struct unwind_source - the bytes of an object, as decoders read them
 * @mem: what a decoder is given
 * @object: the object
 * @elf: its segments if addresses are the linker's, or NULL if they are file offsets
 * @walk: the trace that reads. NULL in a worker, which waits for a page that is absent.
 * @walk_work_left: its budget when unwind_source_text() was called
 * @peek: holds the folio that the window of @mem is in
 * @has_absent: a read has failed for want of a page
 * @absent: the first such page
 */
struct unwind_source {
	struct unwind_memory		mem;
	const struct unwind_object	*object;
	const struct unwind_elf		*elf;
	struct unwind_walk		*walk;
	long				walk_work_left;
	struct filemap_peek		peek;
	bool				has_absent;
	struct unwind_page_range	absent;
};

void unwind_source_init(struct unwind_source *source);
void unwind_source_open(struct unwind_source *source, struct unwind_walk *walk,
			const struct unwind_object *object, long budget);
void unwind_source_close(struct unwind_source *source);
struct unwind_memory *unwind_source_text(struct unwind_source *source,
					 const struct unwind_elf *elf);

/* Return: the object as the linker laid it out, which is how tables refer to it. */
static inline struct unwind_memory *unwind_source_image(struct unwind_source *source,
							const struct unwind_elf *elf)
{
	source->elf = elf;
	source->mem.window_size = 0;
	return &source->mem;
}

/* Return: the object by offset into its file. This replaces the other view. */
static inline struct unwind_memory *unwind_source_file(struct unwind_source *source)
{
	return unwind_source_image(source, NULL);
}

#endif /* _KERNEL_UNWIND_USER_SOURCE_H */
