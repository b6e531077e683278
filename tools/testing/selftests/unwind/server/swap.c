// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/sysinfo.h>

#include "cgroup.h"
#include "files.h"
#include "swap.h"

#define PAGEMAP_SWAPPED	(1ULL << 62)

/* A page leaves the swap cache only when reclaim finds it again, written. */
static bool reclaim_frames(void)
{
	write_file(CGROUP "/memory.reclaim", "16M");
	return !is_resident(library_frames);
}

static void push_frames_out(void)
{
	wait_until(reclaim_frames());
}

static void expect_frames_on_disk(void)
{
	require(!is_resident(library_frames));
}

void swap_out_frames(struct subject *subject)
{
	struct sysinfo info;

	require(!sysinfo(&info));
	if (!info.freeswap)
		skip("there is no swap space");

	/* The subject needs other pages back, and must not read this one with them. */
	set_sysctl("/proc/sys/vm/page-cluster", "0");
	subject_run(subject, push_frames_out);
	subject_call(subject, 0);
	subject_run(subject, expect_frames_on_disk);
}

void expect_frames_unmapped(void)
{
	off_t offset = (unsigned long)library_frames / getpagesize() * sizeof(uint64_t);
	int fd = open("/proc/self/pagemap", O_RDONLY);
	uint64_t entry;

	require(pread(fd, &entry, sizeof(entry), offset) == sizeof(entry));
	require(entry & PAGEMAP_SWAPPED);
	close(fd);
}
