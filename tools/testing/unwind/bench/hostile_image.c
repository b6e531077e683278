// SPDX-License-Identifier: GPL-2.0
/*
 * Build ELF files that are as dear to read as they can be. Their tables are valid and,
 * unless asked otherwise, right at each call, so that the kernel has no reason to stop.
 */
#include <elf.h>
#include <endian.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "hop_asm.h"
#include "hostile_image.h"
#include "sampler.h"

#define MANY_HEADERS	128
#define TEXT_SIZE	(HOSTILE_DEPTH * HOP_SIZE)

#define DW_CFA_advance_loc1	0x02
#define DW_CFA_def_cfa_offset	0x0e
#define DW_EH_PE_udata4		0x03
#define DW_EH_PE_pcrel_sdata4	0x1b
#define DW_EH_PE_datarel_sdata4	0x3b

static _Alignas(Elf64_Ehdr) char bytes[1 << 20];
static size_t end;

static void put(const void *data, size_t size)
{
	memcpy(bytes + end, data, size);
	end += size;
}

#define PUT_BYTES(...)	put((uint8_t []) { __VA_ARGS__ }, sizeof((uint8_t []) { __VA_ARGS__ }))

static void put_word(uint32_t word)
{
	put(&word, sizeof(word));
}

static void put_padding(const struct image_options *options)
{
	for (size_t size = 0; size < options->padding_size; size += options->padding->size)
		put(options->padding->bytes, options->padding->size);
}

/* Fill in the length of the CIE or FDE at @start. */
static void end_record(size_t start)
{
	while (end % 4)
		PUT_BYTES(0);
	*(uint32_t *)(bytes + start) = end - start - 4;
}

static void put_cie(const struct image_options *options)
{
	size_t start = end;

	put_word(0);
	put_word(0);
	/* The version, the augmentation, code alignment 1, data alignment -8. */
	PUT_BYTES(1, 'z', 'R', 0, 1, 0x78, HOP_RA, 1, DW_EH_PE_pcrel_sdata4);
	if (options->padding_in_cie)
		put_padding(options);
	end_record(start);
}

/* One FDE covers all the functions, and has a row for each. */
static void put_fde(const struct image_options *options, size_t cie, size_t text)
{
	static const uint8_t row[] = HOP_CFI;
	size_t start = end;

	put_word(0);
	put_word(end - cie);
	put_word(text - end);
	put_word(TEXT_SIZE);
	PUT_BYTES(0);
	if (!options->padding_in_cie)
		put_padding(options);
	for (int i = 0; i < HOSTILE_DEPTH; i++) {
		put(row, sizeof(row));
		/* The frame seems to take 16 MiB, and so to end above the stack. */
		if (options->rules_fault)
			PUT_BYTES(DW_CFA_def_cfa_offset, 0x80, 0x80, 0x80, 0x08);
		PUT_BYTES(DW_CFA_advance_loc1, HOP_SIZE);
	}
	end_record(start);
}

static void put_eh_frame_hdr(size_t cie, size_t fde, size_t text)
{
	size_t start = end;

	PUT_BYTES(1, DW_EH_PE_pcrel_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel_sdata4);
	put_word(cie - end);
	put_word(1);
	put_word(text - start);
	put_word(fde - start);
}

static Elf64_Phdr segment(int type, int flags, size_t start, size_t size)
{
	return (Elf64_Phdr) {
		.p_type = type, .p_flags = flags, .p_offset = start, .p_vaddr = start,
		.p_filesz = size, .p_memsz = size, .p_align = type == PT_LOAD ? PAGE : 4,
	};
}

/* The headers that matter come last. */
static void set_headers(int count, size_t text, Elf64_Phdr tables)
{
	Elf64_Ehdr *ehdr = (void *)bytes;
	Elf64_Phdr *phdr = (void *)(ehdr + 1);

	*ehdr = (Elf64_Ehdr) {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     htobe16(1) == 1 ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_DYN, .e_machine = HOP_MACHINE, .e_version = EV_CURRENT,
		.e_phoff = sizeof(*ehdr), .e_ehsize = sizeof(*ehdr),
		.e_phentsize = sizeof(*phdr), .e_phnum = count,
	};
	while (count-- > 3)
		*phdr++ = segment(PT_LOAD, PF_R, 0, sizeof(*ehdr));
	*phdr++ = segment(PT_LOAD, PF_R, 0, text);
	*phdr++ = segment(PT_LOAD, PF_R | PF_X, text, TEXT_SIZE);
	*phdr = tables;
}

struct image build_image(const struct image_options *options)
{
	int headers = options->many_headers ? MANY_HEADERS : 3;
	size_t cie = sizeof(Elf64_Ehdr) + headers * sizeof(Elf64_Phdr);
	/* All of the tables but the padding fits into a page. */
	size_t text = roundup(cie + options->padding_size + PAGE, PAGE);
	size_t fde, hdr;

	memset(bytes, 0, text);
	end = cie;
	put_cie(options);
	fde = end;
	put_fde(options, cie, text);
	put_word(0);
	hdr = end;
	put_eh_frame_hdr(cie, fde, text);
	set_headers(headers, text,
		    segment(options->no_eh_frame_hdr ? PT_NULL : PT_GNU_EH_FRAME, PF_R, hdr,
			    end - hdr));

	end = text;
	put(hostile_code, TEXT_SIZE);
	return (struct image) { .bytes = bytes, .size = end, .text = text };
}
