// SPDX-License-Identifier: GPL-2.0
/*
 * An ID lasts as long as a file's contents do, and no longer.
 */
#include <linux/fs.h>
#include <linux/pagemap.h>
#include <linux/peek.h>
#include <linux/swap.h>
#include <linux/uio.h>
#include <linux/unwind_user_tracer.h>
#include <uapi/linux/falloc.h>

#include "../user/object/file_id.h"
#include "fixture.h"

#define NR_PAGES	3

/* Only a file with something in the page cache gets an ID. */
static struct file *memory_file(struct kunit *test)
{
	struct file *file = unwind_test_tmpfs_file(test, PAGE_SIZE);

	unwind_test_write(test, file, 0, "contents", 8);
	return file;
}

static void read_all(struct kunit *test, struct file *file)
{
	KUNIT_ASSERT_EQ(test, filemap_fetch(file, 0, 0, NR_PAGES - 1), 0);
	KUNIT_ASSERT_EQ(test, file->f_mapping->nrpages, NR_PAGES);
}

static struct file *cached_disk_file(struct kunit *test)
{
	struct unwind_test_disk *disk = unwind_test_disk(test);
	size_t size = NR_PAGES * PAGE_SIZE;
	struct file *file = unwind_test_disk_file(test, disk, unwind_test_alloc(test, size), size);

	complete_all(&disk->spinning);
	read_all(test, file);
	return file;
}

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
	struct file *file = memory_file(test);
	u64 id = id_of(test, file_inode(file));

	poke_user(test, unwind_test_map(test, file, 0, PAGE_SIZE, PROT_READ | PROT_WRITE, 0), 1);
	KUNIT_EXPECT_EQ(test, lookup(test, file_inode(file)), id);
	KUNIT_EXPECT_EQ(test, unwind_file_id_create(test->priv, file->f_mapping), id);

	expect_new_id(test, file_inode(memory_file(test)), id);
}

static void attributes_keep_the_id(struct kunit *test)
{
	struct file *file = memory_file(test);
	struct inode *inode = file_inode(file);
	struct iattr attr = {
		.ia_valid = ATTR_MODE | ATTR_MTIME | ATTR_MTIME_SET | ATTR_CTIME,
		.ia_mode = S_IFREG | 0500,
	};
	/* Without a real-time clock, the time of day starts at 0. */
	const time64_t long_ago = -1000;
	u64 id;

	inode_set_ctime(inode, long_ago, 0);

	/* As link() and chmod() do. */
	inode_lock(inode);
	id = id_of(test, inode);
	KUNIT_EXPECT_EQ(test, notify_change(&nop_mnt_idmap, file_dentry(file), &attr, NULL), 0);
	inode_unlock(inode);

	KUNIT_EXPECT_NE(test, inode_get_ctime_sec(inode), long_ago);
	KUNIT_EXPECT_GE(test, id, UNWIND_ID_FIRST_FILE);
	KUNIT_EXPECT_EQ(test, lookup(test, inode), id);
}

/* NFS and btrfs do not call file_update_time(). */
static void write_that_sets_no_time(struct kunit *test)
{
	struct file *file = memory_file(test);
	struct inode *inode = file_inode(file);
	struct kvec vec = { "x", 1 };
	u64 id = id_of(test, inode);
	struct iov_iter iter;
	struct kiocb kiocb;

	init_sync_kiocb(&kiocb, file);
	iov_iter_kvec(&iter, ITER_SOURCE, &vec, 1, vec.iov_len);
	inode_lock(inode);
	KUNIT_EXPECT_EQ(test, generic_perform_write(&kiocb, &iter), 1);
	inode_unlock(inode);

	expect_new_id(test, inode, id);
}

/* The ID is given after a write has copied its bytes, and before it has moved the end. */
static void file_grows(struct kunit *test)
{
	struct inode *inode = file_inode(memory_file(test));
	u64 id = id_of(test, inode);

	i_size_write(inode, PAGE_SIZE + 1);
	expect_new_id(test, inode, id);
}

static void part_of_a_folio_is_zeroed(struct kunit *test)
{
	const int punch = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
	struct file *file = memory_file(test);
	struct inode *inode = file_inode(file);
	struct timespec64 ctime = inode_get_ctime(inode);
	u64 id = id_of(test, inode);

	KUNIT_ASSERT_EQ(test, vfs_fallocate(file, punch, 4, 1), 0);
	inode_set_ctime_to_ts(inode, ctime);
	expect_new_id(test, inode, id);

	id = id_of(test, inode);
	KUNIT_ASSERT_EQ(test, vfs_truncate(&file->f_path, 1), 0);
	KUNIT_ASSERT_EQ(test, vfs_truncate(&file->f_path, PAGE_SIZE), 0);
	inode_set_ctime_to_ts(inode, ctime);
	expect_new_id(test, inode, id);
}

/* An asynchronous one ends long after the inode's times were set, and its lock dropped. */
static void direct_write_ends(struct kunit *test)
{
	struct file *file = cached_disk_file(test);
	u64 id = id_of(test, file_inode(file));
	struct kiocb kiocb;

	init_sync_kiocb(&kiocb, file);
	kiocb_invalidate_post_direct_write(&kiocb, PAGE_SIZE);
	expect_new_id(test, file_inode(file), id);

	/* Rules can have come from a page that has gone since. */
	id = id_of(test, file_inode(file));
	kiocb_invalidate_post_direct_write(&kiocb, PAGE_SIZE);
	expect_new_id(test, file_inode(file), id);
}

/* As after a clone, or when a cluster file system gives up its lock. */
static void pages_are_thrown_away(struct kunit *test)
{
	struct inode *inode = file_inode(cached_disk_file(test));
	u64 id = id_of(test, inode);

	truncate_inode_pages_range(inode->i_mapping, PAGE_SIZE, 2 * PAGE_SIZE - 1);
	expect_new_id(test, inode, id);

	id = id_of(test, inode);
	truncate_inode_pages_range(inode->i_mapping, 4, 7);
	expect_new_id(test, inode, id);
}

static void evict(struct kunit *test, struct file *file, pgoff_t first)
{
	struct address_space *mapping = file->f_mapping;

	lru_add_drain_all();
	invalidate_mapping_pages(mapping, first, NR_PAGES - 1);
	KUNIT_ASSERT_EQ(test, mapping->nrpages, first);
}

/* When its server's file changes, NFS does nothing about a cache that is empty. */
static void only_the_last_eviction_counts(struct kunit *test)
{
	struct file *file = cached_disk_file(test);
	struct inode *inode = file_inode(file);
	u64 id = id_of(test, inode);

	evict(test, file, 1);
	KUNIT_EXPECT_EQ(test, lookup(test, inode), id);

	evict(test, file, 0);
	KUNIT_EXPECT_EQ(test, id_of(test, inode), UNWIND_ID_UNSHARED);
	read_all(test, file);
	expect_new_id(test, inode, id);
}

static void shared_writable_mapping(struct kunit *test)
{
	struct file *file = memory_file(test);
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
		inode->i_data.nrpages = 1;
		expect_new_id(test, inode, id);
		id = id_of(test, inode);
		inode->i_data.nrpages = 0;
		__destroy_inode(inode);
	}
}

static void full_table_takes_new_files(struct kunit *test)
{
	struct inode *inode = file_inode(memory_file(test));
	struct unwind_file_ids *ids = test->priv;
	u64 id = id_of(test, inode);

	/* An even byte, since an odd count would be a writer's. */
	memset(ids->sets, 0xfe, sizeof(ids->sets));
	expect_new_id(test, inode, id);
}

static int file_id_init(struct kunit *test)
{
	unwind_user_prepare();
	test->priv = unwind_test_alloc(test, sizeof(struct unwind_file_ids));
	return 0;
}

static struct kunit_case file_id_cases[] = {
	KUNIT_CASE(reading_keeps_the_id),
	KUNIT_CASE(attributes_keep_the_id),
	KUNIT_CASE(write_that_sets_no_time),
	KUNIT_CASE(file_grows),
	KUNIT_CASE(part_of_a_folio_is_zeroed),
	KUNIT_CASE(direct_write_ends),
	KUNIT_CASE(pages_are_thrown_away),
	KUNIT_CASE(only_the_last_eviction_counts),
	KUNIT_CASE(shared_writable_mapping),
	KUNIT_CASE(new_inode_at_the_same_address),
	KUNIT_CASE(full_table_takes_new_files),
	{}
};

static struct kunit_suite file_id_suite = {
	.name		= "unwind_object_file_id",
	.init		= file_id_init,
	.test_cases	= file_id_cases,
};

kunit_test_suite(file_id_suite);
