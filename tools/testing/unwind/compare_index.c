// SPDX-License-Identifier: GPL-2.0
/*
 * usage: compare_index FILE-OR-DIRECTORY...
 *
 * Do without each file's .eh_frame_hdr, as the kernel must for a static program. Find
 * .eh_frame with and without section headers, and compare the places with libelf's. Build an
 * index, and compare its rows with those of the linker's at both ends of every function.
 */
#include <err.h>
#include <ftw.h>
#include <stdio.h>

#include "../decode/elf.h"
#include "object.h"

#define MAX_COMPLAINTS	20

static unsigned long nr_files, nr_funcs, nr_not_located, nr_disagreements;
static struct eh_frame_scratch scratch;
static struct object object;

static void disagree(unsigned long addr, const char *what)
{
	if (nr_disagreements++ < MAX_COMPLAINTS)
		printf("%s: %#lx: %s\n", object.path, addr, what);
}

static bool find_with_libelf(struct unwind_span *span)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	elf_getshdrstrndx(object.elf, &names);
	while ((section = elf_nextscn(object.elf, section))) {
		gelf_getshdr(section, &header);
		if (!strcmp(elf_strptr(object.elf, names, header.sh_name), ".eh_frame")) {
			*span = (struct unwind_span) { header.sh_addr, header.sh_size };
			return header.sh_type != SHT_NOBITS;
		}
	}
	return false;
}

static void compare_headers(const struct unwind_span *section)
{
	size_t size;
	const char *bytes = elf_rawfile(object.elf, &size);
	struct unwind_memory file = memory_of(bytes, 0, size);
	struct unwind_span found;
	struct unwind_elf elf;

	/* The kernel reads headers only in its own byte order. */
	if (object.abi->big_endian != (__BYTE_ORDER == __BIG_ENDIAN))
		return;

	if (unwind_elf_open(&elf, &file, object.abi) ||
	    elf.eh_frame_hdr.addr != object.eh_frame_hdr.addr ||
		    elf.sframe.addr != object.sframe.addr)
		disagree(0, "the program headers differ");
	if (unwind_elf_find_eh_frame(&file, object.abi, &found) || found.addr != section->addr ||
	    found.size != section->size)
		disagree(section->addr, "the section header differs");
}

/* The search may fail, but must not find anything else. */
static void compare_search(const struct unwind_span *section)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(object.elf, i, &header); i++) {
		struct unwind_span segment = { header.p_vaddr, header.p_filesz }, found;

		if (header.p_type != PT_LOAD || section->addr - segment.addr >= segment.size)
			continue;

		if (eh_frame_locate(&object.mem, object.abi, &segment, &found))
			nr_not_located++;
		else if (found.addr != section->addr)
			disagree(found.addr, "the search ends elsewhere");
	}
}

/* Return: whether the linker's index has a row. Its function is in @scratch then. */
static bool compare_at(const struct eh_frame_table *built, const struct eh_frame_table *linked,
		       unsigned long pc)
{
	struct unwind_row ours, theirs;
	int our_err = eh_frame_find(built, &object.mem, object.abi, pc, &ours, &scratch);
	int err = eh_frame_find(linked, &object.mem, object.abi, pc, &theirs, &scratch);

	if (our_err != err || (!err && memcmp(&ours, &theirs, sizeof(ours))))
		disagree(pc, "the rows differ");
	return !err;
}

static void compare_indexes(const struct eh_frame_table *linked, const struct unwind_span *section)
{
	const char *entry = object.mapping + (linked->base - object.image.addr) +
			    linked->index_offset;
	u32 room = section->size / 8;
	struct eh_frame_entry *entries = calloc(room, sizeof(*entries));
	struct eh_frame_table built;

	if (!entries)
		err(2, "%s", object.path);

	if (eh_frame_build_index(&built, &object.mem, object.abi, &object.image, section, entries,
				 room)) {
		disagree(section->addr, "no index is built");
		free(entries);
		return;
	}

	for (u32 i = 0; i < linked->nr_fdes; i++, entry += sizeof(*entries), nr_funcs++) {
		s32 start = unwind_load(entry, sizeof(start), object.abi->big_endian);

		if (compare_at(&built, linked, object.eh_frame_hdr.addr + start))
			compare_at(&built, linked, scratch.func.start + scratch.func.size - 1);
	}
	free(entries);
}

static int visit(const char *path, const struct stat *stat, int type, struct FTW *walk)
{
	struct eh_frame_table linked;
	struct unwind_span section;

	if (type != FTW_F || !S_ISREG(stat->st_mode) || !object_open(&object, path))
		return 0;

	if (object.eh_frame_hdr.size && find_with_libelf(&section) &&
	    !eh_frame_open(&linked, &object.mem, object.abi, &object.image, &object.eh_frame_hdr) &&
	    !linked.is_wide &&
	    linked.nr_fdes) {
		nr_files++;
		compare_headers(&section);
		compare_search(&section);
		compare_indexes(&linked, &section);
	}
	object_close(&object);
	return 0;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (nftw(argv[i], visit, 16, FTW_PHYS))
			err(2, "%s", argv[i]);
	}
	if (!nr_funcs)
		errx(1, "found no functions to compare");

	printf("%lu files, %lu functions, %lu disagree; %lu files need their section headers\n",
	       nr_files, nr_funcs, nr_disagreements, nr_not_located);
	return nr_disagreements || nr_not_located > nr_files / 100;
}
