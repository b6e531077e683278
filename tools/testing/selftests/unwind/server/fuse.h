/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A FUSE file system whose daemon stalls or fails on request. Each number is the
 * name of a file of its own, and all of them hold the same libhop library.
 */
#ifndef UNWIND_FUSE_H
#define UNWIND_FUSE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "scratch.h"

#define FUSE_DIR	SCRATCH "/fuse"
#define FUSE_FILE	FUSE_DIR "/0"

/* Shared between the case and the daemon. */
struct fuse {
	pid_t		daemon;
	int		device;		/* Its descriptor of /dev/fuse. */
	atomic_bool	stalled;	/* It takes one request, and answers none. */
	atomic_bool	failing;	/* Reads fail, slowly. */
	atomic_uint	reads;		/* That it has taken. */
};

/*
 * FUSE_FILE has the inode number, generation, size and times of the file @model.
 * With @async_reads, the kernel does not wait for the daemon when it reads ahead.
 */
struct fuse *fuse_mount(const char *build, const char *model, bool async_reads);

/* Put another library into the page cache of FUSE_FILE, as a daemon may at any time. */
void fuse_store(struct fuse *fuse, const char *build);

void fuse_unmount(struct fuse *fuse);

#endif /* UNWIND_FUSE_H */
