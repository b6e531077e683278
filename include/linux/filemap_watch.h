/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tell whether a file's contents may have changed, without holding the file.
 *
 * There is one flag for each file, and so room for one watcher: the user stack
 * tracer. A change that is made on another machine shows only in the inode's times.
 */
#ifndef _LINUX_FILEMAP_WATCH_H
#define _LINUX_FILEMAP_WATCH_H

#include <linux/fs.h>
#include <linux/pagemap.h>

/*
 * Call this before the contents change, with the inode locked or the file counted
 * as mapped writable, so that nobody starts to watch in the middle of the change.
 */
static inline void filemap_contents_change(struct address_space *mapping)
{
	if (!IS_ENABLED(CONFIG_UNWIND_USER))
		return;

	/* Pairs with the barrier in filemap_watch_contents(). */
	smp_mb__after_atomic();
	if (unlikely(test_bit(AS_UNCHANGED, &mapping->flags)))
		clear_bit(AS_UNCHANGED, &mapping->flags);
}

/* Return: whether this is the same file, with the same bytes, as when the watch began. */
static inline bool filemap_contents_unchanged(struct address_space *mapping)
{
	return test_bit_acquire(AS_UNCHANGED, &mapping->flags);
}

/**
 * filemap_watch_contents - start to watch a file, before reading it
 * @mapping: the file. Forget all that was read from it in an earlier watch first.
 *
 * Context: Any, including NMI.
 * Return: false if a change may be under way, which the watch would then miss.
 */
static inline bool filemap_watch_contents(struct address_space *mapping)
{
	/* After the forgetting, and before the look at the writers. */
	smp_mb__before_atomic();
	set_bit(AS_UNCHANGED, &mapping->flags);
	/* Pairs with the barrier in filemap_contents_change(). */
	smp_mb__after_atomic();

	return !mapping_writably_mapped(mapping) && !inode_is_locked(mapping->host);
}

#endif /* _LINUX_FILEMAP_WATCH_H */
