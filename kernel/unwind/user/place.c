// SPDX-License-Identifier: GPL-2.0
/*
 * The file that a frame of another process is in. A process that hangs may well hold its mmap
 * lock, so this takes none.
 */
#include <linux/dcache.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/sched.h>
#include <linux/unwind_user_arch.h>
#include <linux/vma_snapshot.h>

#include "io/wait.h"
#include "remote.h"

#define MAX_RETRIES	2

/**
 * unwind_user_place_init - make a cursor that is at no mapping yet
 * @place: the cursor. All its uses together sleep no longer than one deferred trace.
 * @mm: the process, of which the caller stays a user until unwind_user_place_release()
 */
void unwind_user_place_init(struct unwind_user_place *place, struct mm_struct *mm)
{
	*place = (struct unwind_user_place) { .mm = mm, .time_left = UNWIND_MAX_WAIT };
}

/**
 * unwind_user_place_release - let go of the current mapping's file
 * @place: the cursor, which is then at no mapping
 */
void unwind_user_place_release(struct unwind_user_place *place)
{
	if (place->file)
		fput(place->file);
	*place = (struct unwind_user_place) { .mm = place->mm, .time_left = place->time_left };
}

/* Return: false if the mapping is changing. @place may have a file even then. */
static bool try_seek(struct unwind_user_place *place, unsigned long addr)
{
	struct vma_snapshot mapping;
	u32 vdso_size;
	int err;

	guard(rcu)();

	err = vma_snapshot_take(place->mm, addr, &mapping);
	if (err)
		return err == -ENOENT;

	place->start = mapping.start;
	place->end = mapping.end;
	if (!mapping.file) {
		place->is_vdso = mapping.special &&
				 arch_unwind_user_vdso(place->mm, mapping.start, &vdso_size);
		return true;
	}
	if (mapping.is_moving)
		return false;

	place->offset = mapping.offset;
	err = vma_snapshot_get_file(place->mm, mapping.file, &mapping.seq);
	if (err != -ENOENT)
		place->file = mapping.file;
	return !err;
}

/**
 * unwind_user_place_seek - move a cursor to the mapping that holds an address
 * @place: the cursor
 * @addr: the address
 *
 * Context: Process context. May sleep for a few ticks.
 * Return: false if the cursor was there already, so that its name and build ID still hold.
 */
bool unwind_user_place_seek(struct unwind_user_place *place, unsigned long addr)
{
	if (addr >= place->start && addr < place->end)
		return false;

	unwind_user_place_release(place);
	for (int retries = 0; !try_seek(place, addr); retries++) {
		unwind_user_place_release(place);
		if (retries == MAX_RETRIES || place->time_left <= 0)
			break;
		schedule_timeout_killable(1);
		place->time_left--;
	}
	return true;
}

/**
 * unwind_user_place_name - get the current mapping's path, as one word of printable ASCII
 * @place: the cursor
 * @path_buf: %PATH_MAX bytes of working memory
 * @name: receives the word, which is not terminated
 * @size: the room in @name
 *
 * Return: the length of the word, even if that is more than @size, or 0 for a mapping that is
 * neither a file nor the vDSO.
 */
size_t unwind_user_place_name(const struct unwind_user_place *place, char *path_buf,
			      char *name, size_t size)
{
	const char *path = place->is_vdso ? "[vdso]" : "";

	if (place->file)
		path = d_path(file_user_path(place->file), path_buf, PATH_MAX);
	return unwind_escape(IS_ERR(path) ? UNWIND_USER_LONG_PATH : path, name, size);
}
