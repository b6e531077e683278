// SPDX-License-Identifier: GPL-2.0
/*
 * From an address to the file whose code is there.
 *
 * Nothing is registered, and nothing is kept for a process: every trace looks again. So
 * exec(), mmap() and fork() need no hook, and no trace can be out of date.
 */
#include <linux/elf.h>
#include <linux/mm.h>
#include <linux/peek.h>

#include "lookup.h"
#include <linux/vma_snapshot.h>

/* How many VMAs and gaps to search, on each side of code that is not mapped from a file. */
#define MAX_NEIGHBOURS		4

/* How much code must be the same for memory to count as a copy of a file's text. */
#define COMPARED_CODE		32

/* Return: 0 if the object's bytes start as an ELF file does, or else -ENOENT or why not. */
static noinline int check_magic(struct unwind_walk *walk, const struct unwind_object *object)
{
	struct unwind_lookup *lookup = unwind_lookup_begin(walk, object);
	char magic[SELFMAG];
	int err;

	if (IS_ERR(lookup))
		return PTR_ERR(lookup);

	err = unwind_read(unwind_source_file(&lookup->source), magic, 0, sizeof(magic));
	unwind_lookup_end(lookup);

	if (err == -EAGAIN || err == -E2BIG)
		return err;
	return err || memcmp(magic, ELFMAG, SELFMAG) ? -ENOENT : 0;
}

static noinline int identify_new_file(struct unwind_walk *walk, struct unwind_object *object)
{
	int err;

	if (!filemap_can_peek(object->contents))
		return -ENOENT;

	object->id = UNWIND_ID_UNSHARED;
	err = check_magic(walk, object);
	if (err)
		return err;

	object->id = unwind_file_id_create(&walk->shared->file_ids, object->contents);
	if (!object->id) {
		object->id = UNWIND_ID_UNSHARED;
		unwind_note_lack(walk, UNWIND_LACKS_TIME);
	}
	return 0;
}

/* Return: 0 if @mapping is one of an ELF file, now in @object, or else -ENOENT or why not. */
static __always_inline int identify_file(struct unwind_walk *walk,
					 const struct vma_snapshot *mapping,
					 struct unwind_object *object)
{
	struct address_space *contents = mapping->contents;
	unsigned long start = mapping->start;

	if (!contents || (mapping->flags & (VM_IO | VM_PFNMAP)))
		return -ENOENT;

	if (unlikely(mapping->is_moving)) {
		unwind_note_lack(walk, UNWIND_LACKS_TIME);
		return -EAGAIN;
	}

	object->kind = UNWIND_OBJECT_FILE;
	object->origin = start - mapping->offset;
	object->contents = contents;
	object->file = mapping->file;
	object->file_addr = start;

	object->id = unwind_file_id_lookup(&walk->shared->file_ids, contents);
	return likely(object->id) ? 0 : identify_new_file(walk, object);
}

/* Return: 0 if the task has the file's code around @pc, -ENOEXEC if not, or a read error. */
static int compare_code(struct unwind_lookup *lookup, unsigned long pc,
			const struct unwind_elf_segment *text, unsigned long text_start)
{
	unsigned long at = pc - text_start, in_block = pc % COMPARED_CODE;
	u32 before = min(in_block, at);
	u32 len = before + min(COMPARED_CODE - in_block, text->size - at);
	u8 in_file[COMPARED_CODE], in_task[COMPARED_CODE];
	int err;

	err = unwind_read(unwind_source_file(&lookup->source), in_file,
			  text->offset + at - before, len);
	if (err)
		return err;

	/* The page is swapped out or execute-only. Its place is evidence enough then. */
	if (unwind_task_read(lookup->source.walk, in_task, pc - before, len))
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
 * Each segment that @neighbour is in line with tells where the file is loaded. There can be
 * two, because segments may share a page of the file.
 */
static noinline int place_text(struct unwind_lookup *lookup, const struct vma_snapshot *neighbour,
			       unsigned long pc, struct unwind_object *object)
{
	const struct unwind_elf *elf = &lookup->tables.elf;
	const struct unwind_elf_segment *segment, *text;
	int err = -ENOENT;

	for_each_elf_segment(segment, elf) {
		unsigned long bias = object->origin + segment->offset - segment->addr;
		unsigned long end;

		if (!is_in_line_with(neighbour, elf, segment))
			continue;

		text = unwind_elf_segment_at(elf, pc - bias);
		if (!text || !text->is_text)
			continue;

		/* The headers can make it wrap round either end of the address space. */
		if (bias + text->addr > pc || bias + text->addr + text->size <= pc)
			continue;

		err = compare_code(lookup, pc, text, bias + text->addr);
		if (err == -EAGAIN || err == -E2BIG)
			return err;
		if (err)
			continue;

		end = min(object->start + object->size, bias + text->addr + text->size);
		object->start = max(object->start, bias + text->addr);
		object->size = end - object->start;
		object->origin = bias + text->addr - text->offset;
		return 0;
	}
	return err == -ENOEXEC ? err : -ENOENT;
}

/*
 * Servers move their text to huge pages. It then still lies among its file's other mappings,
 * where the program headers put it. Look at the nearest ELF file below or above.
 *
 * Return: 0, -ENOENT if that has no text at @pc, -ENOEXEC if other code has taken the
 * place of its text, or why that is not known.
 */
static int find_moved_text(struct unwind_walk *walk, unsigned long pc, bool upwards,
			   struct unwind_object *object)
{
	struct vma_snapshot *next = &walk->neighbour;
	struct unwind_lookup *lookup;
	int err = -ENOENT;

	next->start = object->start;
	next->end = object->start + object->size;

	for (int i = 0; i < MAX_NEIGHBOURS && err == -ENOENT; i++) {
		unsigned long addr = upwards ? next->end : next->start - 1;

		if (upwards ? addr < pc : addr > pc)
			break;

		unwind_spend_on_mapping(walk);
		err = vma_snapshot_take(walk->mm, addr, next) ?:
		      identify_file(walk, next, object);
	}
	if (err)
		return err;

	lookup = unwind_lookup_begin(walk, object);
	if (IS_ERR(lookup))
		return PTR_ERR(lookup);

	err = unwind_lookup_tables(lookup) ?: place_text(lookup, next, pc, object);
	unwind_lookup_end(lookup);
	return err;
}

/*
 * A packer or a loader of a program's own puts each segment of a file into memory that no
 * ELF file is behind, and the page cache has nothing of a DAX file. The ELF header then
 * starts the text, or one of the read-only mappings right below it.
 */
static noinline int find_image_in_task(struct unwind_walk *walk, const struct vma_snapshot *text,
				       struct unwind_object *object)
{
	struct vma_snapshot mapping = *text;

	object->kind = UNWIND_OBJECT_IN_TASK;
	object->id = UNWIND_ID_UNSHARED;

	for (int i = 0; i < MAX_NEIGHBOURS; i++) {
		char magic[SELFMAG];

		if ((mapping.flags & (VM_READ | VM_IO | VM_PFNMAP)) != VM_READ || mapping.special)
			break;

		object->origin = mapping.start;
		if (!unwind_task_read(walk, magic, mapping.start, sizeof(magic)) &&
		    !memcmp(magic, ELFMAG, SELFMAG))
			return 0;

		unwind_spend_on_mapping(walk);
		if (vma_snapshot_take(walk->mm, mapping.start - 1, &mapping) ||
		    (mapping.flags & VM_WRITE))
			break;
	}
	return -ENOENT;
}

/* Return: 0 if @object now has tables, -ENOENT if it has none, or why that is not known. */
static int identify_other(struct unwind_walk *walk, const struct vma_snapshot *mapping,
			  unsigned long pc, struct unwind_object *object)
{
	int first_err = -ENOENT;

	if (mapping->special) {
		object->image = arch_unwind_user_vdso(walk->mm, mapping->start,
						      &object->image_size);
		object->kind = UNWIND_OBJECT_VDSO;
		object->origin = mapping->start;
		object->id = (unsigned long)object->image;
		return object->image ? 0 : -ENOENT;
	}

	for (int upwards = false; upwards <= true; upwards++) {
		int err = find_moved_text(walk, pc, upwards, object);

		if (!err || err == -ENOEXEC)
			return err ? -ENOENT : 0;
		if (first_err == -ENOENT)
			first_err = err;
	}
	return find_image_in_task(walk, mapping, object) ? first_err : 0;
}

/* Deal with the @err of identify_file(). This takes over its caller's frame. Return: 0. */
static noinline __noclone int identify_unusual(struct unwind_walk *walk, unsigned long pc,
					       struct unwind_object *object, int err)
{
	if (err == -ENOENT)
		err = identify_other(walk, &walk->code_mapping, pc, object);
	if (err)
		unwind_object_make_bare(object, err == -ENOENT ? 0 : err);
	return 0;
}

/**
 * unwind_object_find - find the object at an address
 * @walk: the trace
 * @pc: the address
 * @object: the result
 *
 * Return: 0, -ENOENT if @pc is not executable, or -EAGAIN if its mapping keeps changing.
 */
int unwind_object_find(struct unwind_walk *walk, unsigned long pc, struct unwind_object *object)
{
	struct vma_snapshot *mapping = &walk->code_mapping;
	int err;

	if (unlikely(walk->work_left < -UNWIND_OVERDRAFT)) {
		/* Even looking mappings up is too dear now. Believe any user address. */
		walk->excuse = UNWIND_USER_LIMIT;
		object->start = PAGE_SIZE;
		object->size = TASK_SIZE - PAGE_SIZE - 1;
		unwind_object_make_bare(object, 0);
		return unwind_object_holds(object, pc) ? 0 : -ENOENT;
	}

	err = vma_snapshot_take(walk->mm, pc, mapping);
	if (unlikely(err || !(mapping->flags & VM_EXEC))) {
		if (err == -EAGAIN)
			unwind_note_lack(walk, UNWIND_LACKS_TIME);
		return err ?: -ENOENT;
	}

	object->start = mapping->start;
	object->size = mapping->end - mapping->start;
	object->err = 0;

	if (unlikely(unwind_spend_on_mapping(walk) < 0)) {
		/* The quickest way on is by frame pointers, as if there were no tables. */
		walk->excuse = UNWIND_USER_LIMIT;
		unwind_object_make_bare(object, 0);
		return 0;
	}

	err = identify_file(walk, mapping, object);
	return likely(!err) ? 0 : identify_unusual(walk, pc, object, err);
}
