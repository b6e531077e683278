// SPDX-License-Identifier: GPL-2.0
/*
 * From an address to the file whose code is there.
 *
 * Nothing is registered. Each trace looks its mappings up, or checks that the last trace's are
 * unchanged. So mmap(), munmap() and the like need no hook.
 */
#include <linux/elf.h>
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/unwind_user_arch.h>

#include "file_id.h"
#include "handle.h"
#include "jit.h"

/* Return: 0 if the object's bytes start as an ELF file does, or else -ENOENT or why not. */
int unwind_check_magic(struct unwind_io *io, const struct unwind_object *object)
{
	struct unwind_handle *handle = unwind_handle_open(io, object);
	char magic[SELFMAG];
	int err;

	if (IS_ERR(handle))
		return PTR_ERR(handle);

	err = unwind_read(unwind_source_file(&handle->source), magic, 0, sizeof(magic));
	unwind_handle_close(handle);

	/* Callers cache -ENOENT, so it must be certain. -EINVAL is a hole or the file's end. */
	if (err && err != -EINVAL)
		return err;
	return err || memcmp(magic, ELFMAG, SELFMAG) ? -ENOENT : 0;
}

/* Return: 0 if the object's file has text at or after @offset, or else -ENOENT or why not. */
noinline int unwind_has_text_from(struct unwind_io *io, const struct unwind_object *object,
				  unsigned long offset)
{
	struct unwind_handle *handle = unwind_handle_open(io, object);
	int err;

	if (IS_ERR(handle))
		return PTR_ERR(handle);

	err = unwind_handle_load_tables(handle) ?: offset < handle->tables.text_end ? 0 : -ENOENT;
	unwind_handle_close(handle);
	return err;
}

/* Make @object the ELF file that begins at the offset @start of the file behind @mapping. */
void unwind_set_file(struct unwind_object *object, const struct vma_snapshot *mapping,
		     unsigned long start)
{
	object->kind = UNWIND_OBJECT_FILE;
	object->backing.origin = mapping->start - mapping->offset + start;
	object->backing.file = (struct unwind_file) {
		mapping->contents, mapping->file, mapping->seq, start
	};
	object->backing.image = NULL;
}

static int identify_new_file(struct unwind_io *io, struct unwind_object *object)
{
	struct address_space *contents = object->backing.file.contents;
	int err;

	if (!filemap_can_peek(contents))
		return -ENOENT;

	err = unwind_check_magic(io, object);
	if (err)
		return err;

	object->id = unwind_file_id_create(unwind_file_ids, contents);
	if (!object->id) {
		object->id = UNWIND_ID_UNSHARED;
		unwind_note_retry(io, UNWIND_RETRY_BUSY);
	}
	return 0;
}

/* Return: 0 if @mapping is one of an ELF file, now in @object, or else -ENOENT or why not. */
int unwind_identify_file(struct unwind_io *io, const struct vma_snapshot *mapping,
			 struct unwind_object *object)
{
	int err;

	if (!mapping->contents || (mapping->flags & (VM_IO | VM_PFNMAP)))
		return -ENOENT;

	if (unlikely(mapping->is_moving))
		goto busy;

	unwind_set_file(object, mapping, 0);
	object->id = unwind_file_id_lookup(unwind_file_ids, mapping->contents);
	err = likely(object->id) ? 0 : identify_new_file(io, object);

	/* With another file's ID, the trace would get that file's cached rules. */
	if (likely(!vma_seq_retry(io->mm, &mapping->seq)))
		return err;
busy:
	unwind_note_retry(io, UNWIND_RETRY_BUSY);
	return -EAGAIN;
}

static int identify_vdso(struct unwind_io *io, struct unwind_object *object)
{
	struct unwind_backing *backing = &object->backing;

	*backing = (struct unwind_backing) { .origin = object->start };
	backing->image = arch_unwind_user_vdso(io->mm, object->start, &backing->image_size);
	object->kind = UNWIND_OBJECT_VDSO;
	object->id = (unsigned long)backing->image;
	return backing->image ? 0 : -ENOENT;
}

static void set_kind_without_elf(struct unwind_object *object, enum unwind_object_kind kind)
{
	object->kind = kind;
	object->id = UNWIND_ID_UNSHARED;
	object->is_reusable = false;
}

/*
 * @object is the ELF file that the file of @mapping starts with.
 * Return: 0 if it has text in @mapping or beyond, or else -ENOENT or why that is not known.
 */
static int check_text(struct unwind_io *io, const struct vma_snapshot *mapping,
		      const struct unwind_object *object)
{
	if (likely(!mapping->offset ||
		   mapping->offset < unwind_cached_text_end(unwind_file_key(object->id, io->abi))))
		return 0;
	return unwind_has_text_from(io, object, mapping->offset);
}

static void identify(struct unwind_io *io, const struct vma_snapshot *mapping, unsigned long pc,
		     struct unwind_object *object)
{
	int err = unwind_identify_file(io, mapping, object);
	const int text_err = err ?: check_text(io, mapping, object);

	/* If the headers cannot be read now, the lookup of a rule will say so. */
	if (text_err == -ENOENT)
		err = unwind_find_member(io, mapping, object);
	if (err == -ENOENT)
		err = mapping->special ? identify_vdso(io, object) :
					 unwind_identify_unbacked(io, mapping, pc, object);

	object->is_reusable = (!text_err || mapping->special || err == -ENOENT) && !io->retry &&
			      !unwind_is_over_budget(io);

	if (err == -ENOENT || err == -ENOEXEC) {
		object->kind = UNWIND_OBJECT_JIT;
		object->id = unwind_mm_id(io->mm);
	} else if (err) {
		set_kind_without_elf(object, UNWIND_OBJECT_PENDING);
		object->err = err;
	}
}

/* @object is left as it was after an error. */
static int find_object(struct unwind_io *io, unsigned long pc, struct vma_snapshot *mapping,
		       struct unwind_object *object)
{
	int err = 0;

	if (likely(io->work_left >= -UNWIND_OVERDRAFT)) {
		err = unwind_find_mapping(io, pc, mapping);
	} else {
		/* Even looking mappings up is too expensive now. Believe any user address. */
		mapping->start = PAGE_SIZE;
		mapping->end = TASK_SIZE - 1;
		mapping->flags = pc >= mapping->start && pc < mapping->end ? VM_EXEC : 0;
	}

	if (err == -EAGAIN)
		unwind_note_retry(io, UNWIND_RETRY_BUSY);
	if (unlikely(err || !(mapping->flags & VM_EXEC)))
		return err ?: -ENOENT;

	object->start = mapping->start;
	object->size = mapping->end - mapping->start;
	if (unwind_is_over_budget(io))
		set_kind_without_elf(object, UNWIND_OBJECT_UNEXAMINED);
	else
		identify(io, mapping, pc, object);
	return 0;
}

/* As unwind_object_at(), for an address that none of the recent objects has. */
const struct unwind_object *unwind_add_object(struct unwind_io *io, struct unwind_objects *objects,
					      unsigned long pc)
{
	struct unwind_object *object = &objects->recent[objects->nr % UNWIND_RECENT_OBJECTS];
	int err;

	err = find_object(io, pc, &objects->mapping, object);
	if (unlikely(err))
		return ERR_PTR(err);

	objects->nr++;
	objects->any_unexamined |= object->kind == UNWIND_OBJECT_UNEXAMINED;
	return object;
}

/* Return: whether @object, whose mapping is unchanged, is still what it was. */
static bool renew(struct unwind_object *object)
{
	struct unwind_file *file = &object->backing.file;

	if (!object->is_reusable || object->kind != UNWIND_OBJECT_FILE)
		return object->is_reusable;

	vma_seq_renew(&file->seq);
	return object->id == unwind_file_id_lookup(unwind_file_ids, file->contents);
}

/**
 * unwind_objects_revalidate - start a trace with what still holds of the last one's objects
 * @io: the new trace
 * @objects: as any trace has left them, or after unwind_objects_forget()
 *
 * A CPU mostly samples one process many times in a row, and it takes ten times longer to find an
 * object than to check it.
 *
 * Context: The new trace's RCU read-side section.
 */
void unwind_objects_revalidate(struct unwind_io *io, struct unwind_objects *objects)
{
	const u64 mm_id = unwind_mm_key(io);

	/* Not even a mispredicted branch may use another process's addresses. */
	objects->nr &= array_index_mask_nospec(objects->mm_id ^ mm_id, 1);
	objects->any_unexamined = false;

	/* With no writer since, the VMAs are there, and their inodes outlast this RCU section. */
	if (objects->nr && time_before(jiffies, objects->expires) &&
	    !mmap_lock_speculate_retry(io->mm, objects->mm_seq)) {
		for (unsigned int i = 0; i < umin(objects->nr, UNWIND_RECENT_OBJECTS); i++) {
			if (!renew(&objects->recent[i]))
				objects->recent[i].size = 0;
		}

		/* Otherwise an inode may have become another file's while it was read. */
		if (!mmap_lock_speculate_retry(io->mm, objects->mm_seq))
			return;
	}

	unwind_objects_forget(objects);
	objects->mm_id = mmap_lock_speculate_try_begin(io->mm, &objects->mm_seq) ? mm_id : 0;

	/* No process can make the sequence count wrap round in this time. */
	objects->expires = jiffies + HZ;
}
