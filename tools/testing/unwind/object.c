// SPDX-License-Identifier: GPL-2.0
/*
 * Map ELF files for the decoders to read.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "object.h"
#include "../tests/abis.h"

static int read_outside(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	return -EINVAL;
}

/* Return: memory that has @size bytes of @data at @addr, and no budget. */
struct unwind_memory memory_of(const void *data, unsigned long addr, unsigned long size)
{
	return (struct unwind_memory) {
		.window_start	= addr,
		.window_size	= size,
		.window_bias	= (unsigned long)data - addr,
		.work_left	= LONG_MAX,
		.read		= read_outside,
	};
}

static const struct unwind_abi *find_abi(const GElf_Ehdr *header)
{
	for (size_t i = 0; i < ARRAY_SIZE(test_abis); i++) {
		const struct unwind_abi *abi = test_abis[i];

		if (abi->elf_machine == header->e_machine &&
		    (abi->word_size == 8) == (header->e_ident[EI_CLASS] == ELFCLASS64) &&
		    abi->big_endian == (header->e_ident[EI_DATA] == ELFDATA2MSB))
			return abi;
	}
	return NULL;
}

static void find_segments(struct object *object)
{
	unsigned long start = ULONG_MAX, end = 0;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++) {
		struct unwind_span span = { .addr = segment.p_vaddr, .size = segment.p_filesz };

		if (segment.p_type == PT_GNU_EH_FRAME)
			object->eh_frame_hdr = span;
		if (segment.p_type == PT_GNU_SFRAME)
			object->sframe = span;
		if (segment.p_type == PT_LOAD) {
			start = min(start, span.addr - span.addr % SZ_4K);
			end = max(end, span.addr + span.size);
		}
	}
	if (start < end)
		object->image = (struct unwind_span) { .addr = start, .size = end - start };
}

static void map_segments(struct object *object)
{
	GElf_Phdr segment;

	object->mapping = mmap(NULL, object->image.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			       -1, 0);
	if (object->mapping == MAP_FAILED)
		err(2, "%s", object->path);

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++) {
		size_t lead = segment.p_vaddr % SZ_4K;

		if (segment.p_type == PT_LOAD && segment.p_filesz &&
		    mmap(object->mapping + (segment.p_vaddr - lead - object->image.addr),
			 lead + segment.p_filesz, PROT_READ, MAP_PRIVATE | MAP_FIXED, object->fd,
			 segment.p_offset - lead) == MAP_FAILED)
			err(2, "%s", object->path);
	}
}

/* Return: false if @path is no program or library of a known ABI. */
bool object_open(struct object *object, const char *path)
{
	GElf_Ehdr header;

	*object = (struct object) { .path = path, .fd = open(path, O_RDONLY) };
	if (object->fd < 0)
		err(2, "%s", path);

	elf_version(EV_CURRENT);
	object->elf = elf_begin(object->fd, ELF_C_READ_MMAP, NULL);
	if (gelf_getehdr(object->elf, &header)) {
		object->abi = find_abi(&header);
		find_segments(object);
	}

	if (!object->abi || !object->image.size) {
		object_close(object);
		return false;
	}
	map_segments(object);
	object->mem = memory_of(object->mapping, object->image.addr, object->image.size);
	return true;
}

void object_close(struct object *object)
{
	if (object->mapping)
		munmap(object->mapping, object->image.size);
	elf_end(object->elf);
	close(object->fd);
}

/* Go on to the next section of code; start with NULL. Return: false after the last. */
bool object_next_text(struct object *object, Elf_Scn **section, GElf_Shdr *header)
{
	while ((*section = elf_nextscn(object->elf, *section))) {
		if (gelf_getshdr(*section, header) && (header->sh_flags & SHF_EXECINSTR))
			return true;
	}
	return false;
}
