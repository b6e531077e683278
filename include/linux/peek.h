/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Look at the pages of a file or of a process as a bystander: without mapping or creating
 * any, and without waiting for them. A worker can bring back those that are absent.
 */
#ifndef _LINUX_PEEK_H
#define _LINUX_PEEK_H

#include <linux/irq_work.h>
#include <linux/mm_types.h>

/**
 * struct filemap_peek - holds one folio of the page cache, in any context
 * @folio: the folio, or NULL
 * @to_free: a folio whose last reference this has turned out to be, or NULL
 * @free_work: frees it, which takes locks
 */
struct filemap_peek {
	struct folio	*folio;
	struct folio	*to_free;
	struct irq_work	free_work;
};

bool filemap_can_peek(struct address_space *mapping);
bool filemap_is_memory_only(struct address_space *mapping);
void filemap_peek_init(struct filemap_peek *peek);
void filemap_peek_destroy(struct filemap_peek *peek);
struct folio *filemap_peek(struct filemap_peek *peek, struct address_space *mapping,
			   pgoff_t index);
bool filemap_peek_hold(struct filemap_peek *peek, struct folio *folio);
void filemap_peek_drop(struct filemap_peek *peek);
void filemap_peek_flush(struct filemap_peek *peek);
void filemap_peek_end(struct filemap_peek *peek);
int filemap_fetch(struct file *file, pgoff_t index, pgoff_t first, pgoff_t last);
int shmem_swapin_index(struct address_space *mapping, pgoff_t index, gfp_t gfp);

struct page *peek_user_page(struct mm_struct *mm, unsigned long addr, swp_entry_t *swap);
bool peek_anon_user_allowed(vm_flags_t flags);
const void *peek_anon_user_hold(struct filemap_peek *peek, struct mm_struct *mm,
				unsigned long addr);
bool peek_anon_user_page(struct mm_struct *mm, void *dst, unsigned long addr, size_t len);
void peek_anon_user_flush(void);
int swap_fetch(swp_entry_t entry);

#endif /* _LINUX_PEEK_H */
