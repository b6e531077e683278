// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <ftw.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "files.h"
#include "hop_lib.h"
#include "runner.h"
#include "scratch.h"
#include "wait.h"

static int remove_entry(const char *path, const struct stat *stat, int type, struct FTW *where)
{
	return remove(path);
}

/* Cases end with _exit(), so as a destructor this runs once, after the last one. */
static void __attribute__((__destructor__)) scratch_remove(void)
{
	nftw(SCRATCH, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool scratch_replace(void)
{
	scratch_remove();
	return !mkdir(SCRATCH, 0700);
}

void scratch_create(void)
{
	struct statfs fs;

	/* The last case's processes may still be dying, and NFS keeps a file that is in use. */
	wait_until(scratch_replace());
	require(!statfs(SCRATCH, &fs));
	if (fs.f_type == TMPFS_MAGIC || fs.f_type == RAMFS_MAGIC)
		skip(SCRATCH " is not on a disk");

	require(!unshare(CLONE_NEWNS));
	require(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

const char *install(const char *build, const char *path)
{
	int from = open_hop(build), to = open(path, O_WRONLY | O_CREAT, 0700);

	require(to >= 0 && !fdatasync(copy_file(from, to)));
	close(from);
	close(to);
	return path;
}

void scratch_mount(const char *source, const char *path, const char *type, unsigned long flags,
		   const char *options)
{
	require(!mkdir(path, 0700) || errno == EEXIST);
	if (!mount(source, path, type, flags, options))
		return;
	if (errno == ENODEV)
		skip("the kernel has no %s", type);
	fail("cannot mount %s: %m", path);
}
