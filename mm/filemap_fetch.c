// SPDX-License-Identifier: GPL-2.0
/*
 * Bring the pages of a file into the page cache, for filemap_peek() to find.
 *
 * All waits for a folio are killable, so that a FUSE server cannot set off the detector of hung
 * tasks.
 */
#include <linux/fadvise.h>
#include <linux/pagemap.h>
#include <linux/peek.h>
#include <linux/shmem_fs.h>
#include <linux/slab.h>
#include <linux/uio.h>

/* Failing is better than the OOM killer, or than a long round of reclaim. */
#define FETCH_GFP	(__GFP_NORETRY | __GFP_NOWARN)

/* This never fills a hole, not even one that is punched meanwhile. */
static int fetch_from_memory(struct address_space *mapping, pgoff_t index)
{
	struct folio *folio = filemap_get_entry(mapping, index);
	gfp_t gfp = mapping_gfp_mask(mapping) | FETCH_GFP;
	int err;

	if (!folio)
		return 0;
	if (xa_is_value(folio))
		return shmem_mapping(mapping) ? shmem_swapin_index(mapping, index, gfp) : 0;

	/* A write is filling it. */
	err = folio_wait_locked_killable(folio);
	folio_put(folio);
	return err;
}

/*
 * Return: the folio at @index, which is a new and empty one if readahead has failed or has left
 * the page out. With the folio there, the file system has none to allocate in its own way.
 */
static struct folio *get_or_add_folio(struct address_space *mapping, pgoff_t index)
{
	lockdep_assert_held(&mapping->invalidate_lock);

	return __filemap_get_folio(mapping, index, FGP_CREAT | FGP_FOR_MMAP,
				   mapping_gfp_mask(mapping) | FETCH_GFP);
}

/* Not read_mapping_folio(), which sleeps uninterruptibly if the folio is locked. */
static int fill_folio(struct file *file, struct folio *folio)
{
	int err = folio_lock_killable(folio);

	if (err)
		return err;
	if (!folio->mapping || folio_test_uptodate(folio)) {
		folio_unlock(folio);
		return 0;
	}

	err = file->f_mapping->a_ops->read_folio(file, folio) ?: folio_wait_locked_killable(folio);
	if (err)
		return err == AOP_TRUNCATED_PAGE ? 0 : err;
	return folio_test_uptodate(folio) ? 0 : -EIO;
}

/* Do what filemap_fault() would. */
static int fetch_directly(struct file *file, pgoff_t index, pgoff_t first, pgoff_t last)
{
	struct address_space *mapping = file->f_mapping;
	/* The state in the file is that of its owner's reads. */
	struct file_ra_state state = {};
	DEFINE_READAHEAD(ractl, file, &state, mapping, first);
	struct folio *folio;
	int err;

	file_ra_state_init(&state, mapping);

	err = down_read_killable(&mapping->invalidate_lock);
	if (err)
		return err;

	page_cache_ra_unbounded(&ractl, last - first + 1, 0);
	folio = get_or_add_folio(mapping, index);
	err = PTR_ERR_OR_ZERO(folio);
	if (!err) {
		err = fill_folio(file, folio);
		folio_put(folio);
	}

	filemap_invalidate_unlock_shared(mapping);
	return err;
}

/*
 * Read all of the folio, since a part may be up to date already. Not __kernel_read(), which
 * raises an fsnotify event, and bypasses the page cache if the file's owner has set O_DIRECT.
 */
static int read_and_discard(struct file *file, struct folio *folio)
{
	void *buffer __free(kvfree) = kvmalloc(folio_size(folio), GFP_KERNEL | FETCH_GFP);
	struct kvec vec = { buffer, folio_size(folio) };
	struct iov_iter iter;
	struct kiocb kiocb;

	if (!buffer)
		return -ENOMEM;

	init_sync_kiocb(&kiocb, file);
	kiocb.ki_flags &= ~IOCB_DIRECT;
	kiocb.ki_pos = folio_pos(folio);
	iov_iter_kvec(&iter, ITER_DEST, &vec, 1, vec.iov_len);
	return min(file->f_op->read_iter(&kiocb, &iter), 0);
}

/*
 * A file system that has ->fadvise() may need a lock of its own around ->readahead() and
 * ->read_folio(). Without its cluster lock, GFS2 would keep the pages after another node has
 * changed them. So use only the file operations, which take that lock.
 */
static int fetch_through_file(struct file *file, pgoff_t index, pgoff_t first, pgoff_t last)
{
	struct address_space *mapping = file->f_mapping;
	struct folio *folio;
	int err;

	/* One call reads no more than a readahead window. */
	for (; first <= last; first += VM_READAHEAD_PAGES) {
		err = vfs_fadvise(file, (loff_t)first << PAGE_SHIFT,
				  umin(last - first + 1, VM_READAHEAD_PAGES) << PAGE_SHIFT,
				  POSIX_FADV_WILLNEED);
		if (err)
			return err;
	}

	err = down_read_killable(&mapping->invalidate_lock);
	if (err)
		return err;
	folio = get_or_add_folio(mapping, index);
	filemap_invalidate_unlock_shared(mapping);
	if (IS_ERR(folio))
		return PTR_ERR(folio);

	err = folio_wait_locked_killable(folio);
	if (!err && !folio_test_uptodate(folio))
		err = read_and_discard(file, folio);

	folio_put(folio);
	return err;
}

/**
 * filemap_fetch - bring back a page that filemap_peek() has found absent
 * @file: the file
 * @index: the page
 * @first: the first of the pages around it that are worth reading too
 * @last: the last of them
 *
 * The pages of a file on a disk are charged to the caller's memory cgroup.
 *
 * Context: May sleep for as long as the file system takes.
 * Return: 0, or an error. The page may be gone again by then.
 */
int filemap_fetch(struct file *file, pgoff_t index, pgoff_t first, pgoff_t last)
{
	struct address_space *mapping = file->f_mapping;
	pgoff_t end = DIV_ROUND_UP_POW2((u64)i_size_read(mapping->host), PAGE_SIZE);

	if (first > index || last < index)
		return -EINVAL;
	if (index >= end)
		return 0;
	if (filemap_is_memory_only(mapping))
		return fetch_from_memory(mapping, index);

	last = min(last, end - 1);
	if (file->f_op->fadvise && file->f_op->read_iter)
		return fetch_through_file(file, index, first, last);
	return fetch_directly(file, index, first, last);
}
