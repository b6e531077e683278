// SPDX-License-Identifier: GPL-2.0
/*
 * Files that the kernel has never traced, whose tables the process has not mapped,
 * or that are not even in the page cache.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>

#include "files.h"
#include "late_tables.h"
#include "route.h"
#include "shape.h"

#define PAGEMAP_PRESENT	(1ULL << 63)

static void *page_of(const void *addr)
{
	return (void *)((unsigned long)addr & -getpagesize());
}

static bool is_mapped(const void *addr)
{
	int pagemap = open("/proc/self/pagemap", O_RDONLY);
	uint64_t entry;

	require(pread(pagemap, &entry, sizeof(entry),
		      (unsigned long)addr / getpagesize() * sizeof(entry)) == sizeof(entry));
	close(pagemap);
	return entry & PAGEMAP_PRESENT;
}

static int compare_and_hit(const void *a, const void *b)
{
	hit();
	keep_frame();
	return 0;
}

CASE(first_trace_of_new_process)
{
	int pair[2] = {};

	if (!getenv("UNWIND_EXECUTED")) {
		require(!setenv("UNWIND_EXECUTED", "1", 1));
		exec_case("first_trace_of_new_process");
	}

	trap_watch();
	use_fresh_copy(hit);
	use_fresh_copy(qsort);
	qsort(pair, ARRAY_SIZE(pair), sizeof(*pair), compare_and_hit);
	expect_complete();
}

static void *table_of(const struct hop_lib *library, enum method method)
{
	return hop_table(library, method == SFRAME ? PT_GNU_SFRAME : PT_GNU_EH_FRAME);
}

/* The kernel may not even map the pages, which would add to the process's RSS. */
TABLE_CASES(tables_not_mapped)
{
	void *table;

	lib = load_hop_fd(copy_file(open_hop(build), temp_file()));
	table = table_of(&lib, method);
	trap_watch();
	require(!madvise(page_of(table), 1, MADV_DONTNEED));
	require(!madvise((void *)lib.object.dlpi_addr, 1, MADV_DONTNEED));

	travel_blindly(lib.fn);
	if (!access("/proc/self/pagemap", R_OK))
		require(!is_mapped(table));
	expect_complete();
}

static bool is_cached(const void *addr)
{
	unsigned char resident;

	require(!mincore(page_of(addr), 1, &resident));
	return resident & 1;
}

/*
 * Load the library as "lib", with the page of its table only on the disk. A copy
 * will not do, since temporary files are often in memory. Instead the kernel is
 * made to forget the original's inode, and with that any rules that it had for it.
 *
 * Return: the table.
 */
static void *load_with_absent_table(const char *build, enum method method)
{
	int fd = open_hop(build);
	size_t size;
	void *table, *pages;

	if (is_in_memory(fd))
		skip("the tests are on a file system that keeps them in memory");

	/* A page that the installation has left dirty would stay. */
	fdatasync(fd);
	require(!posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) && !close(fd));

	/* A dentry that was used lately survives one pass, and then so may its inode. */
	for (int pass = 0; pass < 4; pass++)
		require(!write_file("/proc/sys/vm/drop_caches", "2"));

	lib = load_hop(build);
	table = table_of(&lib, method);
	pages = segment_pages(&lib, table, &size);
	fd = open_hop(build);

	/* A fault on the code would read the table too. */
	require(!madvise(page_of(lib.fn), 1, MADV_POPULATE_READ));

	/* The first splits a large folio, and the others drop the page. */
	require(!madvise(pages, size, MADV_POPULATE_READ) && !madvise(pages, size, MADV_PAGEOUT));
	require(!madvise(pages, size, MADV_DONTNEED));
	require(!posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) && !close(fd));
	require(!is_cached(table));
	return table;
}

TABLE_CASES(deferred_waits_for_absent_table)
{
	load_with_absent_table(build, method);
	expect_deferred_to_wait(travel_blindly_through_lib);
}

/*
 * A worker of the case before may still hold that case's library, whose inode and rules then stay.
 * So this takes one that no trace has been through.
 */
CASE(real_time_task_does_not_wait)
{
	load_with_absent_table("eh_frame_fp", EH_FRAME);
	use_only_tables();
	trap_watch_deferred();
	require(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { .sched_priority = 1 }));

	travel_blindly(lib.fn);
	expect_cut(2, END_NOT_RESIDENT);
}

/* Nothing in the process touches the table, so only the kernel can have fetched it. */
TABLE_CASES(immediate_fetches_absent_table)
{
	void *table = load_with_absent_table(build, method);

	use_only_tables();
	trap_watch_immediate();
	travel_blindly(lib.fn);
	compare_frames(trap_trace(), &trap_stack, 2);

	/* A page that was fetched lately, as for the case before, is not fetched again at once. */
	while (!is_cached(table)) {
		usleep(10 * 1000);
		travel_blindly(lib.fn);
		trap_trace();
	}
	expect_immediate_to_catch_up(travel_blindly_through_lib);
}

TABLE_CASES(frame_pointers_stand_in_for_absent_table)
{
	load_with_absent_table(method == SFRAME ? "sframe_fp" : "eh_frame_fp", method);
	trap_watch_immediate();
	travel_blindly(lib.fn);
	compare_frames(trap_trace(), &trap_stack, trap_stack.nr);
}
