/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A directory on a disk, and mounts, that last for one case.
 */
#ifndef UNWIND_SCRATCH_H
#define UNWIND_SCRATCH_H

#define SCRATCH_NAME	"unwind_selftest"
#define SCRATCH		"/var/tmp/" SCRATCH_NAME

/* Make SCRATCH, empty, or skip the case if it is not on a disk. */
void scratch_create(void);

/* Write libhop_@build.so to the disk as @path, in place if that exists. Return: @path. */
const char *install(const char *build, const char *path);

/* Make the directory @path, and mount on it. Skips the case if the kernel lacks @type. */
void scratch_mount(const char *source, const char *path, const char *type, unsigned long flags,
		   const char *options);

#endif /* UNWIND_SCRATCH_H */
