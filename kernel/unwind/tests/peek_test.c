// SPDX-License-Identifier: GPL-2.0
/*
 * Looking at the pages of a file or of a process, without waiting for any or creating any.
 */
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/peek.h>
#include <linux/shmem_fs.h>
#include <linux/swap.h>

#include "fixture.h"

#define NR_PAGES	4
#define FILE_SIZE	(NR_PAGES * PAGE_SIZE)
#define MARK		0x1122334455667788UL

/* Return: a file on tmpfs that starts with MARK, and has a hole after its first page. */
static struct file *marked_file(struct kunit *test)
{
	struct file *file = unwind_test_tmpfs_file(test, FILE_SIZE);
	unsigned long mark = MARK;

	unwind_test_write(test, file, 0, &mark, sizeof(mark));
	/* Until then, the batch of new folios has a reference of its own. */
	lru_add_drain_all();
	return file;
}

static int peek_error(struct kunit *test, struct file *file, pgoff_t index)
{
	return PTR_ERR_OR_ZERO(filemap_peek(test->priv, file->f_mapping, index));
}

static void holds_a_cached_page(struct kunit *test)
{
	struct folio *folio = filemap_peek(test->priv, marked_file(test)->f_mapping, 0);
	int held;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, folio);
	KUNIT_EXPECT_EQ(test, *(unsigned long *)folio_address(folio), MARK);

	held = folio_ref_count(folio);
	filemap_peek_end(test->priv);
	KUNIT_EXPECT_EQ(test, folio_ref_count(folio), held - 1);
}

static void hole_stays_a_hole(struct kunit *test)
{
	struct file *file = unwind_test_tmpfs_file(test, FILE_SIZE);

	KUNIT_EXPECT_EQ(test, peek_error(test, file, 1), -ENODATA);
	KUNIT_EXPECT_EQ(test, filemap_fetch(file, 1, 0, NR_PAGES), 0);
	KUNIT_EXPECT_EQ(test, file->f_mapping->nrpages, 0);

	/* This page is there, but has whatever its last owner left in it. */
	KUNIT_ASSERT_EQ(test, vfs_fallocate(file, 0, PAGE_SIZE, PAGE_SIZE), 0);
	KUNIT_EXPECT_EQ(test, peek_error(test, file, 1), -ENODATA);
}

static void absent_page_can_be_fetched(struct kunit *test)
{
	struct unwind_test_disk *disk = unwind_test_disk(test);
	const void *data = unwind_test_alloc(test, FILE_SIZE);
	struct file *file = unwind_test_disk_file(test, disk, data, FILE_SIZE);

	complete_all(&disk->spinning);
	KUNIT_EXPECT_EQ(test, peek_error(test, file, 2), -ENOENT);
	KUNIT_EXPECT_EQ(test, peek_error(test, file, NR_PAGES), -ENODATA);

	disk->err = -EIO;
	KUNIT_EXPECT_EQ(test, filemap_fetch(file, 2, 2, 2), -EIO);
	KUNIT_EXPECT_EQ(test, peek_error(test, file, 2), -ENOENT);

	disk->err = 0;
	KUNIT_EXPECT_EQ(test, filemap_fetch(file, 2, 1, 100), 0);
	KUNIT_EXPECT_EQ(test, peek_error(test, file, 2), 0);
	KUNIT_EXPECT_EQ(test, file->f_mapping->nrpages, NR_PAGES - 1);
	filemap_peek_end(test->priv);
}

static void fetch_takes_the_cluster_lock(struct kunit *test)
{
	struct unwind_test_disk *disk = unwind_test_disk(test);
	struct file *file;

	disk->is_clustered = true;
	complete_all(&disk->spinning);
	file = unwind_test_disk_file(test, disk, unwind_test_alloc(test, FILE_SIZE), FILE_SIZE);

	/* This leaves a folio that readahead will pass over. */
	disk->err = -EIO;
	KUNIT_EXPECT_EQ(test, filemap_fetch(file, 2, 2, 2), -EIO);

	disk->err = 0;
	KUNIT_EXPECT_EQ(test, filemap_fetch(file, 2, 1, 100), 0);
	for (int index = 0; index < NR_PAGES; index++)
		KUNIT_EXPECT_EQ(test, peek_error(test, file, index), index ? 0 : -ENOENT);
	filemap_peek_end(test->priv);

	KUNIT_EXPECT_EQ(test, atomic_read(&disk->unlocked_reads), 0);
}

static int fetch_first_page(void *file)
{
	return filemap_fetch(file, 0, 0, 0);
}

static void hole_is_punched_during_a_fetch(struct kunit *test)
{
	struct file *file = marked_file(test);
	struct folio *folio = filemap_lock_folio(file->f_mapping, 0);
	unsigned long deadline = jiffies + TEST_TIMEOUT;
	struct task_struct *fetcher;
	unsigned int state;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, folio);
	fetcher = kthread_create(fetch_first_page, file, "unwind_fetcher");
	if (!IS_ERR(fetcher)) {
		wake_up_process(get_task_struct(fetcher));
		while (!folio_test_waiters(folio) && time_before(jiffies, deadline))
			schedule_timeout_uninterruptible(1);
		while (!(state = READ_ONCE(fetcher->__state)))
			schedule_timeout_uninterruptible(1);
		KUNIT_EXPECT_EQ(test, state, TASK_KILLABLE);
	}

	folio_clear_dirty(folio);
	filemap_remove_folio(folio);
	folio_unlock(folio);
	folio_put(folio);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, fetcher);
	KUNIT_EXPECT_EQ(test, kthread_stop_put(fetcher), 0);
	KUNIT_EXPECT_EQ(test, file->f_mapping->nrpages, 0);
}

/* As from an event inside reclaim or migration. */
static void frozen_folio_is_not_waited_for(struct kunit *test)
{
	struct file *file = marked_file(test);
	struct folio *folio = filemap_lock_folio(file->f_mapping, 0);
	int count, err = 0;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, folio);

	preempt_disable();
	count = folio_ref_count(folio);
	if (folio_ref_freeze(folio, count)) {
		err = peek_error(test, file, 0);
		folio_ref_unfreeze(folio, count);
	}
	preempt_enable();

	folio_unlock(folio);
	folio_put(folio);
	KUNIT_EXPECT_EQ(test, err, -EBUSY);
	KUNIT_EXPECT_EQ(test, peek_error(test, file, 0), 0);
}

static void last_reference_is_dropped_later(struct kunit *test)
{
	struct file *file = marked_file(test), *other = marked_file(test);
	struct filemap_peek *peek = test->priv;
	struct folio *folio = filemap_peek(peek, file->f_mapping, 0);
	int count, err;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, folio);
	shmem_truncate_range(file_inode(file), 0, -1);
	KUNIT_ASSERT_EQ(test, folio_ref_count(folio), 1);

	local_irq_disable();
	filemap_peek_end(peek);
	count = folio_ref_count(folio);
	/* The next one could be a last reference too, and there is no room for it yet. */
	err = peek_error(test, other, 0);
	local_irq_enable();

	KUNIT_EXPECT_EQ(test, count, 1);
	KUNIT_EXPECT_EQ(test, err, -EBUSY);

	irq_work_sync(&peek->free_work);
	KUNIT_EXPECT_EQ(test, peek_error(test, other, 0), 0);
}

static void last_reference_is_kept_until_the_end(struct kunit *test)
{
	struct file *file = marked_file(test), *other = marked_file(test);
	struct filemap_peek *peek = test->priv;

	KUNIT_ASSERT_EQ(test, peek_error(test, file, 0), 0);
	shmem_truncate_range(file_inode(file), 0, -1);

	KUNIT_EXPECT_EQ(test, peek_error(test, other, 0), -EBUSY);
	irq_work_sync(&peek->free_work);
	KUNIT_EXPECT_EQ(test, peek_error(test, other, 0), -EBUSY);

	filemap_peek_end(peek);
	irq_work_sync(&peek->free_work);
	KUNIT_EXPECT_EQ(test, peek_error(test, other, 0), 0);
}

/* Return: the word at the start of the task's page at @addr, or an error. */
static long peek_word(unsigned long addr)
{
	swp_entry_t swap;
	struct page *page = peek_user_page(current->mm, addr, &swap);
	long word;

	if (IS_ERR(page))
		return PTR_ERR(page);

	word = *(long *)page_address(page);
	put_page(page);
	return word;
}

static void user_page_is_never_created(struct kunit *test)
{
	unsigned long addr = map_user(test, 2 * PAGE_SIZE, PROT_READ | PROT_WRITE);

	KUNIT_EXPECT_EQ(test, peek_word(addr), -EFAULT);
	poke_user(test, addr, MARK);
	KUNIT_EXPECT_EQ(test, peek_word(addr), MARK);
	KUNIT_EXPECT_EQ(test, peek_word(addr + PAGE_SIZE), -EFAULT);
	KUNIT_EXPECT_EQ(test, get_mm_counter_sum(current->mm, MM_ANONPAGES), 1);

	KUNIT_EXPECT_EQ(test, peek_word(0), -EFAULT);
	KUNIT_EXPECT_EQ(test, peek_word((unsigned long)current), -EFAULT);
}

static void unmapped_user_page_comes_from_its_file(struct kunit *test)
{
	struct file *file = marked_file(test);
	unsigned long addr = unwind_test_map(test, file, 0, FILE_SIZE, PROT_READ | PROT_WRITE, 0);
	unsigned long cached = file->f_mapping->nrpages;

	KUNIT_EXPECT_EQ(test, peek_word(addr), MARK);
	KUNIT_EXPECT_EQ(test, peek_word(addr + FILE_SIZE - 1), -EFAULT);
	KUNIT_EXPECT_EQ(test, file->f_mapping->nrpages, cached);
	KUNIT_EXPECT_EQ(test, get_mm_counter_sum(current->mm, MM_SHMEMPAGES), 0);

	poke_user(test, addr, MARK + 1);
	KUNIT_EXPECT_EQ(test, peek_word(addr), MARK + 1);

	KUNIT_EXPECT_EQ(test, peek_word(unwind_test_map(test, file, 0, PAGE_SIZE, PROT_NONE, 0)),
			-EFAULT);
}

static void mmap_lock_is_not_waited_for(struct kunit *test)
{
	unsigned long addr = map_user(test, PAGE_SIZE, PROT_READ | PROT_WRITE);

	poke_user(test, addr, MARK);

	mmap_write_lock(current->mm);
	vma_start_write(vma_lookup(current->mm, addr));
	KUNIT_EXPECT_EQ(test, peek_word(addr), -EBUSY);
	KUNIT_EXPECT_EQ(test, peek_word(0), -EFAULT);
	mmap_write_unlock(current->mm);
}

static bool peek_anon_word(unsigned long addr, unsigned long *word)
{
	bool done;

	guard(preempt)();
	done = peek_anon_user_page(current->mm, word, addr, sizeof(*word));
	peek_anon_user_flush();
	return done;
}

static void anonymous_page_without_any_lock(struct kunit *test)
{
	unsigned long addr = unwind_test_map(test, marked_file(test), 0, FILE_SIZE,
					     PROT_READ | PROT_WRITE, 0);
	unsigned long word = 0;

	KUNIT_EXPECT_FALSE(test, peek_anon_word(addr, &word));

	poke_user(test, addr + sizeof(word), MARK + 1);
	KUNIT_EXPECT_TRUE(test, peek_anon_word(addr + sizeof(word), &word));
	KUNIT_EXPECT_EQ(test, word, MARK + 1);
}

static int peek_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct filemap_peek), GFP_KERNEL);
	if (!test->priv)
		return -ENOMEM;

	filemap_peek_init(test->priv);
	return 0;
}

static void peek_exit(struct kunit *test)
{
	if (!test->priv)
		return;

	filemap_peek_end(test->priv);
	filemap_peek_destroy(test->priv);
}

static struct kunit_case peek_cases[] = {
	KUNIT_CASE(holds_a_cached_page),
	KUNIT_CASE(hole_stays_a_hole),
	KUNIT_CASE(absent_page_can_be_fetched),
	KUNIT_CASE(fetch_takes_the_cluster_lock),
	KUNIT_CASE(hole_is_punched_during_a_fetch),
	KUNIT_CASE(frozen_folio_is_not_waited_for),
	KUNIT_CASE(last_reference_is_dropped_later),
	KUNIT_CASE(last_reference_is_kept_until_the_end),
	KUNIT_CASE(user_page_is_never_created),
	KUNIT_CASE(unmapped_user_page_comes_from_its_file),
	KUNIT_CASE(mmap_lock_is_not_waited_for),
	KUNIT_CASE(anonymous_page_without_any_lock),
	{}
};

static struct kunit_suite peek_suite = {
	.name		= "unwind_mm_peek",
	.init		= peek_init,
	.exit		= peek_exit,
	.test_cases	= peek_cases,
};

kunit_test_suite(peek_suite);
