/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tell whether the bytes in a file's page cache may have changed, without holding the file.
 *
 * A watch is one flag, so there is room for one watcher: the user stack tracer. The flag is clear
 * in a new inode, and filemap_end_watch() clears it wherever cached bytes are changed in place or
 * are dropped so that others can be read. Few file systems need a hook of their own for that, since
 * they all go through these:
 *
 * - copy_folio_from_iter_atomic(), for every kind of buffered write;
 * - vfs_fallocate() and notify_change(), which can zero a part of a folio;
 * - __vma_link_file(), for a mapping through which stores can come at any time;
 * - truncate_inode_pages_range() and invalidate_inode_pages2_range(), after a direct write, a
 *   clone, or a change that another machine has made;
 * - the removal of the last folio, because file systems do not invalidate an empty cache.
 *
 * The inode's times and other attributes play no part.
 */
#ifndef _LINUX_FILEMAP_WATCH_H
#define _LINUX_FILEMAP_WATCH_H

#include <linux/fs.h>
#include <linux/jump_label.h>
#include <linux/pagemap.h>

DECLARE_STATIC_KEY_FALSE(filemap_watch_key);

void filemap_enable_watches(void);
void __filemap_end_watch(struct address_space *mapping);

static __always_inline bool filemap_watches_enabled(void)
{
	return IS_ENABLED(CONFIG_UNWIND_USER) && static_branch_unlikely(&filemap_watch_key);
}

/*
 * Call this after the change and not before it, so that a watch which starts in the middle ends
 * too. Context: Any.
 */
static inline void filemap_end_watch(struct address_space *mapping)
{
	if (filemap_watches_enabled())
		__filemap_end_watch(mapping);
}

/*
 * Return: whether this is the same file, with the same bytes, as when the watch began. It may have
 * grown: a write moves the end of the file only after it has copied the bytes.
 */
static inline bool filemap_is_watched(struct address_space *mapping)
{
	return test_bit_acquire(AS_UNCHANGED, &mapping->flags);
}

/**
 * filemap_start_watch - start to watch a file, before reading it
 * @mapping: the file. Forget all that was read from it in an earlier watch first.
 *
 * Context: Any, including NMI, after filemap_enable_watches().
 * Return: false if the file can change with no further call of filemap_end_watch().
 */
static inline bool filemap_start_watch(struct address_space *mapping)
{
	/* After the forgetting. */
	smp_mb__before_atomic();
	set_bit(AS_UNCHANGED, &mapping->flags);
	/* Pairs with the barrier in __filemap_end_watch(). */
	smp_mb__after_atomic();

	/* Nobody invalidates an empty cache. If it empties after this, the watch ends. */
	return !mapping_writably_mapped(mapping) && data_race(mapping->nrpages);
}

#endif /* _LINUX_FILEMAP_WATCH_H */
