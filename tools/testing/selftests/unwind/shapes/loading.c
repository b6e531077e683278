// SPDX-License-Identifier: GPL-2.0
/*
 * Objects that come, go and change, with nobody telling the kernel.
 */
#include <dlfcn.h>
#include <sys/mman.h>

#include "files.h"
#include "image.h"
#include "route.h"
#include "shape.h"
#include "userfault.h"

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

static void write_over(int fd, const struct image *image)
{
	write_image(image, fd, 0);
}

static void truncate_and_write(int fd, const struct image *image)
{
	require(!ftruncate(fd, 0));
	write_image(image, fd, 0);
}

static char *map_shared(int fd, size_t size)
{
	char *file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	require(file != MAP_FAILED);
	return file;
}

static void store_image(char *file, const struct image *image)
{
	memcpy(file, image->bytes, image->size);
	__builtin___clear_cache(file, file + image->size);
}

/* No trace comes while the mapping is there. */
static void store_and_unmap(int fd, const struct image *image)
{
	char *file = map_shared(fd, image->size);

	store_image(file, image);
	require(!munmap(file, image->size));
}

/* From the second time on, these stores do not even cause a fault. */
static void store_in_kept_mapping(int fd, const struct image *image)
{
	static char *file;

	file = file ?: map_shared(fd, image->size);
	store_image(file, image);
}

/* One file takes turns at being each of the two libraries, and keeps its size. */
static void expect_fresh_rules(const char *build, const char *other, enum method method,
			       void (*rewrite)(int fd, const struct image *image))
{
	struct image images[] = { read_image(build), read_image(other) };
	int fd = temp_file();

	require(images[0].size == images[1].size);
	write_image(&images[0], fd, 0);
	trap_watch();

	for (int i = 1; i <= 4; i++) {
		lib = load_hop_fd(fd);
		expect_through_lib(method);
		require(!dlclose(lib.handle));
		rewrite(fd, &images[i % 2]);
	}
}

TABLE_CASES(rewritten_in_place)
{
	expect_fresh_rules(build, other, method, write_over);
}

TABLE_CASES(truncated_and_rewritten)
{
	expect_fresh_rules(build, other, method, truncate_and_write);
}

TABLE_CASES(rewritten_through_brief_mapping)
{
	expect_fresh_rules(build, other, method, store_and_unmap);
}

TABLE_CASES(rewritten_through_kept_mapping)
{
	expect_fresh_rules(build, other, method, store_in_kept_mapping);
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

/* All of them are in one stack. */
CASE(300_objects)
{
	int sframe = copy_file(open_hop("sframe"), temp_file());
	int eh_frame = copy_file(open_hop("eh_frame_big"), temp_file());
	const struct trace *trace;
	hop_fn_t *fns[300] = {};

	for (int i = 0; i < ARRAY_SIZE(fns); i++)
		fns[i] = load_hop_fd(copy_file(i % 3 ? sframe : eh_frame, temp_file())).fn;
	set_sysctl(SYSCTL_MAX_STACK, "1000");
	use_only_tables();
	trap_watch_deferred();

	/* One trace need not have the budget to decode the tables of them all. */
	travel(fns, ARRAY_SIZE(fns));
	trace = trap_trace();
	compare_trace(trace, &trap_stack, trace->nr, END_OUTERMOST | END_LIMIT);

	for (int i = 0; i < 2; i++) {
		travel(fns, ARRAY_SIZE(fns));
		require(expect_complete()->end.steps[SFRAME] >= 200);
	}

	/* An immediate trace need not have the budget even to find them all. */
	trap_watch_immediate();
	travel(fns, ARRAY_SIZE(fns));
	trace = trap_trace();
	compare_frames(trace, &trap_stack, trace->nr > 127 ? trace->nr : 127);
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

/* Load a new copy of the library as "lib". Return: the pages of its tables, and their @size. */
static void *load_fresh_tables(const char *build, size_t *size)
{
	lib = load_hop_fd(copy_file(open_hop(build), temp_file()));
	return segment_pages(&lib, hop_table(&lib, PT_GNU_EH_FRAME), size);
}

/* The kernel reads the file, so what the process has in the tables' place does not matter. */
static void expect_tables_of_file(enum method method)
{
	const struct trace *trace;

	use_only_tables();
	trap_watch();
	travel_blindly(lib.fn);
	trace = trap_trace();

	/* The report of a mismatch would read the tables. */
	use_fresh_copy(lib.fn);
	compare_frames(trace, &trap_stack, trap_stack.nr);
	require(trace->end.reason == END_OUTERMOST && trace->end.steps[method]);
}

TABLE_CASES(tables_on_userfaultfd)
{
	size_t size;
	void *tables = load_fresh_tables(build, &size);

	map_userfault(tables, size);
	expect_tables_of_file(method);
}

TABLE_CASES(tables_overwritten_in_memory)
{
	size_t size;
	void *tables = load_fresh_tables(build, &size);

	require(!mprotect(tables, size, PROT_READ | PROT_WRITE));
	memset(tables, 0xff, size);
	expect_tables_of_file(method);
}
