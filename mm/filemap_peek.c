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

/* Return: whether this is a file whose page cache has its contents, for the kernel to read. */
bool filemap_can_peek(struct address_space *mapping)
{
	return S_ISREG(mapping->host->i_mode) && !dax_mapping(mapping) &&
	       !mapping_inaccessible(mapping) && !secretmem_mapping(mapping);
}

/* Return: whether a page that is neither cached nor in swap is a hole, as on tmpfs. */
bool filemap_is_memory_only(struct address_space *mapping)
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

/* A page that fallocate() has added to tmpfs is not cleared until it is used. */
static bool is_unwritten(struct address_space *mapping, struct folio *folio)
{
	if (!filemap_is_memory_only(mapping) || folio_test_locked(folio))
		return false;

	/* A write may have just finished. Pairs with the release in folio_unlock(). */
	smp_rmb();
	return !folio_test_uptodate(folio);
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
	if (!folio && filemap_is_memory_only(mapping))
		return ERR_PTR(-ENODATA);
	if (!folio || xa_is_value(folio))
		return ERR_PTR(-ENOENT);
	if (xa_is_internal(folio) || !filemap_peek_hold(peek, folio))
		return ERR_PTR(-EBUSY);
	if (unlikely(folio != xas_reload(&xas) || index - folio->index >= folio_nr_pages(folio)))
		return ERR_PTR(-EBUSY);

	if (!folio_test_uptodate(folio))
		return ERR_PTR(is_unwritten(mapping, folio) ? -ENODATA : -ENOENT);
	return folio_contain_hwpoisoned_page(folio) ? ERR_PTR(-EHWPOISON) : folio;
}
