/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_FETCH_H
#define _KERNEL_UNWIND_USER_FETCH_H

#include <linux/jiffies.h>

#include "io.h"

/*
 * How many fetches may run at once. One that hangs keeps its place, so these keep a dead
 * file system, or a user with many FUSE mounts, from taking everyone else's.
 */
#define UNWIND_MAX_FETCHES			64
#define UNWIND_MAX_FETCHES_PER_USER		16
#define UNWIND_MAX_FETCHES_PER_FS		4
#define UNWIND_MAX_FETCHES_PER_FS_AND_USER	2
#define UNWIND_MAX_FUSE_FETCHES			32
#define UNWIND_MAX_FUSE_FETCHES_PER_USER	8

/* Indexes and checkpoints take processor time that is charged to no cgroup. */
#define UNWIND_MAX_COMPUTING_PER_USER		2

/* Nobody waits for a fetch that has run for longer than this. */
#define UNWIND_FETCH_TIMEOUT			(HZ / 4)

/* umount() alone waits for longer, since it would otherwise fail. */
#define UNWIND_UMOUNT_TIMEOUT			(30 * HZ)

int unwind_fetches_init(void);
void unwind_fetch_start(struct unwind_io *io, const struct unwind_job *job, bool is_needed);
long unwind_fetch_wait(struct unwind_ticket ticket, unsigned int sleep_state, long timeout);

/* Start the job that a step has asked for with unwind_request_job(), if there is one. */
static inline void unwind_start_requested_job(struct unwind_io *io)
{
	if (likely(!io->job.type))
		return;

	unwind_fetch_start(io, &io->job, io->needs_job);
	io->job.type = NULL;
	io->needs_job = false;
}

#endif /* _KERNEL_UNWIND_USER_FETCH_H */
