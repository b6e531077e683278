// SPDX-License-Identifier: GPL-2.0
/*
 * The file that a frame of another process is in. A process that hangs may well hold its mmap
 * lock, so this takes none.
 */
#include <linux/file.h>
#include <linux/sched.h>
#include <linux/unwind_user_arch.h>
#include <linux/unwind_user_remote.h>
#include <linux/vma_snapshot.h>

#define MAX_TRIES	3

/* Return: false if the mapping is changing. @place may have a file even then. */
static bool try_find_place(struct mm_struct *mm, unsigned long addr,
			   struct unwind_user_place *place)
{
	struct vma_snapshot mapping;
	u32 vdso_size;
	int err;

	guard(rcu)();

	err = vma_snapshot_take(mm, addr, &mapping);
	if (err)
		return err == -ENOENT;

	place->start = mapping.start;
	place->end = mapping.end;
	if (!mapping.file) {
		place->is_vdso = mapping.special &&
				 arch_unwind_user_vdso(mm, mapping.start, &vdso_size);
		return true;
	}
	if (mapping.is_moving)
		return false;

	place->offset = mapping.offset;
	err = vma_snapshot_get_file(mm, mapping.file, &mapping.seq);
	if (err != -ENOENT)
		place->file = mapping.file;
	return !err;
}

/**
 * unwind_user_find_place - find what a process has mapped at an address
 * @mm: the process
 * @addr: the address
 * @place: the result, whose file the caller must put. It is all zero if nothing is mapped
 *	   there, or if that keeps changing.
 *
 * Context: Process context. May sleep for a few ticks.
 */
void unwind_user_find_place(struct mm_struct *mm, unsigned long addr,
			    struct unwind_user_place *place)
{
	*place = (struct unwind_user_place) {};

	for (int tries = 0; tries < MAX_TRIES && !try_find_place(mm, addr, place); tries++) {
		if (place->file)
			fput(place->file);
		*place = (struct unwind_user_place) {};
		schedule_timeout_killable(1);
	}
}
