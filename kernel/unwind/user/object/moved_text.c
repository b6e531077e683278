// SPDX-License-Identifier: GPL-2.0
/*
 * Find the ELF file of text that is not mapped from one.
 */
#include <linux/elf.h>
#include <linux/mm.h>

#include "../io/task_memory.h"
#include "handle.h"

/* How many VMAs and gaps to search, on each side of code that is not mapped from a file. */
#define MAX_NEIGHBOURS		4

/* How much code must be the same for memory to count as a copy of a file's text. */
#define COMPARED_CODE		32

/* Return: 0 if the task has the file's code around @pc, -ENOEXEC if not, or a read error. */
static int compare_code(struct unwind_handle *handle, unsigned long pc,
			const struct unwind_elf_segment *text, unsigned long text_start)
{
	unsigned long at = pc - text_start, in_block = pc % COMPARED_CODE;
	u32 before = min(in_block, at);
	u32 len = before + min(COMPARED_CODE - in_block, text->size - at);
	u8 in_file[COMPARED_CODE], in_task[COMPARED_CODE];
	int err;

	err = unwind_read(unwind_source_file(&handle->source), in_file,
			  text->offset + at - before, len);
	if (err)
		return err;

	/* The page is swapped out or execute-only. Its place is evidence enough then. */
	if (unwind_task_read(handle->source.io, in_task, pc - before, len))
		return 0;
	return memcmp(in_file, in_task, len) ? -ENOEXEC : 0;
}

/*
 * ld.so maps all of a library in line with its first segment, and then each other one over
 * that. What is left between segments that are aligned to more than a page gets no access.
 */
static bool is_in_line_with(const struct vma_snapshot *mapping, const struct unwind_elf *elf,
			    const struct unwind_elf_segment *segment)
{
	if (segment == elf->segments && !(mapping->flags & VM_ACCESS_FLAGS))
		return true;

	return segment->offset < mapping->offset + (mapping->end - mapping->start) &&
	       segment->offset + segment->size > mapping->offset;
}

/*
 * Return: whether a file that is loaded with this @bias has text in the first page of @object.
 * Any overlap would be too weak a test: a wrong bias often puts text in the last pages of JIT code
 * that is mapped right below the file.
 */
static bool starts_with_text(const struct unwind_object *object, const struct unwind_elf *elf,
			     unsigned long bias)
{
	const struct unwind_elf_segment *segment;

	for_each_elf_segment(segment, elf) {
		unsigned long start = bias + segment->addr;

		if (segment->is_text && start < object->start + PAGE_SIZE &&
		    start + segment->size > object->start)
			return true;
	}
	return false;
}

/*
 * Each segment that @neighbour is in line with tells where the file is loaded. There can be
 * two, because segments may share a page of the file.
 */
static noinline_for_stack int place_text(struct unwind_handle *handle,
					 const struct vma_snapshot *neighbour,
					 unsigned long pc, struct unwind_object *object)
{
	const struct unwind_elf *elf = &handle->tables.elf;
	const struct unwind_elf_segment *segment, *text;
	int err = -ENOENT;

	for_each_elf_segment(segment, elf) {
		unsigned long bias = object->backing.origin + segment->offset - segment->addr;
		unsigned long end;

		if (!is_in_line_with(neighbour, elf, segment))
			continue;

		text = unwind_elf_segment_at(elf, pc - bias);
		if (!text || !text->is_text) {
			/* -ENOENT is cached for the whole mapping, and would hide its text. */
			if (starts_with_text(object, elf, bias))
				err = -ENOEXEC;
			continue;
		}

		/* The headers can make it wrap round either end of the address space. */
		if (bias + text->addr > pc || bias + text->addr + text->size <= pc)
			continue;

		err = compare_code(handle, pc, text, bias + text->addr);
		if (err == -ENOEXEC || err == -EINVAL)
			continue;
		if (err)
			return err;

		end = min(object->start + object->size, bias + text->addr + text->size);
		object->start = max(object->start, bias + text->addr);
		object->size = end - object->start;
		object->backing.origin = bias + text->addr - text->offset;
		return 0;
	}
	return err == -ENOEXEC ? err : -ENOENT;
}

/*
 * Servers move their text to huge pages. It then still lies among its file's other mappings,
 * where the program headers put it. Look at the nearest ELF file below or above.
 *
 * Return: 0, -ENOEXEC if @pc is in the padding around its text or other code has taken the text's
 * place, -ENOENT if it has no text at @pc otherwise, or why that is not known.
 */
static int find_in_neighbour(struct unwind_io *io, unsigned long pc, bool upwards,
			     struct unwind_object *object)
{
	struct vma_snapshot next = { .start = object->start, .end = object->start + object->size };
	struct unwind_handle *handle;
	int err = -ENOENT;

	for (int i = 0; i < MAX_NEIGHBOURS && err == -ENOENT; i++) {
		unsigned long addr = upwards ? next.end : next.start - 1;

		if (upwards ? addr < pc : addr > pc)
			break;

		err = unwind_find_mapping(io, addr, &next) ?:
		      unwind_identify_file(io, &next, object);
	}
	if (err)
		return err;

	handle = unwind_handle_open(io, object);
	if (IS_ERR(handle))
		return PTR_ERR(handle);

	err = unwind_handle_load_tables(handle) ?: place_text(handle, &next, pc, object);
	unwind_handle_close(handle);
	return err;
}

/*
 * A packer or a loader of a program's own puts each segment of a file into memory that no
 * ELF file is behind, and the page cache has nothing of a DAX file. The ELF header then
 * starts the text, or one of the read-only mappings right below it.
 */
static noinline_for_stack int find_image_in_task(struct unwind_io *io,
						 const struct vma_snapshot *text,
						 struct unwind_object *object)
{
	struct vma_snapshot mapping = *text;

	object->kind = UNWIND_OBJECT_IN_TASK;
	object->id = UNWIND_ID_UNSHARED;

	for (int i = 0; i < MAX_NEIGHBOURS; i++) {
		char magic[SELFMAG];

		if ((mapping.flags & (VM_READ | VM_IO | VM_PFNMAP)) != VM_READ || mapping.special)
			break;

		object->backing = (struct unwind_backing) { .origin = mapping.start };
		if (!unwind_task_read(io, magic, mapping.start, sizeof(magic)) &&
		    !memcmp(magic, ELFMAG, SELFMAG))
			return 0;

		if (unwind_find_mapping(io, mapping.start - 1, &mapping) ||
		    (mapping.flags & VM_WRITE))
			break;
	}
	return -ENOENT;
}

/*
 * Return: 0 if @object now has an ELF file, -ENOENT if @mapping counts as JIT code, -ENOEXEC if
 * there is no file at @pc but may be one elsewhere in @mapping, or why that is not known.
 */
int unwind_find_moved_text(struct unwind_io *io, const struct vma_snapshot *mapping,
			   unsigned long pc, struct unwind_object *object)
{
	int first_err = -ENOENT;

	for (int upwards = false; upwards <= true; upwards++) {
		int err = find_in_neighbour(io, pc, upwards, object);

		if (!err || err == -ENOEXEC)
			return err;
		if (first_err == -ENOENT)
			first_err = err;
	}
	return find_image_in_task(io, mapping, object) ? first_err : 0;
}
