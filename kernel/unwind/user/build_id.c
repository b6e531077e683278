// SPDX-License-Identifier: GPL-2.0
/*
 * The build ID of a file that another process has mapped.
 *
 * lib/buildid.c either calls into the file system, which that process may have made hang, or
 * gives up on a page that is not in memory. It also reads as many notes as the file claims to
 * have. This reads the way a trace does: on a budget, and with a bounded wait for a worker.
 */
#include <linux/unwind_user_arch.h>
#include <linux/unwind_user_remote.h>

#include "io/fetch.h"
#include "io/wait.h"
#include "object/handle.h"
#include "walk/walk.h"

static int find_backing(struct unwind_io *io, const struct unwind_user_place *place,
			struct unwind_object *object)
{
	struct unwind_backing *backing = &object->backing;
	struct vma_snapshot mapping;

	if (place->is_vdso) {
		backing->image = arch_unwind_user_vdso(io->mm, place->start, &backing->image_size);
		return backing->image ? 0 : -ENOENT;
	}
	if (unwind_find_mapping(io, place->start, &mapping) || mapping.file != place->file)
		return -ENOENT;
	return unwind_identify_file(io, &mapping, object);
}

/* Return: the size of the ID, or an error. */
static int try_read(struct unwind_io *io, const struct unwind_user_place *place, u8 *id,
		    unsigned int max_size)
{
	struct unwind_object object = {};
	struct unwind_handle *handle;
	int ret;

	ret = find_backing(io, place, &object);
	if (ret)
		return ret;

	handle = unwind_handle_open(io, &object);
	if (IS_ERR(handle))
		return PTR_ERR(handle);

	ret = unwind_elf_build_id(unwind_source_file(&handle->source), id, max_size);
	unwind_handle_close(handle);
	return ret;
}

/**
 * unwind_user_place_build_id - get the build ID of the current mapping's file, or of the vDSO
 * @place: the cursor. It finds no ID before the first call of unwind_user_prepare().
 * @id: receives the ID, and may be overwritten even if there is none
 * @max_size: the room in @id. A longer ID counts as none.
 *
 * Context: Process context. Sleeps killably, for at most the cursor's time.
 * Return: the size of the ID, or 0 if there is none or it could not be read in time.
 */
unsigned int unwind_user_place_build_id(struct unwind_user_place *place, u8 *id,
					unsigned int max_size)
{
	/* Only files are read, so nothing depends on the task or on its ABI. */
	const struct unwind_remote remote = { .task = current, .mm = place->mm };
	struct unwind_waiter waiter;
	struct unwind_io io;
	int ret;

	if ((!place->file && !place->is_vdso) || !unwind_is_prepared())
		return 0;

	unwind_waiter_init_explicit(&waiter, place->time_left);
	unwind_io_init(&io, NULL, &waiter, &remote, UNWIND_DEFERRED_BUDGET);

	pagefault_disable();
	rcu_read_lock();
	for (int retries = 0; ; retries++) {
		ret = try_read(&io, place, id, max_size);
		unwind_start_requested_job(&io);
		if (ret != -EAGAIN || !io.retry || retries == UNWIND_MAX_RETRIES ||
		    !unwind_wait(&io))
			break;
		io.retry = UNWIND_RETRY_NONE;
	}
	rcu_read_unlock();
	pagefault_enable();

	place->time_left = waiter.time_left;
	return max(ret, 0);
}
