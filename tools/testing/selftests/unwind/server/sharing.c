// SPDX-License-Identifier: GPL-2.0
/*
 * Rules are shared, but no process can change another's traces.
 *
 * The libraries "small" and "big" have their code at the same offsets, so a rule of
 * the one would be taken for the other's, and give a wrong frame. In each case
 * the meddler is traced first, while the cache has no rule for the file.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "files.h"
#include "fuse.h"
#include "subject.h"
#include "tally.h"

#define LIB		SCRATCH "/lib"

/* With 129 rules in each, they are several times what the cache holds. */
#define FILLER_FILES	1024

/* Return: the pages of the library that hold its tables, their @size and their @offset. */
static char *table_pages(size_t *size, off_t *offset)
{
	char *start = segment_pages(&library, hop_table(&library, PT_GNU_EH_FRAME), size);

	*offset = start - (char *)library.object.dlpi_addr;
	return start;
}

static void write_over_tables(void)
{
	off_t offset;
	size_t size;
	char *start = table_pages(&size, &offset);

	require(!mprotect(start, size, PROT_READ | PROT_WRITE));
	require(pread(open_hop("big"), start, size, offset) > 0);
}

static void map_over_tables(void)
{
	off_t offset;
	size_t size;
	char *start = table_pages(&size, &offset);

	require(mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, open_hop("big"), offset) ==
		start);
}

/* Only the text is still the file's. */
static void surround_text(int flags)
{
	char *base = (char *)library.object.dlpi_addr;
	size_t table_size, text_size;
	off_t table_offset;
	char *tables = table_pages(&table_size, &table_offset);
	char *text = segment_pages(&library, library.fn, &text_size);
	const int prot = PROT_READ | PROT_WRITE, fd = open_hop("big");

	flags |= MAP_PRIVATE | MAP_FIXED;
	require(mmap(base, text - base, prot, flags, fd, 0) == base);
	require(mmap(tables, table_size, prot, flags, fd, table_offset) == tables);
	if (flags & MAP_ANONYMOUS)
		require(pread(fd, base, text - base, 0) > 0 &&
			pread(fd, tables, table_size, table_offset) > 0);
}

static void surround_with_file(void)
{
	surround_text(0);
}

static void surround_with_memory(void)
{
	surround_text(MAP_ANONYMOUS);
}

/* Tables come from the file that the text is from, so the meddler's stack is whole too. */
static void expect_no_effect(void (*meddle)(void))
{
	struct subject *meddler;

	scratch_create();
	meddler = subject_start(install("small", LIB), 0);
	subject_run(meddler, meddle);
	expect_whole(meddler);
	expect_whole(subject_start(LIB, 0));
}

CASE(private_writable_tables)
{
	expect_no_effect(write_over_tables);
}

CASE(other_tables_mapped_fixed)
{
	expect_no_effect(map_over_tables);
}

CASE(text_amid_another_file)
{
	expect_no_effect(surround_with_file);
}

CASE(text_amid_anonymous_memory)
{
	expect_no_effect(surround_with_memory);
}

static void trace_new_process(const char *path)
{
	struct subject *subject = subject_start(path, 0);

	expect_whole(subject);
	subject_kill(subject);
}

CASE(fuse_imitates_disk_file)
{
	struct stat real, copy;

	scratch_create();
	fuse_mount("big", install("small", LIB), true);
	require(!stat(LIB, &real) && !stat(FUSE_FILE, &copy));
	require(real.st_ino == copy.st_ino && real.st_size == copy.st_size &&
		real.st_ctim.tv_nsec == copy.st_ctim.tv_nsec);

	trace_new_process(FUSE_FILE);
	trace_new_process(LIB);
	trace_new_process(FUSE_FILE);
}

/* A new mount gets the device number of one that has gone, so stat(2) sees no difference. */
CASE(fuse_imitates_earlier_mount)
{
	struct stat first, second;
	struct fuse *fuse;

	scratch_create();
	do {
		fuse = fuse_mount("big", hop_path("small"), true);
		require(!stat(FUSE_FILE, &first));
		trace_new_process(FUSE_FILE);
		fuse_unmount(fuse);

		fuse = fuse_mount("small", hop_path("small"), true);
		require(!stat(FUSE_FILE, &second));
		trace_new_process(FUSE_FILE);
		fuse_unmount(fuse);
	} while (first.st_dev != second.st_dev);
}

static void run_copy_of_chain(int chain)
{
	int fd = copy_file(chain, memfd_create("filler", 0));
	size_t size = lseek(fd, 0, SEEK_END);
	Elf64_Ehdr *header = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	require(header != MAP_FAILED);
	((void (*)(void))header + header->e_entry)();
	munmap(header, size);
	close(fd);
}

static void fill_cache(void)
{
	struct tally tally = tally_open("reason == 0");
	int chain = open("libchain.so", O_RDONLY);

	tally_start(tally);
	for (int i = 0; i < FILLER_FILES; i++)
		run_copy_of_chain(chain);
	require(tally_close(tally) == FILLER_FILES);
}

static void expect_cached_again(struct subject *subject)
{
	require(subject_trace(subject) && subject->trace.end.misses);
	require(subject_trace(subject) && !subject->trace.end.misses);
}

/* Both a process whose rules were pushed out and one with a new file get room. */
CASE(full_cache)
{
	struct subject *old;

	scratch_create();
	old = subject_start(install("small", LIB), 0);
	expect_whole(old);

	fill_cache();
	expect_cached_again(old);
	expect_cached_again(subject_start(install("big", SCRATCH "/new"), 0));
}
