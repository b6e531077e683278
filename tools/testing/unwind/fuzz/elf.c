// SPDX-License-Identifier: GPL-2.0
/*
 * Take the fuzzer's input for an ELF file. What the decoder makes of its program and section
 * headers must agree with a plain reading of them.
 */
#include <elf.h>

#include "../decode/elf.h"
#include "decoders.h"

static u64 load_at(u64 offset, u32 size)
{
	assert(offset <= span.size && size <= span.size - offset);
	return unwind_load(table + offset, size, __BYTE_ORDER == __BIG_ENDIAN);
}

#define member_at(offset, type, name) \
	load_at((offset) + offsetof(type, name), sizeof(((type *)0)->name))
#define FIELD(offset, type, name) \
	(abi->word_size == 8 ? member_at(offset, Elf64_##type, name) : \
			       member_at(offset, Elf32_##type, name))

#define EHDR(name)	FIELD(0, Ehdr, name)
#define PHDR(i, name)	FIELD(EHDR(e_phoff) + (i) * EHDR(e_phentsize), Phdr, name)
#define SHDR(i, name)	FIELD(EHDR(e_shoff) + (i) * EHDR(e_shentsize), Shdr, name)

static bool is_span(const struct unwind_span *found, u64 addr, u64 size)
{
	return found->addr == addr && found->size == umin(size, U32_MAX);
}

/* Return: whether @segment has all of @load, with the same bytes at the same addresses. */
static bool contains(const struct unwind_elf_segment *segment,
		     const struct unwind_elf_segment *load)
{
	unsigned long lead = load->addr - segment->addr;

	return segment->is_text == load->is_text && lead == load->offset - segment->offset &&
	       lead <= segment->size && load->size <= segment->size - lead;
}

/* Every PT_LOAD is in a segment, and every segment starts and ends with one. */
static void check_loads(const struct unwind_elf *elf)
{
	unsigned long starts = 0, ends = 0;

	for (u32 i = 0; i < EHDR(e_phnum); i++) {
		struct unwind_elf_segment load = {
			PHDR(i, p_vaddr), PHDR(i, p_offset), umin(PHDR(i, p_filesz), U32_MAX),
			PHDR(i, p_flags) & PF_X,
		};
		bool is_there = false;

		if (PHDR(i, p_type) != PT_LOAD || !load.size || load.offset > LONG_MAX)
			continue;

		for (u32 j = 0; j < elf->nr_segments; j++) {
			const struct unwind_elf_segment *segment = &elf->segments[j];

			if (!contains(segment, &load))
				continue;
			is_there = true;
			starts |= (load.addr == segment->addr) << j;
			ends |= (load.addr + load.size == segment->addr + segment->size) << j;
		}
		assert(is_there || elf->nr_segments == UNWIND_ELF_MAX_SEGMENTS);
	}
	assert(starts == BIT(elf->nr_segments) - 1 && ends == starts);
}

/* The last header of a type counts. */
static void check_table(const struct unwind_span *found, u32 type)
{
	for (u32 i = EHDR(e_phnum); i--;) {
		if (PHDR(i, p_type) == type) {
			assert(is_span(found, PHDR(i, p_vaddr), PHDR(i, p_filesz)));
			return;
		}
	}
	assert(!found->size);
}

static bool is_eh_frame(u32 i)
{
	static const char wanted[] = ".eh_frame";
	u64 name = SHDR(i, sh_name), offset = SHDR(EHDR(e_shstrndx), sh_offset) + name;

	return (SHDR(i, sh_flags) & SHF_ALLOC) &&
	       name + sizeof(wanted) <= umin(SHDR(EHDR(e_shstrndx), sh_size), U32_MAX) &&
	       offset < span.size && sizeof(wanted) <= span.size - offset &&
	       !memcmp(table + offset, wanted, sizeof(wanted));
}

/* @found is NULL if the decoder says that there is none. */
static void check_section(const struct unwind_span *found)
{
	for (u32 i = 0; i < EHDR(e_shnum); i++) {
		if (is_eh_frame(i)) {
			assert(found && is_span(found, SHDR(i, sh_addr), SHDR(i, sh_size)));
			return;
		}
	}
	assert(!found);
}

/* What the walker relies on, even if the bytes have changed meanwhile. */
static void check_segments(const struct unwind_elf *elf)
{
	const struct unwind_elf_segment *segment;

	assert(elf->nr_segments && elf->nr_segments <= UNWIND_ELF_MAX_SEGMENTS);
	for_each_elf_segment(segment, elf) {
		assert(segment->size && segment->offset <= LONG_MAX);
		assert(segment->addr >= elf->image.addr);
	}
}

void fuzz_elf(void)
{
	struct unwind_span section;
	struct unwind_elf elf;
	int err;

	reset_memory(NULL, CALM);
	if (!unwind_elf_open(&elf, &mem, abi)) {
		assert(!memcmp(table, ELFMAG, SELFMAG) && EHDR(e_machine) == abi->elf_machine);
		check_loads(&elf);
		check_table(&elf.sframe, PT_GNU_SFRAME);
		check_table(&elf.eh_frame_hdr, PT_GNU_EH_FRAME);
	}

	err = unwind_elf_find_eh_frame(&mem, abi, &section);
	if (err != -EINVAL)
		check_section(err ? NULL : &section);

	reset_memory(NULL, HOSTILE);
	err = unwind_elf_open(&elf, &mem, abi);
	check_error(err);
	if (!err)
		check_segments(&elf);

	reset_memory(NULL, HOSTILE);
	check_error(unwind_elf_find_eh_frame(&mem, abi, &section));
}
