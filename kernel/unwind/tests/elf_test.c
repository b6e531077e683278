// SPDX-License-Identifier: GPL-2.0
/*
 * The program and section headers of ELF files.
 */
#include <linux/elf.h>

#include "../decode/elf.h"
#include "decoder_test.h"

#define NAMES		"\0.eh_frame_hdr\0.eh_frame\0.bss"
#define NAME_HDR	1
#define NAME_EH_FRAME	15
#define NAME_BSS	25

#define FILE_TYPE(bits) struct file##bits {						\
	Elf##bits##_Ehdr	ehdr;						\
	Elf##bits##_Shdr	shdrs[5];					\
	char			names[sizeof(NAMES)];				\
	Elf##bits##_Phdr	phdrs[UNWIND_ELF_MAX_PHDRS + 1];		\
}

/* As LLD lays it out: the text shares a page of the file with the headers. */
#define FILE_CONTENTS(bits, machine) {						\
	.ehdr = {								\
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS##bits },	\
		.e_machine = machine,						\
		.e_phoff = offsetof(struct file##bits, phdrs),			\
		.e_phentsize = sizeof(Elf##bits##_Phdr),			\
		.e_phnum = 4,							\
		.e_shoff = offsetof(struct file##bits, shdrs),			\
		.e_shentsize = sizeof(Elf##bits##_Shdr),			\
		.e_shnum = 5,							\
		.e_shstrndx = 4,						\
	},									\
	.shdrs = {								\
		[1] = { .sh_name = NAME_BSS, .sh_flags = SHF_ALLOC },		\
		[2] = { .sh_name = NAME_HDR, .sh_flags = SHF_ALLOC },		\
		[3] = { .sh_name = NAME_EH_FRAME, .sh_flags = SHF_ALLOC,	\
			.sh_addr = 0x520, .sh_size = 0x80 },			\
		[4] = { .sh_type = SHT_STRTAB, .sh_size = sizeof(NAMES),	\
			.sh_offset = offsetof(struct file##bits, names) },	\
	},									\
	.names = NAMES,								\
	.phdrs = {								\
		{ .p_type = PT_LOAD, .p_flags = PF_R, .p_filesz = 0x600 },	\
		{ .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_offset = 0x600,	\
		  .p_vaddr = 0x1600, .p_filesz = 0x200 },			\
		{ .p_type = PT_GNU_SFRAME, .p_vaddr = 0x400, .p_filesz = 0x40 },	\
		{ .p_type = PT_GNU_EH_FRAME, .p_vaddr = 0x500, .p_filesz = 0x20 },	\
	},									\
}

static const FILE_TYPE(64) file64 = FILE_CONTENTS(64, EM_S390);
static const FILE_TYPE(32) file32 = FILE_CONTENTS(32, EM_386);

/* Each test has its own copy of the wide file to damage. */
#define FILE_OF(test)	((struct file64 *)(test)->priv)

static struct unwind_memory memory_of(const void *file, size_t size)
{
	return partial_memory(0, file, size, LONG_MAX);
}

static int open64(struct kunit *test, struct unwind_elf *elf)
{
	struct unwind_memory file = memory_of(test->priv, sizeof(file64));

	return unwind_elf_open(elf, &file, S390X);
}

static int open_error(struct kunit *test)
{
	struct unwind_elf elf;

	return open64(test, &elf);
}

static int section_error(struct kunit *test)
{
	struct unwind_memory file = memory_of(test->priv, sizeof(file64));
	struct unwind_span section;

	return unwind_elf_find_eh_frame(&file, S390X, &section);
}

static void expect_headers(struct kunit *test, const struct unwind_abi *abi,
			   struct unwind_memory file)
{
	struct unwind_span section;
	struct unwind_elf elf;

	KUNIT_ASSERT_EQ(test, unwind_elf_open(&elf, &file, abi), 0);
	KUNIT_EXPECT_EQ(test, elf.image.addr, 0);
	KUNIT_EXPECT_EQ(test, elf.image.size, 0x1800);
	KUNIT_EXPECT_EQ(test, elf.sframe.addr, 0x400);
	KUNIT_EXPECT_EQ(test, elf.sframe.size, 0x40);
	KUNIT_EXPECT_EQ(test, elf.eh_frame_hdr.addr, 0x500);
	KUNIT_EXPECT_EQ(test, elf.eh_frame_hdr.size, 0x20);

	KUNIT_EXPECT_NULL(test, unwind_elf_text_at(&elf, 0x5ff));
	KUNIT_EXPECT_PTR_EQ(test, unwind_elf_text_at(&elf, 0x600), &elf.segments[1]);
	KUNIT_EXPECT_NULL(test, unwind_elf_text_at(&elf, 0x800));
	KUNIT_EXPECT_NULL(test, unwind_elf_segment_at(&elf, 0x600));
	KUNIT_EXPECT_PTR_EQ(test, unwind_elf_segment_at(&elf, 0x17ff), &elf.segments[1]);

	KUNIT_ASSERT_EQ(test, unwind_elf_find_eh_frame(&file, abi, &section), 0);
	KUNIT_EXPECT_EQ(test, section.addr, 0x520);
	KUNIT_EXPECT_EQ(test, section.size, 0x80);
}

static void both_classes(struct kunit *test)
{
	expect_headers(test, S390X, memory_of(&file64, sizeof(file64)));
	expect_headers(test, I386, memory_of(&file32, sizeof(file32)));
}

#define EXPECT_DAMAGE(test, function, field, value, err) do {		\
	FILE_OF(test)->field = (value);					\
	KUNIT_EXPECT_EQ(test, function(test), err);			\
	FILE_OF(test)->field = file64.field;				\
} while (0)

static void damaged_file_header(struct kunit *test)
{
	EXPECT_DAMAGE(test, open_error, ehdr.e_ident[EI_MAG1], 'e', -EINVAL);
	EXPECT_DAMAGE(test, open_error, ehdr.e_ident[EI_CLASS], ELFCLASS32, -EINVAL);
	EXPECT_DAMAGE(test, open_error, ehdr.e_machine, EM_AARCH64, -EINVAL);
	EXPECT_DAMAGE(test, open_error, ehdr.e_phentsize, 1, -EINVAL);
	EXPECT_DAMAGE(test, open_error, ehdr.e_phnum, 0, -EINVAL);
	EXPECT_DAMAGE(test, open_error, ehdr.e_phoff, sizeof(file64) - 1, -EAGAIN);
	EXPECT_DAMAGE(test, open_error, ehdr.e_phnum, UNWIND_ELF_MAX_PHDRS, 0);
	EXPECT_DAMAGE(test, open_error, ehdr.e_phnum, UNWIND_ELF_MAX_PHDRS + 1, -E2BIG);
}

/* The caller searches the segments after -EINVAL, and gives up after -ENOENT. */
static void damaged_section_headers(struct kunit *test)
{
	EXPECT_DAMAGE(test, section_error, ehdr.e_shnum, 0, -EINVAL);
	EXPECT_DAMAGE(test, section_error, ehdr.e_shentsize, 0, -EINVAL);
	EXPECT_DAMAGE(test, section_error, ehdr.e_shstrndx, 5, -EINVAL);
	EXPECT_DAMAGE(test, section_error, ehdr.e_shstrndx, 3, -EINVAL);
	EXPECT_DAMAGE(test, section_error, shdrs[4].sh_offset, sizeof(file64), -EAGAIN);
	EXPECT_DAMAGE(test, section_error, shdrs[4].sh_size, NAME_BSS - 1, -ENOENT);
	EXPECT_DAMAGE(test, section_error, shdrs[3].sh_name, U32_MAX, -ENOENT);
	EXPECT_DAMAGE(test, section_error, shdrs[3].sh_flags, 0, -ENOENT);
}

/* Make all program headers segments, with these steps from each to the next. */
static void repeat_segment(struct kunit *test, unsigned long addr_step, unsigned long offset_step)
{
	FILE_OF(test)->ehdr.e_phnum = UNWIND_ELF_MAX_PHDRS;
	for (int i = 0; i < UNWIND_ELF_MAX_PHDRS; i++) {
		FILE_OF(test)->phdrs[i] = (Elf64_Phdr) {
			.p_type = PT_LOAD, .p_vaddr = i * addr_step, .p_offset = i * offset_step,
			.p_filesz = 0x10,
		};
	}
}

static void segments_in_line_are_joined(struct kunit *test)
{
	struct unwind_elf elf;

	repeat_segment(test, 0x100, 0x100);
	KUNIT_ASSERT_EQ(test, open64(test, &elf), 0);
	KUNIT_EXPECT_EQ(test, elf.nr_segments, 1);
	KUNIT_EXPECT_EQ(test, elf.segments[0].size, (UNWIND_ELF_MAX_PHDRS - 1) * 0x100 + 0x10);

	repeat_segment(test, 0x1000, 0x100);
	KUNIT_ASSERT_EQ(test, open64(test, &elf), 0);
	KUNIT_EXPECT_EQ(test, elf.nr_segments, UNWIND_ELF_MAX_SEGMENTS);
}

/* Its end would be a real page, and the pages "around" that one would be nearly all there are. */
static void segment_that_wraps_around_is_dropped(struct kunit *test)
{
	struct unwind_elf elf;

	FILE_OF(test)->phdrs[0].p_offset = -0x100;
	KUNIT_ASSERT_EQ(test, open64(test, &elf), 0);
	KUNIT_EXPECT_NULL(test, unwind_elf_segment_at(&elf, 0x500));
}

static void headers_count_against_the_budget(struct kunit *test)
{
	struct unwind_memory file = partial_memory(0, test->priv, sizeof(file64), SZ_4K);
	struct unwind_elf elf;

	KUNIT_EXPECT_EQ(test, unwind_elf_open(&elf, &file, S390X), 0);
	repeat_segment(test, 0x100, 0x100);
	KUNIT_EXPECT_EQ(test, unwind_elf_open(&elf, &file, S390X), -E2BIG);
}

struct note {
	Elf32_Nhdr	header;
	char		name[4];
	char		desc[4];
};

/* Put two notes where the spare program headers are. The second one is the build ID. */
static struct note *add_notes(struct kunit *test)
{
	struct file64 *file = FILE_OF(test);
	struct note *notes = (void *)&file->phdrs[4];

	file->phdrs[3] = (Elf64_Phdr) {
		.p_type = PT_NOTE, .p_offset = offsetof(struct file64, phdrs[4]),
		.p_filesz = 2 * sizeof(*notes), .p_align = 4,
	};
	notes[0] = (struct note) { { 3, 2, 3 }, "Go", "no" };
	notes[1] = (struct note) { { 4, 3, 3 }, "GNU", "abc" };
	return notes;
}

static int build_id_size(struct kunit *test)
{
	struct unwind_memory file = partial_memory(0, test->priv, sizeof(file64), SZ_16K);
	u8 id[4];
	int ret = unwind_elf_build_id(&file, id, sizeof(id));

	if (ret > 0)
		KUNIT_EXPECT_MEMEQ(test, id, "abc", ret);
	return ret;
}

static void build_id(struct kunit *test)
{
	struct note *notes;

	KUNIT_EXPECT_EQ(test, build_id_size(test), -ENOENT);
	notes = add_notes(test);
	KUNIT_EXPECT_EQ(test, build_id_size(test), 3);

	/* The ID is cut off by the end of the segment, or is too long for the caller. */
	FILE_OF(test)->phdrs[3].p_filesz -= 2;
	KUNIT_EXPECT_EQ(test, build_id_size(test), -ENOENT);
	FILE_OF(test)->phdrs[3].p_filesz += 6;
	notes[1].header.n_descsz = 5;
	KUNIT_EXPECT_EQ(test, build_id_size(test), -ENOENT);

	add_notes(test)->header.n_descsz = U32_MAX;
	KUNIT_EXPECT_EQ(test, build_id_size(test), -ENOENT);

	/* Zeroes are empty notes, and a sparse file can have gigabytes of them. */
	memset(add_notes(test), 0, 2 * sizeof(*notes));
	FILE_OF(test)->phdrs[3].p_filesz = U32_MAX;
	KUNIT_EXPECT_EQ(test, build_id_size(test), -E2BIG);
}

static int elf_init(struct kunit *test)
{
	test->priv = memcpy(unwind_test_alloc(test, sizeof(file64)), &file64, sizeof(file64));
	return 0;
}

static struct kunit_case elf_cases[] = {
	KUNIT_CASE(both_classes),
	KUNIT_CASE(damaged_file_header),
	KUNIT_CASE(damaged_section_headers),
	KUNIT_CASE(segments_in_line_are_joined),
	KUNIT_CASE(segment_that_wraps_around_is_dropped),
	KUNIT_CASE(headers_count_against_the_budget),
	KUNIT_CASE(build_id),
	{}
};

static struct kunit_suite elf_suite = {
	.name		= "unwind_decode_elf",
	.init		= elf_init,
	.test_cases	= elf_cases,
};

kunit_test_suite(elf_suite);
