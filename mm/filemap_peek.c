// SPDX-License-Identifier: GPL-2.0
/*
 * Read the page cache from any context, even an NMI that has interrupted reclaim.
 *
 * filemap_get_entry() will not do there, since it spins while a folio is frozen, and nor will
 * folio_put(), which may free. Doing without a reference is no answer: a folio can be freed,
 * used for someone else's data and put back at the same index while it is being read.
 */
#include <linux/dax.h>
#include <linux/pagemap.h>
#include <linux/peek.h>
#include <linux/secretmem.h>
#include <linux/shmem_fs.h>

/* Failing is better than the OOM killer, or than a long round of reclaim. */
#define FETCH_GFP	(__GFP_NORETRY | __GFP_NOWARN)

/* Return: whether this is a file whose page cache has its contents, for the kernel to read. */
bool filemap_can_peek(struct address_space *mapping)
{
	return S_ISREG(mapping->host->i_mode) && !dax_mapping(mapping) &&
	       !mapping_inaccessible(mapping) && !secretmem_mapping(mapping);
}

/* Return: whether a page that is neither cached nor in swap is a hole, as on tmpfs. */
static bool is_memory_only(struct address_space *mapping)
{
	return !mapping->a_ops->read_folio || mapping_unevictable(mapping);
}

static void free_last_reference(struct irq_work *work)
{
	struct filemap_peek *peek = container_of(work, struct filemap_peek, free_work);
	struct folio *folio = xchg(&peek->to_free, NULL);

	/* The work can have been queued again while it ran. */
	if (folio)
		folio_put(folio);
}

void filemap_peek_init(struct filemap_peek *peek)
{
	peek->folio = NULL;
	peek->to_free = NULL;
	init_irq_work(&peek->free_work, free_last_reference);
}

/* Call this after filemap_peek_end(), before freeing @peek. Context: May sleep. */
void filemap_peek_destroy(struct filemap_peek *peek)
{
	irq_work_sync(&peek->free_work);
}

/* As folio_try_get(), for a @peek that holds nothing. Context: Any. */
bool filemap_peek_hold(struct filemap_peek *peek, struct folio *folio)
{
	/* There is room for only one last reference. */
	if (unlikely(READ_ONCE(peek->to_free)) || !folio_try_get(folio))
		return false;

	peek->folio = folio;
	return true;
}

/*
 * Let go of the folio that @peek holds, if any. If nobody else has it any more, @peek can hold
 * no other until filemap_peek_flush(). Context: Any.
 */
void filemap_peek_drop(struct filemap_peek *peek)
{
	struct folio *folio = peek->folio;

	peek->folio = NULL;
	if (folio && unlikely(!atomic_add_unless(&folio->_refcount, -1, 1)))
		WRITE_ONCE(peek->to_free, folio);
}

/*
 * Have a last reference freed. This is a step of its own because raising an interrupt can take
 * 500 bytes of stack, and pages are read from the bottom of deep calls. Context: Any.
 */
void filemap_peek_flush(struct filemap_peek *peek)
{
	if (unlikely(READ_ONCE(peek->to_free)))
		irq_work_queue(&peek->free_work);
}

/* Every run of peeks ends with this, and so does one that is about to wait. Context: Any. */
void filemap_peek_end(struct filemap_peek *peek)
{
	filemap_peek_drop(peek);
	filemap_peek_flush(peek);
}

/**
 * filemap_peek - find a page of a file, if it is in memory
 * @peek: holds the folio until the next call, or until filemap_peek_end()
 * @mapping: a file that filemap_can_peek() has agreed to. Its inode must not be freed during
 *	     the call, for which an RCU read-side section is enough.
 * @index: the page
 *
 * Context: Any, including NMI. This never spins, and calls nothing that can wake a task.
 * Return: the folio, which is up to date, or an error pointer: -ENOENT if filemap_fetch() has
 * to bring it, -EBUSY if it is being moved or freed, -ENODATA for a hole or a page past the
 * end of the file, or -EHWPOISON.
 */
struct folio *filemap_peek(struct filemap_peek *peek, struct address_space *mapping, pgoff_t index)
{
	XA_STATE(xas, &mapping->i_pages, index);
	struct folio *folio;

	filemap_peek_drop(peek);

	if (index >= DIV_ROUND_UP_POW2((u64)i_size_read(mapping->host), PAGE_SIZE))
		return ERR_PTR(-ENODATA);

	guard(rcu)();

	folio = xas_load(&xas);
	if (!folio && is_memory_only(mapping))
		return ERR_PTR(-ENODATA);
	if (!folio || xa_is_value(folio))
		return ERR_PTR(-ENOENT);
	if (xa_is_internal(folio) || !filemap_peek_hold(peek, folio))
		return ERR_PTR(-EBUSY);
	if (unlikely(folio != xas_reload(&xas) || index - folio->index >= folio_nr_pages(folio)))
		return ERR_PTR(-EBUSY);

	/* A page that fallocate() has added to tmpfs is not cleared until it is used. */
	if (!folio_test_uptodate(folio))
		return ERR_PTR(is_memory_only(mapping) && !folio_test_locked(folio) ? -ENODATA :
										      -ENOENT);
	return folio_contain_hwpoisoned_page(folio) ? ERR_PTR(-EHWPOISON) : folio;
}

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
	if (is_memory_only(mapping))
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
