// SPDX-License-Identifier: GPL-2.0
/*
 * From an object's program headers to the addresses of its tables.
 *
 * The headers may say anything. That is harmless: what comes out is only ever
 * read as the task's own memory.
 */
#include <linux/elf.h>
#include <linux/limits.h>
#include <linux/minmax.h>

#include "elf.h"

struct phdr_table {
	u64	offset;
	u16	count;
	bool	is_64bit;
};

/* What the program headers say, in the file's own addresses. */
struct layout {
	u64		low;
	u64		high;
	Elf64_Phdr	text;
	Elf64_Phdr	sframe;
	Elf64_Phdr	eh_frame_hdr;
};

static int read_ehdr(struct unwind_memory *mem, const struct unwind_abi *abi,
		     const struct unwind_span *header, struct phdr_table *phdrs)
{
	bool is_64bit = abi->word_size == 8;
	union {
		Elf32_Ehdr e32;
		Elf64_Ehdr e64;
	} ehdr;
	int err;

	err = unwind_span_read(mem, header, 0, &ehdr, sizeof(ehdr));
	if (err)
		return err;

	/* The two classes agree up to e_version. */
	if (memcmp(ehdr.e64.e_ident, ELFMAG, SELFMAG) ||
	    ehdr.e64.e_ident[EI_CLASS] != (is_64bit ? ELFCLASS64 : ELFCLASS32) ||
	    ehdr.e64.e_machine != abi->elf_machine)
		return -EINVAL;

	if (is_64bit ? ehdr.e64.e_phentsize != sizeof(Elf64_Phdr) :
		       ehdr.e32.e_phentsize != sizeof(Elf32_Phdr))
		return -EINVAL;

	phdrs->is_64bit = is_64bit;
	phdrs->offset = is_64bit ? ehdr.e64.e_phoff : ehdr.e32.e_phoff;
	phdrs->count = is_64bit ? ehdr.e64.e_phnum : ehdr.e32.e_phnum;

	return phdrs->count > UNWIND_ELF_MAX_PHDRS ? -E2BIG : 0;
}

static int read_next_phdr(struct unwind_memory *mem, const struct unwind_span *header,
			  struct phdr_table *phdrs, Elf64_Phdr *phdr)
{
	u64 offset = phdrs->offset;
	Elf32_Phdr narrow;
	int err;

	if (phdrs->is_64bit) {
		phdrs->offset += sizeof(*phdr);
		return unwind_span_read(mem, header, offset, phdr, sizeof(*phdr));
	}

	phdrs->offset += sizeof(narrow);
	err = unwind_span_read(mem, header, offset, &narrow, sizeof(narrow));
	if (err)
		return err;

	*phdr = (Elf64_Phdr) {
		.p_type		= narrow.p_type,
		.p_flags	= narrow.p_flags,
		.p_offset	= narrow.p_offset,
		.p_vaddr	= narrow.p_vaddr,
		.p_filesz	= narrow.p_filesz,
	};
	return 0;
}

static bool holds_any_of(const Elf64_Phdr *phdr, u64 offset, u64 size)
{
	return phdr->p_offset < offset + size && offset < phdr->p_offset + phdr->p_filesz;
}

static void note_load(struct layout *layout, const Elf64_Phdr *phdr,
		      const struct unwind_elf_mapping *map, unsigned long pc)
{
	layout->low = min(layout->low, phdr->p_vaddr);
	layout->high = max(layout->high, phdr->p_vaddr + phdr->p_filesz);

	if (!(phdr->p_flags & PF_X))
		return;

	/*
	 * Segments can share a page of the file, so prefer the one with @pc in
	 * it. But a stray @pc in padding must not cost the mapping its tables.
	 */
	if (holds_any_of(phdr, map->text_offset + (pc - map->text_start), 1) ||
	    (!layout->text.p_type &&
	     holds_any_of(phdr, map->text_offset, map->text_end - map->text_start)))
		layout->text = *phdr;
}

static int read_layout(struct unwind_memory *mem, const struct unwind_abi *abi,
		       const struct unwind_elf_mapping *map, unsigned long pc,
		       struct layout *layout)
{
	struct phdr_table phdrs;
	Elf64_Phdr phdr;
	int err;

	err = read_ehdr(mem, abi, &map->header, &phdrs);
	if (err)
		return err;

	while (phdrs.count--) {
		err = read_next_phdr(mem, &map->header, &phdrs, &phdr);
		if (err)
			return err;

		if (phdr.p_type == PT_LOAD)
			note_load(layout, &phdr, map, pc);
		else if (phdr.p_type == PT_GNU_SFRAME)
			layout->sframe = phdr;
		else if (phdr.p_type == PT_GNU_EH_FRAME)
			layout->eh_frame_hdr = phdr;
	}
	return layout->text.p_type ? 0 : -EINVAL;
}

static struct unwind_span make_span(unsigned long addr, u64 size)
{
	return (struct unwind_span) { .addr = addr, .size = umin(size, U32_MAX) };
}

/**
 * unwind_elf_find_tables - locate the tables of a mapped ELF file
 * @mem: the memory that it is mapped in
 * @abi: what kind of file it has to be
 * @map: where it is mapped
 * @pc: an address in the executable mapping
 * @tables: the result
 *
 * Return: 0, -EINVAL if this is not the text of such a file, -E2BIG if it has too
 * many program headers, or an error from reading.
 */
int unwind_elf_find_tables(struct unwind_memory *mem, const struct unwind_abi *abi,
			   const struct unwind_elf_mapping *map, unsigned long pc,
			   struct unwind_elf_tables *tables)
{
	struct layout layout = { .low = U64_MAX };
	unsigned long bias;
	int err;

	err = read_layout(mem, abi, map, pc, &layout);
	if (err)
		return err;

	/* LLD and mold give each segment its own distance from offset to address. */
	bias = map->text_start - map->text_offset + layout.text.p_offset - layout.text.p_vaddr;

	tables->image = make_span(bias + layout.low, layout.high - layout.low);
	tables->sframe = make_span(bias + layout.sframe.p_vaddr, layout.sframe.p_filesz);
	tables->eh_frame_hdr = make_span(bias + layout.eh_frame_hdr.p_vaddr,
					 layout.eh_frame_hdr.p_filesz);
	return 0;
}
