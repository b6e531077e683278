// SPDX-License-Identifier: GPL-2.0
/*
 * Locate an ELF file's segments and unwind tables from its headers.
 *
 * The headers are untrusted. That is harmless, because the results are only used to read the
 * same file.
 */
#include <linux/elf.h>
#include <linux/limits.h>
#include <linux/math.h>
#include <linux/minmax.h>

#include "elf.h"

/* About how many instructions it takes to read and note one header. */
#define WORK_PER_HEADER		200

/* The type of the note that holds a build ID. */
#define NOTE_GNU_BUILD_ID	3

/* The structures of the two classes have the same members, in other sizes and places. */
union any_ehdr { Elf32_Ehdr narrow; Elf64_Ehdr wide; };
union any_phdr { Elf32_Phdr narrow; Elf64_Phdr wide; };
union any_shdr { Elf32_Shdr narrow; Elf64_Shdr wide; };

#define member(abi, either, name) \
	(is_64bit(abi) ? (u64)(either).wide.name : (u64)(either).narrow.name)
#define size_in_class(abi, either) \
	(is_64bit(abi) ? sizeof((either).wide) : sizeof((either).narrow))

/* An array of program or section headers. */
struct header_table {
	unsigned long	offset;
	u16		count;
	u16		entry_size;
};

struct file_header {
	struct header_table	programs;
	struct header_table	sections;
	unsigned long		entry;
	u16			names_section;
};

static bool is_64bit(const struct unwind_abi *abi)
{
	return abi->word_size == 8;
}

/* Inline, so that its buffer can share the stack with that for the next headers. */
static __always_inline int read_file_header(struct unwind_memory *file,
					    const struct unwind_abi *abi,
					    struct file_header *header)
{
	union any_ehdr ehdr;
	int err;

	err = unwind_read(file, &ehdr, 0, sizeof(ehdr));
	if (err)
		return err;

	/* The two classes agree up to e_version. */
	if (memcmp(ehdr.wide.e_ident, ELFMAG, SELFMAG) ||
	    ehdr.wide.e_ident[EI_CLASS] != (is_64bit(abi) ? ELFCLASS64 : ELFCLASS32) ||
	    ehdr.wide.e_machine != abi->elf_machine)
		return -EINVAL;

	*header = (struct file_header) {
		.programs.offset	= member(abi, ehdr, e_phoff),
		.programs.count		= member(abi, ehdr, e_phnum),
		.programs.entry_size	= member(abi, ehdr, e_phentsize),
		.sections.offset	= member(abi, ehdr, e_shoff),
		.sections.count		= member(abi, ehdr, e_shnum),
		.sections.entry_size	= member(abi, ehdr, e_shentsize),
		.entry			= member(abi, ehdr, e_entry),
		.names_section		= member(abi, ehdr, e_shstrndx),
	};
	return 0;
}

static int read_entry(struct unwind_memory *file, const struct header_table *table,
		      unsigned int index, void *entry, u32 size)
{
	if (table->entry_size != size || index >= table->count)
		return -EINVAL;

	return unwind_spend(file, WORK_PER_HEADER) ?:
	       unwind_read(file, entry, table->offset + index * size, size);
}

static struct unwind_span make_span(unsigned long addr, u64 size)
{
	return (struct unwind_span) { .addr = addr, .size = umin(size, U32_MAX) };
}

/* Return: whether @next was merged into @last, the segment before it. */
static bool join_segments(struct unwind_elf_segment *last, const struct unwind_elf_segment *next)
{
	unsigned long distance = next->addr - last->addr;

	if (last->is_text != next->is_text || distance != next->offset - last->offset ||
	    distance < last->size || distance > U32_MAX - next->size)
		return false;

	last->size = distance + next->size;
	return true;
}

/* Linkers make four segments or fewer, and tools that rewrite files add one or two. */
static void add_segment(struct unwind_elf *elf, const struct unwind_elf_segment *segment)
{
	struct unwind_elf_segment *next = elf->segments + elf->nr_segments;

	/* No file is that large, and sums of such an offset and a size could wrap. */
	if (segment->offset > LONG_MAX)
		return;

	if (!segment->size || (elf->nr_segments && join_segments(next - 1, segment)) ||
	    elf->nr_segments == UNWIND_ELF_MAX_SEGMENTS)
		return;

	elf->segments[array_index_nospec(elf->nr_segments, UNWIND_ELF_MAX_SEGMENTS)] = *segment;
	elf->nr_segments++;
}

static struct unwind_span span_of_segments(const struct unwind_elf *elf)
{
	const struct unwind_elf_segment *segment;
	unsigned long low = ULONG_MAX, high = 0;

	for_each_elf_segment(segment, elf) {
		low = min(low, segment->addr);
		high = max(high, segment->addr + segment->size);
	}
	return make_span(low, high - low);
}

/**
 * unwind_elf_open - read the program headers of a file, wherever in it they are
 * @elf: the result
 * @file: the file's bytes
 * @abi: what kind of file it has to be
 *
 * Return: 0, -EINVAL if this is no such file or it loads nothing, -E2BIG if it has too
 * many program headers, or an error from reading.
 */
int unwind_elf_open(struct unwind_elf *elf, struct unwind_memory *file,
		    const struct unwind_abi *abi)
{
	struct file_header header;
	int err;

	err = read_file_header(file, abi, &header);
	if (err)
		return err;
	if (header.programs.count > UNWIND_ELF_MAX_PHDRS)
		return -E2BIG;

	elf->entry = header.entry;
	elf->nr_segments = 0;
	elf->sframe = make_span(0, 0);
	elf->eh_frame_hdr = make_span(0, 0);

	for (unsigned int i = 0; i < header.programs.count; i++) {
		struct unwind_span span;
		union any_phdr phdr;

		err = read_entry(file, &header.programs, i, &phdr, size_in_class(abi, phdr));
		if (err)
			return err;

		span = make_span(member(abi, phdr, p_vaddr), member(abi, phdr, p_filesz));
		switch (member(abi, phdr, p_type)) {
		case PT_LOAD:
			add_segment(elf, &(struct unwind_elf_segment) {
				.addr		= span.addr,
				.offset		= member(abi, phdr, p_offset),
				.size		= span.size,
				.is_text	= member(abi, phdr, p_flags) & PF_X,
			});
			break;
		case PT_GNU_SFRAME:
			elf->sframe = span;
			break;
		case PT_GNU_EH_FRAME:
			elf->eh_frame_hdr = span;
			break;
		}
	}

	elf->image = span_of_segments(elf);
	return elf->nr_segments ? 0 : -EINVAL;
}

/**
 * unwind_elf_find_eh_frame - look .eh_frame up in the section headers of a file
 * @file: the file's bytes
 * @abi: what kind of file it has to be
 * @section: receives its place, in the linker's addresses
 *
 * Return: 0, -ENOENT if no loaded section has that name, -EINVAL if there are no
 * usable section headers, or an error from reading.
 */
int unwind_elf_find_eh_frame(struct unwind_memory *file, const struct unwind_abi *abi,
			     struct unwind_span *section)
{
	static const char wanted[] = ".eh_frame";
	struct file_header header;
	struct unwind_span names;
	union any_shdr shdr;
	u32 size = size_in_class(abi, shdr);
	int err;

	err = read_file_header(file, abi, &header) ?:
	      read_entry(file, &header.sections, header.names_section, &shdr, size);
	if (err)
		return err;
	if (member(abi, shdr, sh_type) != SHT_STRTAB)
		return -EINVAL;
	names = make_span(member(abi, shdr, sh_offset), member(abi, shdr, sh_size));

	for (unsigned int i = 0; i < header.sections.count; i++) {
		char name[sizeof(wanted)];

		err = read_entry(file, &header.sections, i, &shdr, size);
		if (err)
			return err;
		if (!(member(abi, shdr, sh_flags) & SHF_ALLOC))
			continue;

		/* A shorter name can end the table. */
		err = unwind_span_read(file, &names, member(abi, shdr, sh_name),
				       name, sizeof(name));
		if (err && err != -EINVAL)
			return err;

		if (!err && !memcmp(name, wanted, sizeof(name))) {
			*section = make_span(member(abi, shdr, sh_addr),
					     member(abi, shdr, sh_size));
			return 0;
		}
	}
	return -ENOENT;
}

/* Return: as unwind_elf_build_id(), for one PT_NOTE whose parts are aligned to @align. */
static int find_build_id(struct unwind_memory *file, const struct unwind_span *notes, u64 align,
			 u8 *id, u32 max_size)
{
	struct {
		Elf32_Nhdr	header;
		char		name[sizeof("GNU")];
	} note;

	for (u64 offset = 0; offset + sizeof(note) <= notes->size;) {
		int err = unwind_spend(file, WORK_PER_HEADER) ?:
			  unwind_span_read(file, notes, offset, &note, sizeof(note));
		u32 size;

		if (err)
			return err;

		size = note.header.n_descsz;
		offset = round_up(offset + sizeof(note.header) + note.header.n_namesz, align);
		if (note.header.n_type == NOTE_GNU_BUILD_ID && size && size <= max_size &&
		    note.header.n_namesz == sizeof(note.name) &&
		    !memcmp(note.name, "GNU", sizeof(note.name)))
			return unwind_span_read(file, notes, offset, id, size) ?: (int)size;
		offset = round_up(offset + size, align);
	}
	return -ENOENT;
}

/**
 * unwind_elf_build_id - read the build ID of a file, of either class and for any machine
 * @file: the file's bytes
 * @id: receives the ID
 * @max_size: the room in @id
 *
 * Return: the size of the ID, -ENOENT if there is none that fits, -EINVAL if the headers are
 * unusable, or an error from reading.
 */
int unwind_elf_build_id(struct unwind_memory *file, u8 *id, u32 max_size)
{
	struct unwind_abi abi = {};
	struct file_header header;
	Elf32_Ehdr start;
	int ret;

	ret = unwind_read(file, &start, 0, sizeof(start));
	if (ret)
		return ret;
	abi.word_size = start.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	abi.elf_machine = start.e_machine;

	ret = read_file_header(file, &abi, &header);
	if (ret)
		return ret;

	for (unsigned int i = 0; i < header.programs.count; i++) {
		struct unwind_span notes;
		union any_phdr phdr;

		ret = read_entry(file, &header.programs, i, &phdr, size_in_class(&abi, phdr));
		if (ret)
			return ret;
		if (member(&abi, phdr, p_type) != PT_NOTE)
			continue;

		notes = make_span(member(&abi, phdr, p_offset), member(&abi, phdr, p_filesz));
		ret = find_build_id(file, &notes, member(&abi, phdr, p_align) == 8 ? 8 : 4, id,
				    max_size);
		if (ret != -ENOENT && ret != -EINVAL)
			return ret;
	}
	return -ENOENT;
}
