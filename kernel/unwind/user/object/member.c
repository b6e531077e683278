// SPDX-License-Identifier: GPL-2.0
/*
 * Find an ELF file that is mapped from the middle of another file. Android runs libraries straight
 * from their archive, and single-file bundlers append them to an executable.
 *
 * Only the process's mappings tell where such a member starts. So it gets an ID of its own, for
 * the pair of file and offset: what one process maps then has no bearing on another's rules.
 */
#include <linux/hash.h>
#include <linux/mm.h>

#include "file_id.h"
#include "handle.h"
#include "member.h"

/* How many VMAs and gaps there may be from a member's ELF header to its text, both included. */
#define MAX_MAPPINGS	4

struct unwind_members *unwind_members __read_mostly;

/* Give @object the ID of the member at its offset. Return: as unwind_check_magic(). */
static int identify_member(struct unwind_io *io, struct unwind_object *object)
{
	const struct unwind_file *file = &object->backing.file;
	struct set_cache_key key = { unwind_file_id_lookup(unwind_file_ids, file->contents),
				     file->start };
	const bool has_id = key.id;
	struct set_cache_set set;
	int err;

	/* A file gets no ID for being searched, only once it is known to have a member. */
	if (!has_id) {
		err = unwind_check_magic(io, object);
		if (err)
			return err;
		key.id = unwind_file_id_create(unwind_file_ids, file->contents);
	}

	object->id = UNWIND_ID_UNSHARED;
	if (!key.id || key.id == UNWIND_ID_UNSHARED)
		return 0;

	set = SET_CACHE_SET(unwind_members->sets[hash_64(key.id ^ key.pos << 16,
							 UNWIND_MEMBER_SET_BITS)]);
	if (!set_cache_load(set, key, &object->id, sizeof(object->id))) {
		err = has_id ? unwind_check_magic(io, object) : 0;
		if (err && err != -ENOENT)
			return err;

		object->id = err ? 0 : unwind_new_id();
		set_cache_store(set_cache_victim(set), key, 0, &object->id, sizeof(object->id));
	}
	return object->id ? 0 : -ENOENT;
}

/**
 * unwind_find_member - look for the ELF header of a mapping that is not its file's own text
 * @io: the trace
 * @text: the mapping, which is of a file
 * @object: receives the member. Its start and size are left alone.
 *
 * A loader maps the header too: it starts the text, or one of the mappings right below that.
 *
 * Return: 0, -ENOENT if there is no such member, or why that is not known.
 */
noinline int unwind_find_member(struct unwind_io *io, const struct vma_snapshot *text,
				struct unwind_object *object)
{
	struct vma_snapshot below = *text;
	int err;

	/* Shared mappings are those of JITs, which should not pay for this in every trace. */
	if (!text->contents || !text->offset || (text->flags & (VM_MAYSHARE | VM_IO | VM_PFNMAP)) ||
	    !filemap_can_peek(text->contents))
		return -ENOENT;

	for (int i = 0; i < MAX_MAPPINGS; i++) {
		err = i ? unwind_find_mapping(io, below.start - 1, &below) : 0;
		if (err == -EAGAIN || (!err && below.is_moving))
			goto busy;
		if (err || !below.contents)
			continue;
		if (below.contents != text->contents || !below.offset ||
		    below.offset > text->offset)
			break;

		unwind_set_file(object, text, below.offset);
		err = identify_member(io, object);
		if (vma_seq_retry(io->mm, &text->seq))
			goto busy;
		if (err != -ENOENT)
			return err ?: unwind_has_text_from(io, object, text->offset - below.offset);
	}
	return -ENOENT;
busy:
	unwind_note_retry(io, UNWIND_RETRY_BUSY);
	return -EAGAIN;
}
