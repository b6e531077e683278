// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/elf.h>

#include "../decode/elf.h"

#define BIAS		0x70000000UL

static const struct unwind_abi abi64 = { .elf_machine = EM_S390, .word_size = 8 };
static const struct unwind_abi abi32 = { .elf_machine = EM_386, .word_size = 4 };

struct file64 {
	Elf64_Ehdr	ehdr;
	Elf64_Phdr	phdrs[UNWIND_ELF_MAX_PHDRS + 1];
};

/* As LLD lays it out: the text shares a page of the file with the headers. */
#define PHDRS {									\
	{ .p_type = PT_LOAD, .p_flags = PF_R, .p_filesz = 0x600 },		\
	{ .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_offset = 0x600,		\
	  .p_vaddr = 0x1600, .p_filesz = 0x200 },				\
	{ .p_type = PT_GNU_SFRAME, .p_vaddr = 0x400, .p_filesz = 0x40 },		\
	{ .p_type = PT_GNU_EH_FRAME, .p_vaddr = 0x500, .p_filesz = 0x20 },	\
}

#define EHDR(bits, machine) {							\
	.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS##bits },	\
	.e_machine = machine,							\
	.e_phoff = sizeof(Elf##bits##_Ehdr),					\
	.e_phentsize = sizeof(Elf##bits##_Phdr),				\
	.e_phnum = 4,								\
}

static int find(const struct unwind_abi *abi, void *file, u32 size, unsigned long pc,
		struct unwind_elf_tables *tables)
{
	struct unwind_memory mem = { .is_kernel = true };
	const struct unwind_elf_mapping map = {
		.header		= { (unsigned long)file, size },
		.text_start	= BIAS + 0x1000,
		.text_end	= BIAS + 0x2000,
	};

	return unwind_elf_find_tables(&mem, abi, &map, BIAS + pc, tables);
}

static int find64(struct file64 *file)
{
	struct unwind_elf_tables tables;

	return find(&abi64, file, sizeof(*file), 0x1600, &tables);
}

static void expect_tables(struct kunit *test, const struct unwind_abi *abi, void *file, u32 size,
			  unsigned long pc, u32 image_size)
{
	struct unwind_elf_tables tables;

	KUNIT_ASSERT_EQ(test, find(abi, file, size, pc, &tables), 0);
	KUNIT_EXPECT_EQ(test, tables.image.addr, BIAS);
	KUNIT_EXPECT_EQ(test, tables.image.size, image_size);
	KUNIT_EXPECT_EQ(test, tables.sframe.addr, BIAS + 0x400);
	KUNIT_EXPECT_EQ(test, tables.sframe.size, 0x40);
	KUNIT_EXPECT_EQ(test, tables.eh_frame_hdr.addr, BIAS + 0x500);
	KUNIT_EXPECT_EQ(test, tables.eh_frame_hdr.size, 0x20);
}

static void bias_comes_from_the_text_segment(struct kunit *test)
{
	expect_tables(test, &abi64, test->priv, sizeof(struct file64), 0x1700, 0x1800);
}

static void address_in_padding(struct kunit *test)
{
	expect_tables(test, &abi64, test->priv, sizeof(struct file64), 0x1f00, 0x1800);
}

static void text_segments_that_share_a_page(struct kunit *test)
{
	struct file64 *file = test->priv;

	file->phdrs[4] = file->phdrs[1];
	file->phdrs[1].p_offset = 0x800;
	file->phdrs[1].p_vaddr = 0x2800;
	file->ehdr.e_phnum = 5;
	expect_tables(test, &abi64, file, sizeof(*file), 0x1700, 0x2a00);
}

static void class_32(struct kunit *test)
{
	struct {
		Elf32_Ehdr ehdr;
		Elf32_Phdr phdrs[4];
	} file = { EHDR(32, EM_386), PHDRS };

	expect_tables(test, &abi32, &file, sizeof(file), 0x1700, 0x1800);
}

#define EXPECT_REFUSED(test, field, value) do {				\
	struct file64 *file = (test)->priv;				\
	typeof(file->field) good = file->field;				\
									\
	file->field = (value);						\
	KUNIT_EXPECT_EQ(test, find64(file), -EINVAL);			\
	file->field = good;						\
} while (0)

static void not_our_kind_of_file(struct kunit *test)
{
	EXPECT_REFUSED(test, ehdr.e_ident[EI_MAG1], 'e');
	EXPECT_REFUSED(test, ehdr.e_ident[EI_CLASS], ELFCLASS32);
	EXPECT_REFUSED(test, ehdr.e_machine, EM_AARCH64);
	EXPECT_REFUSED(test, ehdr.e_phentsize, 1);
	EXPECT_REFUSED(test, ehdr.e_phoff, sizeof(struct file64) - 1);
	EXPECT_REFUSED(test, ehdr.e_phoff, U64_MAX - 8);
	EXPECT_REFUSED(test, phdrs[1].p_flags, PF_R);
	EXPECT_REFUSED(test, phdrs[1].p_offset, 0x1000);
	KUNIT_EXPECT_EQ(test, find64(test->priv), 0);
}

static void program_header_limit(struct kunit *test)
{
	struct file64 *file = test->priv;

	file->ehdr.e_phnum = UNWIND_ELF_MAX_PHDRS;
	KUNIT_EXPECT_EQ(test, find64(file), 0);
	file->ehdr.e_phnum++;
	KUNIT_EXPECT_EQ(test, find64(file), -E2BIG);
}

static int elf_init(struct kunit *test)
{
	static const struct elf64_hdr ehdr = EHDR(64, EM_S390);
	static const struct elf64_phdr phdrs[] = PHDRS;
	struct file64 *file = kunit_kzalloc(test, sizeof(*file), GFP_KERNEL);

	if (!file)
		return -ENOMEM;

	file->ehdr = ehdr;
	memcpy(file->phdrs, phdrs, sizeof(phdrs));
	test->priv = file;
	return 0;
}

static struct kunit_case elf_cases[] = {
	KUNIT_CASE(bias_comes_from_the_text_segment),
	KUNIT_CASE(address_in_padding),
	KUNIT_CASE(text_segments_that_share_a_page),
	KUNIT_CASE(class_32),
	KUNIT_CASE(not_our_kind_of_file),
	KUNIT_CASE(program_header_limit),
	{}
};

static struct kunit_suite elf_suite = {
	.name		= "unwind_user_elf",
	.init		= elf_init,
	.test_cases	= elf_cases,
};

kunit_test_suite(elf_suite);
