// SPDX-License-Identifier: GPL-2.0
/*
 * Objects that come, go and change, with nobody telling the kernel.
 */
#include <dlfcn.h>
#include <sys/mman.h>

#include "files.h"
#include "route.h"
#include "shape.h"
#include "userfault.h"

/* A case for each kind of table. @other is a library like @build with a larger frame. */
#define TABLE_CASES(id)								\
	static void id(const char *build, const char *other, enum method method);	\
	CASE(id##_sframe)							\
	{									\
		id("sframe", "sframe_big", SFRAME);				\
	}									\
	CASE(id##_eh_frame)							\
	{									\
		id("eh_frame", "eh_frame_big", EH_FRAME);			\
	}									\
	static void id(const char *build, const char *other, enum method method)

/* Return: the return address in the library. */
static unsigned long expect_through_lib(enum method method)
{
	require(method_at((unsigned long)lib.fn) == method);
	travel_through(lib.fn);
	return expect_complete()->ip[1];
}

TABLE_CASES(dlopen_after_tracing)
{
	trap_watch();
	hit();
	expect_complete();

	lib = load_hop(build);
	expect_through_lib(method);
}

/* The two libraries differ in nothing but the size of the frame. */
TABLE_CASES(address_reuse)
{
	unsigned long address = 0;

	trap_watch();
	for (int i = 0; i < 4; i++) {
		unsigned long last = address;

		lib = load_hop(i % 2 ? other : build);
		address = expect_through_lib(method);
		require(!last || address == last);
		require(!dlclose(lib.handle));
	}
}

TABLE_CASES(rewritten_in_place)
{
	int fd = temp_file();
	unsigned long address;

	trap_watch();
	lib = load_hop_fd(copy_file(open_hop(build), fd));
	address = expect_through_lib(method);
	require(!dlclose(lib.handle));

	lib = load_hop_fd(copy_file(open_hop(other), fd));
	require(expect_through_lib(method) == address);
}

TABLE_CASES(replaced_in_child)
{
	unsigned long address;
	pid_t child;

	trap_watch();
	lib = load_hop(build);
	address = expect_through_lib(method);

	child = fork();
	if (!child) {
		trap_watch();
		require(!dlclose(lib.handle));
		lib = load_hop(other);
		require(expect_through_lib(method) == address);
		_exit(KSFT_PASS);
	}
	require_child_passed(child);
	expect_through_lib(method);
}

/* More than the kernel remembers, and all of them in one stack. */
CASE(300_objects)
{
	int sframe = copy_file(open_hop("sframe"), temp_file());
	int eh_frame = copy_file(open_hop("eh_frame_big"), temp_file());
	const struct trace *trace;
	hop_fn_t *fns[300] = {};

	for (int i = 0; i < ARRAY_SIZE(fns); i++)
		fns[i] = load_hop_fd(copy_file(i % 3 ? sframe : eh_frame, temp_file())).fn;
	set_sysctl(SYSCTL_MAX_STACK, "1000");
	trap_watch();

	/* One trace need not fault in the tables of them all. */
	travel(fns, ARRAY_SIZE(fns));
	trace = trap_trace();
	compare_trace(trace, &trap_stack, trace->nr, END_OUTERMOST | END_LIMIT);

	for (int i = 0; i < 2; i++) {
		travel(fns, ARRAY_SIZE(fns));
		require(expect_complete()->end.steps[SFRAME] >= 200);
	}
}

/* The function's page becomes a mapping of its own, some way from the file's start. */
TABLE_CASES(text_split)
{
	void *page;

	trap_watch();
	lib = load_hop(build);
	page = (void *)((unsigned long)lib.fn & -getpagesize());

	require(!mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC));
	expect_through_lib(method);
	require(!mprotect(page, 1, PROT_READ | PROT_EXEC));
	expect_through_lib(method);
}

TABLE_CASES(execute_only_text)
{
	size_t size;
	void *text;

	trap_watch();
	lib = load_hop(build);
	text = segment_pages(&lib, lib.fn, &size);
	require(!mprotect(text, size, PROT_EXEC));

	expect_through_lib(method);
	travel(&lib.fn, 1);
	expect_complete();
}

static void page_out(const void *addr)
{
	size_t size;
	void *pages = segment_pages(&lib, addr, &size);

	/* The first may do nothing; the second at least empties the page table. */
	madvise(pages, size, MADV_PAGEOUT);
	require(!madvise(pages, size, MADV_DONTNEED));
}

TABLE_CASES(tables_paged_out)
{
	trap_watch();
	lib = load_hop(build);
	page_out(hop_table(&lib, PT_GNU_EH_FRAME));
	page_out((void *)lib.object.dlpi_addr);

	travel_through(lib.fn);
	expect_complete();
	require(method_at((unsigned long)lib.fn) == method);
}

static void *tables, *saved_tables;
static size_t tables_size;

static void move_pages(void *from, void *to)
{
	require(mremap(from, tables_size, tables_size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
}

static void put_userfault_over_tables(void)
{
	tables = segment_pages(&lib, hop_table(&lib, PT_GNU_EH_FRAME), &tables_size);
	saved_tables = mmap(NULL, tables_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	move_pages(tables, saved_tables);
	map_userfault(tables, tables_size);
}

TABLE_CASES(tables_on_userfaultfd)
{
	lib = load_hop(build);
	trap_rehearse(travel_through_lib, put_userfault_over_tables);
	move_pages(saved_tables, tables);
	expect_cut(2, END_FAULT);

	/* The failure is not remembered. */
	expect_through_lib(method);
}
