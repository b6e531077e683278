/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file for this architecture, and a stack that only its .eh_frame can unwind.
 *
 * The file has three pages: the headers, the text and the tables. Its text has one function
 * with a frame of a size that the test chooses, and one that has no caller.
 */
#ifndef _KERNEL_UNWIND_TESTS_PROGRAM_H
#define _KERNEL_UNWIND_TESTS_PROGRAM_H

#include <linux/elf.h>

#include "builder.h"
#include "fixture.h"

#define PROGRAM_TEXT		PAGE_SIZE
#define PROGRAM_TABLES		(2 * PAGE_SIZE)
#define PROGRAM_SIZE		(3 * PAGE_SIZE)

#define PROGRAM_INNER		(PROGRAM_TEXT + 0x100)
#define PROGRAM_OUTER		(PROGRAM_TEXT + 0x200)
#define PROGRAM_OUTER_RETURN	(PROGRAM_OUTER + 0x80)
#define PROGRAM_FUNC_SIZE	0x100

#define PROGRAM_FRAME_SIZE	0x100
#define PROGRAM_DEPTH		5

enum { PHDR_HEADERS, PHDR_TEXT, PHDR_TABLES, PHDR_INDEX, NR_PHDRS };

struct program {
	Elf64_Ehdr	ehdr;
	Elf64_Phdr	phdrs[NR_PHDRS];
};

static inline void put_program_fdes(struct program *program, const struct test_fde *fdes, u32 count)
{
	const struct unwind_abi *abi = NATIVE_ABI;
	const struct test_eh_frame table = {
		.version	= 1,
		.letters	= "zR",
		.code_align	= 1,
		.data_align	= -8,
		.ra_column	= abi->ra,
		.augmentation	= BYTES(DW_EH_PE_pcrel | DW_EH_PE_sdata4),
		.encoding	= DW_EH_PE_pcrel | DW_EH_PE_sdata4,
		.nr_fdes	= count,
		.fdes		= fdes,
	};
	struct unwind_span hdr;

	build_eh_frame((void *)program + PROGRAM_TABLES, abi, &table, &hdr);
	program->phdrs[PHDR_INDEX] = (Elf64_Phdr) {
		.p_type = PT_GNU_EH_FRAME, .p_vaddr = PROGRAM_TABLES, .p_filesz = hdr.size,
	};
}

static inline void put_program_tables(struct program *program, u32 frame_size)
{
	const struct unwind_abi *abi = NATIVE_ABI;
	u32 cfa = frame_size - abi->sp_offset;
	/* The return address is the last word of the frame. */
	const struct test_fde fdes[] = {
		{ (int)(PROGRAM_INNER - PROGRAM_TABLES), PROGRAM_FUNC_SIZE,
		  .program = BYTES(DW_CFA_def_cfa, abi->sp, cfa | 0x80, cfa >> 7,
				   DW_CFA_offset | abi->ra, 1 - abi->sp_offset / 8) },
		{ (int)(PROGRAM_OUTER - PROGRAM_TABLES), PROGRAM_FUNC_SIZE,
		  .program = BYTES(DW_CFA_undefined, abi->ra) },
	};

	put_program_fdes(program, fdes, ARRAY_SIZE(fdes));
}

/* Return: where in the file the frame with this number is. */
static inline unsigned long program_address(int frame)
{
	return (frame < PROGRAM_DEPTH - 1 ? PROGRAM_INNER : PROGRAM_OUTER) + 8 * (frame + 1);
}

static inline struct program *make_program(struct kunit *test, u32 frame_size)
{
	struct program *program = unwind_test_alloc(test, PROGRAM_SIZE);

	program->ehdr = (Elf64_Ehdr) {
		.e_ident	= { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64 },
		.e_machine	= NATIVE_ABI->elf_machine,
		.e_phoff	= offsetof(struct program, phdrs),
		.e_phentsize	= sizeof(Elf64_Phdr),
		.e_phnum	= NR_PHDRS,
	};
	for (int i = PHDR_HEADERS; i <= PHDR_TABLES; i++) {
		program->phdrs[i] = (Elf64_Phdr) {
			.p_type		= PT_LOAD,
			.p_flags	= i == PHDR_TEXT ? PF_R | PF_X : PF_R,
			.p_offset	= i * PAGE_SIZE,
			.p_vaddr	= i * PAGE_SIZE,
			.p_filesz	= PAGE_SIZE,
		};
	}

	/* These bytes are no prologue, stub or call, and not a long run of instructions either. */
	memset((void *)program + PROGRAM_TEXT, IS_ENABLED(CONFIG_ARM64) ? 0 : 0xcc, PAGE_SIZE);
	for (int i = 1; i < PROGRAM_DEPTH; i++)
		put_call((void *)program + program_address(i));

	put_program_tables(program, frame_size);
	return program;
}

static inline struct file *save_program(struct kunit *test, const struct program *program)
{
	struct file *file = unwind_test_tmpfs_file(test, 0);

	unwind_test_write(test, file, 0, program, PROGRAM_SIZE);
	return file;
}

/* Return: where the file starts. Its neighbours are empty, so that they play no part. */
static inline unsigned long load_program(struct kunit *test, struct file *file)
{
	unsigned long base = map_user(test, PROGRAM_SIZE + 2 * PAGE_SIZE, PROT_NONE) + PAGE_SIZE;

	unwind_test_map(test, file, base, PROGRAM_SIZE, PROT_READ, 0);
	unwind_test_map(test, file, base + PROGRAM_TEXT, PAGE_SIZE, PROT_READ | PROT_EXEC,
			PROGRAM_TEXT);
	return base;
}

/* Return: a stack of PROGRAM_DEPTH frames in the program that starts at @base. */
static inline struct unwind_test_trace *call_program(struct kunit *test, unsigned long base,
						     u32 frame_size)
{
	struct unwind_test_trace *trace = kunit_kzalloc(test, sizeof(*trace), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, trace);
	trace->sp = map_user(test, PAGE_SIZE, PROT_READ | PROT_WRITE);

	for (int i = 0; i < PROGRAM_DEPTH; i++) {
		trace->want[i] = base + program_address(i);
		if (i)
			poke_user(test, trace->sp + i * frame_size - sizeof(long), trace->want[i]);
	}
	return trace;
}

static inline struct unwind_test_trace *run_program(struct kunit *test, struct file *file)
{
	return call_program(test, load_program(test, file), PROGRAM_FRAME_SIZE);
}

#define EXPECT_WHOLE(test, trace, mode) \
	EXPECT_TRACE(test, trace, mode, PROGRAM_DEPTH, UNWIND_USER_OUTERMOST)

#endif /* _KERNEL_UNWIND_TESTS_PROGRAM_H */
