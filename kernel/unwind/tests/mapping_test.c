// SPDX-License-Identifier: GPL-2.0
/*
 * The lookup of a VMA without a lock, also while the address space is being changed.
 */
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/vma_snapshot.h>

#include "fixture.h"

#define SIZE	(2 * PAGE_SIZE)
#define OFFSET	(3 * PAGE_SIZE)

static int find(unsigned long addr, struct vma_snapshot *mapping)
{
	guard(rcu)();
	return vma_snapshot_take(current->mm, addr, mapping);
}

static unsigned long map_text(struct kunit *test)
{
	return unwind_test_map(test, test->priv, 0, SIZE, PROT_READ | PROT_EXEC, OFFSET);
}

static void expect_text(struct kunit *test, unsigned long start)
{
	struct vma_snapshot mapping = {};
	struct file *file = test->priv;

	KUNIT_EXPECT_EQ(test, find(start + SIZE - 1, &mapping), 0);
	KUNIT_EXPECT_EQ(test, mapping.start, start);
	KUNIT_EXPECT_EQ(test, mapping.end, start + SIZE);
	KUNIT_EXPECT_EQ(test, mapping.offset, OFFSET);
	KUNIT_EXPECT_EQ(test, mapping.flags & VM_ACCESS_FLAGS, VM_READ | VM_EXEC);
	KUNIT_EXPECT_PTR_EQ(test, mapping.contents, file->f_mapping);
	KUNIT_EXPECT_FALSE(test, mapping.is_moving);
}

static void file_anonymous_and_gap(struct kunit *test)
{
	unsigned long start = map_user(test, 4 * PAGE_SIZE, PROT_READ);
	struct vma_snapshot mapping;

	expect_text(test, map_text(test));

	KUNIT_ASSERT_EQ(test, find(start, &mapping), 0);
	KUNIT_EXPECT_NULL(test, mapping.contents);
	KUNIT_EXPECT_NULL(test, mapping.special);

	KUNIT_ASSERT_EQ(test, vm_munmap(start + PAGE_SIZE, SIZE), 0);
	KUNIT_EXPECT_EQ(test, find(start + SIZE, &mapping), -ENOENT);
	KUNIT_EXPECT_EQ(test, mapping.start, start + PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, mapping.end, start + PAGE_SIZE + SIZE);

	KUNIT_EXPECT_EQ(test, find(ULONG_MAX, &mapping), -ENOENT);
}

/* As during fork(), which locks every VMA and changes none. */
static void under_the_write_lock(struct kunit *test)
{
	unsigned long start = map_text(test);

	mmap_write_lock(current->mm);
	expect_text(test, start);
	vma_start_write(vma_lookup(current->mm, start));
	expect_text(test, start);
	mmap_write_unlock(current->mm);
}

/* A split moves the start of the VMA before it stores the new range in the tree. */
static void in_the_middle_of_a_split(struct kunit *test)
{
	unsigned long start = map_text(test);
	struct vma_snapshot mapping = {};
	struct vm_area_struct *vma;
	int err;

	mmap_write_lock(current->mm);
	vma = vma_lookup(current->mm, start);
	vma_start_write(vma);
	vma->vm_start += PAGE_SIZE;
	err = find(start, &mapping);
	vma->vm_start -= PAGE_SIZE;
	mmap_write_unlock(current->mm);

	KUNIT_EXPECT_EQ(test, err, 0);
	KUNIT_EXPECT_TRUE(test, mapping.is_moving);
}

static void file_must_still_be_mapped(struct kunit *test)
{
	struct file *file = test->priv;
	unsigned long start = map_text(test), count = file_count(file);
	struct vma_snapshot mapping;

	KUNIT_ASSERT_EQ(test, find(start, &mapping), 0);
	KUNIT_EXPECT_EQ(test, vma_snapshot_get_file(current->mm, file, &mapping.seq), 0);
	KUNIT_ASSERT_EQ(test, file_count(file), count + 1);
	fput(file);

	/* The same file at the same address: its memory could have been reused twice. */
	unwind_test_map(test, file, start, SIZE, PROT_READ | PROT_EXEC, OFFSET);
	KUNIT_EXPECT_EQ(test, vma_snapshot_get_file(current->mm, file, &mapping.seq), -ESTALE);
	KUNIT_ASSERT_EQ(test, file_count(file), count + 1);
	fput(file);
}

static int mapping_init(struct kunit *test)
{
	vma_snapshot_enable();
	test->priv = unwind_test_tmpfs_file(test, OFFSET + SIZE);
	return 0;
}

static struct kunit_case mapping_cases[] = {
	KUNIT_CASE(file_anonymous_and_gap),
	KUNIT_CASE(under_the_write_lock),
	KUNIT_CASE(in_the_middle_of_a_split),
	KUNIT_CASE(file_must_still_be_mapped),
	{}
};

static struct kunit_suite mapping_suite = {
	.name		= "unwind_mm_mapping",
	.init		= mapping_init,
	.test_cases	= mapping_cases,
};

kunit_test_suite(mapping_suite);
