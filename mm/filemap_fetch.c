// SPDX-License-Identifier: GPL-2.0
/*
 * Bring the pages of a file into the page cache, for filemap_peek() to find.
 */
#include <linux/pagemap.h>
#include <linux/peek.h>
#include <linux/shmem_fs.h>

/* Failing is better than the OOM killer, or than a long round of reclaim. */
#define FETCH_GFP	(__GFP_NORETRY | __GFP_NOWARN)

static int fetch_from_swap(struct address_space *mapping, pgoff_t index)
{
	struct folio *folio;

	/* For a hole, the call below would create a page. */
	if (!shmem_mapping(mapping) || !xa_load(&mapping->i_pages, index))
		return 0;

	folio = shmem_read_folio_gfp(mapping, index, mapping_gfp_mask(mapping) | FETCH_GFP);
	if (IS_ERR(folio))
		return PTR_ERR(folio);

	folio_put(folio);
	return 0;
}

/* Readahead may have failed, or may have left the page to ->read_folio(). */
static int finish_reading(struct file *file, pgoff_t index)
{
	struct address_space *mapping = file->f_mapping;
	struct folio *folio, *read;
	int err;

	/* With the folio there, read_mapping_folio() has none to allocate in its own way. */
	folio = __filemap_get_folio(mapping, index, FGP_CREAT | FGP_FOR_MMAP,
				    mapping_gfp_mask(mapping) | FETCH_GFP);
	if (IS_ERR(folio))
		return PTR_ERR(folio);

	/* Killable, so that a FUSE server cannot set off the detector of hung tasks. */
	err = folio_wait_locked_killable(folio);
	if (!err && !folio_test_uptodate(folio)) {
		read = read_mapping_folio(mapping, index, file);
		err = PTR_ERR_OR_ZERO(read);
		if (!err)
			folio_put(read);
	}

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
 * Return: 0, or an error.
 */
int filemap_fetch(struct file *file, pgoff_t index, pgoff_t first, pgoff_t last)
{
	struct address_space *mapping = file->f_mapping;
	/* The state in the file is that of its owner's reads. */
	struct file_ra_state state = {};
	DEFINE_READAHEAD(ractl, file, &state, mapping, first);
	pgoff_t end = DIV_ROUND_UP_POW2((u64)i_size_read(mapping->host), PAGE_SIZE);
	int err;

	if (first > index || last < index)
		return -EINVAL;
	if (index >= end)
		return 0;
	if (filemap_is_memory_only(mapping))
		return fetch_from_swap(mapping, index);

	file_ra_state_init(&state, mapping);

	err = down_read_killable(&mapping->invalidate_lock);
	if (err)
		return err;

	page_cache_ra_unbounded(&ractl, min(last + 1, end) - first, 0);
	err = finish_reading(file, index);

	filemap_invalidate_unlock_shared(mapping);
	return err;
}
