// SPDX-License-Identifier: GPL-2.0
/*
 * Deferred traces are whole from a healthy disk, by whichever way a file is reached.
 */
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "cgroup.h"
#include "scratch.h"
#include "swap.h"

#define LIB	SCRATCH "/lib"

/* Return: as expect_whole(). */
static bool trace_new_process(const char *path, bool cold)
{
	struct subject *subject = subject_start(path, 0);
	bool in_time;

	if (cold)
		subject_run(subject, evict_library);
	in_time = expect_whole(subject);
	subject_kill(subject);
	return in_time;
}

/* A loaded machine may be too slow for some traces, but not for all. */
CASE(cold_disk)
{
	char path[] = LIB "0";

	scratch_create();
	while (!trace_new_process(install("small", path), true))
		require(path[strlen(LIB)]++ < '9');
}

CASE(stack_in_swap)
{
	struct subject *subject;

	scratch_create();
	cgroup_create();
	subject = subject_start(install("small", LIB), IN_CGROUP);
	swap_out_frames(subject);

	expect_whole(subject);
	subject_run(subject, expect_frames_unmapped);
	subject_kill(subject);
	cgroup_remove();
}

/* Return: how many rules were not cached. */
static __opaque unsigned int count_misses(const char *path, bool cold)
{
	struct subject *subject = subject_start(path, 0);

	if (cold)
		subject_run(subject, evict_library);
	expect_whole(subject);
	return subject->trace.end.misses;
}

/* The first process has left the rules in the cache for the second. */
static void expect_shared_rules(const char *first, const char *second)
{
	unsigned int rounds = 2;

	/* Both need the same return addresses, so keep the loop from being unrolled. */
	asm("" : "+r"(rounds));
	for (unsigned int i = 0; i < rounds; i++)
		require(!count_misses(i ? second : first, i == 0) == (i == 1));
}

CASE(bind_mount)
{
	scratch_create();
	scratch_mount(SCRATCH, SCRATCH "/bound", NULL, MS_BIND, NULL);
	expect_shared_rules(SCRATCH "/bound/lib", install("small", LIB));
}

static void mount_overlay(void)
{
	scratch_create();
	require(!mkdir(SCRATCH "/lower", 0700) && !mkdir(SCRATCH "/upper", 0700) &&
		!mkdir(SCRATCH "/work", 0700));
	install("small", SCRATCH "/lower/lib");
	scratch_mount("unwind", SCRATCH "/merged", "overlay", 0,
		      "lowerdir=" SCRATCH "/lower,upperdir=" SCRATCH "/upper,workdir=" SCRATCH
		      "/work");
}

CASE(overlay)
{
	mount_overlay();
	expect_shared_rules(SCRATCH "/merged/lib", SCRATCH "/lower/lib");
}

/* One name and inode number then stand for two files, each mapped by one process. */
CASE(overlay_copy_up)
{
	struct subject *before;

	mount_overlay();
	before = subject_start(SCRATCH "/merged/lib", 0);
	expect_whole(before);
	trace_new_process(install("big", SCRATCH "/merged/lib"), true);
	expect_whole(before);
}

static void copy_times(const struct stat *from, const char *to)
{
	const struct timespec times[] = { from->st_atim, from->st_mtim };

	require(!utimensat(AT_FDCWD, to, times, 0));
}

/* Return: whether the number was the same. ext4 takes a lower one if that has become free. */
static bool trace_file_and_successor(void)
{
	struct stat old, new;

	trace_new_process(install("small", LIB), false);
	require(!stat(LIB, &old) && !unlink(LIB) && !stat(install("big", LIB), &new));
	require(new.st_size == old.st_size);
	copy_times(&old, LIB);
	trace_new_process(LIB, false);
	require(!unlink(LIB));
	return new.st_ino == old.st_ino;
}

CASE(inode_number_reused)
{
	scratch_create();
	wait_until(trace_file_and_successor());
}

CASE(rewritten_with_same_times)
{
	struct stat old;

	scratch_create();
	trace_new_process(install("small", LIB), false);
	require(!stat(LIB, &old));
	copy_times(&old, install("big", LIB));
	trace_new_process(LIB, false);
}
