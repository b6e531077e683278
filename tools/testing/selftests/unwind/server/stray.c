// SPDX-License-Identifier: GPL-2.0
/*
 * A trace that follows a stray %rbp into an untouched mapping creates no page there.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "files.h"
#include "scratch.h"
#include "stray_calls.h"
#include "subject.h"
#include "tally.h"

#define SIZE		(4 << 20)
#define HUGE_PAGES	"/sys/kernel/mm/hugepages/hugepages-2048kB"

/* The mapping lies above the stack of the calls, as a caller's frame would. */
static void stray_into(int flags, int fd)
{
	const int prot = PROT_READ | PROT_WRITE;
	struct tally tally = tally_open("frames > 0");
	char *stack = mmap(NULL, 3 * SIZE, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *start = (char *)((unsigned long)(stack + 2 * SIZE) & -SIZE);
	struct perf_event_attr immediate = tracepoint_event("syscalls/sys_enter_getpgid");
	unsigned long calls = 0;

	require(stack != MAP_FAILED);
	require(mmap(start, SIZE, prot, flags | MAP_FIXED, fd, 0) == start);

	immediate.sample_type = PERF_SAMPLE_CALLCHAIN;
	open_event(immediate, 0);
	tally_start(tally);
	for (char *page = start; page < start + SIZE; page += SIZE / 16, calls += 2) {
		call_with_table(page + 64, start - 64);
		call_without_table(page + 64, start - 64);
	}
	require(tally_close(tally) == calls);

	for (char *page = start; page < start + SIZE; page += SIZE / 16)
		require(!is_resident(page));
}

CASE(no_page_in_anonymous_memory)
{
	stray_into(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

CASE(no_page_in_memfd)
{
	int fd = memfd_create("untouched", 0);
	struct stat stat;

	require(!ftruncate(fd, SIZE));
	stray_into(MAP_SHARED, fd);
	require(!fstat(fd, &stat) && !stat.st_blocks);
}

CASE(no_page_in_sparse_file)
{
	int fd;

	scratch_create();
	fd = open(SCRATCH "/sparse", O_RDWR | O_CREAT, 0600);
	require(!ftruncate(fd, SIZE));
	stray_into(MAP_SHARED, fd);
}

CASE(no_page_from_hugetlb_pool)
{
	char before[16], after[16];

	if (access(HUGE_PAGES, F_OK))
		skip("there are no huge pages");
	set_sysctl(HUGE_PAGES "/nr_hugepages", "2");
	read_file(HUGE_PAGES "/free_hugepages", before, sizeof(before));
	stray_into(MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1);
	read_file(HUGE_PAGES "/free_hugepages", after, sizeof(after));
	require(!strcmp(before, after));
}
