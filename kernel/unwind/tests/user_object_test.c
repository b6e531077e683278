// SPDX-License-Identifier: GPL-2.0
/*
 * The cache keys that objects are given.
 */
#include <linux/elf.h>

#include "../user/access.h"
#include "../user/object.h"
#include "user_memory.h"

#define KEY_HALF	BIT(UNWIND_OBJECT_KEY_BITS - 1)

/* Only an ELF file gets keys of its own. This one is a page of text. */
static unsigned long map_elf(struct kunit *test)
{
	const struct {
		Elf64_Ehdr	ehdr;
		Elf64_Phdr	text;
	} elf = {
		.ehdr = {
			.e_ident	= { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64 },
			.e_machine	= ARCH_UNWIND_USER_NATIVE_ABI->elf_machine,
			.e_phoff	= sizeof(Elf64_Ehdr),
			.e_phentsize	= sizeof(Elf64_Phdr),
			.e_phnum	= 1,
		},
		.text = { .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_filesz = PAGE_SIZE },
	};
	unsigned long addr = kunit_vm_mmap(test, NULL, 0, PAGE_SIZE,
					   PROT_READ | PROT_WRITE | PROT_EXEC,
					   MAP_SHARED | MAP_ANONYMOUS, 0);

	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)addr, &elf, sizeof(elf)), 0);
	return addr;
}

static unsigned long first_key_at(struct kunit *test, struct unwind_user_mm *umm,
				  unsigned long addr)
{
	struct unwind_memory mem = UNWIND_USER_MEMORY_INIT;
	struct unwind_object object;
	int err;

	scoped_guard(pagefault)
		err = unwind_object_find(umm, &mem, ARCH_UNWIND_USER_NATIVE_ABI, addr, &object);

	KUNIT_ASSERT_EQ(test, err, 0);
	KUNIT_ASSERT_TRUE(test, object.is_elf);
	return object.first_key;
}

static void keys_run_out(struct kunit *test)
{
	const struct unwind_rule rule = { .method = UNWIND_USER_FP };
	unsigned long old = map_elf(test), new = map_elf(test), newest = map_elf(test);
	struct unwind_user_mm *umm = unwind_user_mm_get();
	struct unwind_key key = { .addr = old };

	KUNIT_ASSERT_NOT_NULL(test, umm);
	key.id = first_key_at(test, umm, old);
	unwind_cache_insert(&umm->cache, key, &rule, true);
	unwind_cache_insert_row(&umm->cache, key.id, 0, 1, &rule);
	KUNIT_ASSERT_NOT_NULL(test, unwind_cache_lookup(&umm->cache, key));

	/* Traces under way still use the first half, so all objects move to the second. */
	umm->next_key = KEY_HALF - UNWIND_CACHE_BLOCK;
	KUNIT_EXPECT_EQ(test, first_key_at(test, umm, new), KEY_HALF + UNWIND_KEY_FIRST_ELF);
	KUNIT_EXPECT_GT(test, first_key_at(test, umm, old),
			KEY_HALF + UNWIND_KEY_FIRST_ELF + PAGE_SIZE);

	/* The first key comes round again, without the rules that it had. */
	umm->next_key = 2 * KEY_HALF - UNWIND_CACHE_BLOCK;
	KUNIT_EXPECT_EQ(test, first_key_at(test, umm, newest), key.id);
	KUNIT_EXPECT_NULL(test, unwind_cache_lookup(&umm->cache, key));
	KUNIT_EXPECT_NULL(test, unwind_cache_lookup_row(&umm->cache, key.id));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(keys_run_out),
	{}
};

static struct kunit_suite object_suite = {
	.name		= "unwind_user_object",
	.test_cases	= cases,
};

kunit_test_suite(object_suite);
