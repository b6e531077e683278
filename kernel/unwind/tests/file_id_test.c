// SPDX-License-Identifier: GPL-2.0
/*
 * An ID lasts as long as a file's contents do, and no longer.
 */
#include <linux/fs.h>

#include "../user/object/file_id.h"
#include "fixture.h"

static u64 lookup(struct kunit *test, struct inode *inode)
{
	return unwind_file_id_lookup(test->priv, inode->i_mapping);
}

static u64 id_of(struct kunit *test, struct inode *inode)
{
	return lookup(test, inode) ?: unwind_file_id_create(test->priv, inode->i_mapping);
}

static void expect_new_id(struct kunit *test, struct inode *inode, u64 old)
{
	u64 id;

	KUNIT_EXPECT_EQ(test, lookup(test, inode), 0);
	id = id_of(test, inode);
	KUNIT_EXPECT_GE(test, id, UNWIND_ID_FIRST_FILE);
	KUNIT_EXPECT_EQ(test, id % UNWIND_ID_STEP, 0);
	KUNIT_EXPECT_NE(test, id, old);
	KUNIT_EXPECT_EQ(test, lookup(test, inode), id);
}

static void reading_keeps_the_id(struct kunit *test)
{
	struct file *file = unwind_test_tmpfs_file(test, PAGE_SIZE);
	u64 id = id_of(test, file_inode(file));

	poke_user(test, unwind_test_map(test, file, 0, PAGE_SIZE, PROT_READ | PROT_WRITE, 0), 1);
	KUNIT_EXPECT_EQ(test, lookup(test, file_inode(file)), id);
	KUNIT_EXPECT_EQ(test, unwind_file_id_create(test->priv, file->f_mapping), id);

	expect_new_id(test, file_inode(unwind_test_tmpfs_file(test, PAGE_SIZE)), id);
}

static void write_within_one_tick(struct kunit *test)
{
	struct file *file = unwind_test_tmpfs_file(test, PAGE_SIZE);
	struct inode *inode = file_inode(file);
	struct timespec64 ctime = inode_get_ctime(inode);
	u64 id = id_of(test, inode);

	unwind_test_write(test, file, 0, "x", 1);
	inode_set_ctime_to_ts(inode, ctime);
	expect_new_id(test, inode, id);
}

static void change_on_another_machine(struct kunit *test)
{
	struct inode *inode = file_inode(unwind_test_tmpfs_file(test, PAGE_SIZE));
	u64 id = id_of(test, inode);

	inode_set_ctime(inode, inode_get_ctime_sec(inode) + 1, 0);
	expect_new_id(test, inode, id);

	id = id_of(test, inode);
	i_size_write(inode, 1);
	expect_new_id(test, inode, id);
}

static void shared_writable_mapping(struct kunit *test)
{
	struct file *file = unwind_test_tmpfs_file(test, PAGE_SIZE);
	struct inode *inode = file_inode(file);
	u64 id = id_of(test, inode);
	unsigned long addr;

	/* mprotect() could make it writable at any time. */
	addr = kunit_vm_mmap(test, file, 0, PAGE_SIZE, PROT_READ, MAP_SHARED, 0);
	KUNIT_ASSERT_TRUE(test, addr && !IS_ERR_VALUE(addr));
	KUNIT_EXPECT_EQ(test, id_of(test, inode), UNWIND_ID_UNSHARED);
	KUNIT_EXPECT_EQ(test, id_of(test, inode), UNWIND_ID_UNSHARED);

	KUNIT_ASSERT_EQ(test, vm_munmap(addr, PAGE_SIZE), 0);
	expect_new_id(test, inode, id);
}

static void write_under_way(struct kunit *test)
{
	struct inode *inode = file_inode(unwind_test_tmpfs_file(test, PAGE_SIZE));

	inode_lock(inode);
	KUNIT_EXPECT_EQ(test, id_of(test, inode), UNWIND_ID_UNSHARED);
	KUNIT_EXPECT_EQ(test, id_of(test, inode), UNWIND_ID_UNSHARED);
	inode_unlock(inode);

	expect_new_id(test, inode, 0);
}

/* Do to one piece of memory what the slab allocator may, with the same size and times. */
static void new_inode_at_the_same_address(struct kunit *test)
{
	struct super_block *sb = file_inode(unwind_test_tmpfs_file(test, 0))->i_sb;
	struct inode *inode = kunit_kzalloc(test, sizeof(*inode), GFP_KERNEL);
	u64 id = 0;

	KUNIT_ASSERT_NOT_NULL(test, inode);
	inode_init_once(inode);

	for (int life = 0; life < 3; life++) {
		KUNIT_ASSERT_EQ(test, inode_init_always(sb, inode), 0);
		expect_new_id(test, inode, id);
		id = id_of(test, inode);
		__destroy_inode(inode);
	}
}

static void full_table_takes_new_files(struct kunit *test)
{
	struct inode *inode = file_inode(unwind_test_tmpfs_file(test, PAGE_SIZE));
	struct unwind_file_ids *ids = test->priv;
	u64 id = id_of(test, inode);

	/* An even byte, since an odd count would be a writer's. */
	memset(ids->sets, 0xfe, sizeof(ids->sets));
	expect_new_id(test, inode, id);
}

static int file_id_init(struct kunit *test)
{
	test->priv = unwind_test_alloc(test, sizeof(struct unwind_file_ids));
	return 0;
}

static struct kunit_case file_id_cases[] = {
	KUNIT_CASE(reading_keeps_the_id),
	KUNIT_CASE(write_within_one_tick),
	KUNIT_CASE(change_on_another_machine),
	KUNIT_CASE(shared_writable_mapping),
	KUNIT_CASE(write_under_way),
	KUNIT_CASE(new_inode_at_the_same_address),
	KUNIT_CASE(full_table_takes_new_files),
	{}
};

static struct kunit_suite file_id_suite = {
	.name		= "unwind_user_file_id",
	.init		= file_id_init,
	.test_cases	= file_id_cases,
};

kunit_test_suite(file_id_suite);
