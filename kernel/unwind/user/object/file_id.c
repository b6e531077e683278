// SPDX-License-Identifier: GPL-2.0
/*
 * Give the contents of each ELF file an ID that no other contents have ever had.
 *
 * Device and inode numbers will not do: they recur, and a FUSE server picks them. The
 * address of the inode recurs too, but a new inode is not being watched, and nor is one
 * whose bytes have changed. Whoever starts a watch drops the old ID first.
 */
#include <linux/filemap_watch.h>
#include <linux/hash.h>
#include <linux/preempt.h>

#include "file_id.h"

struct unwind_file_ids *unwind_file_ids __read_mostly;

static atomic64_t next_id = ATOMIC64_INIT(UNWIND_ID_FIRST_FILE);

int unwind_file_ids_init(void)
{
	filemap_enable_watches();
	return set_cache_alloc(&unwind_file_ids);
}

/* Return: an ID that nothing has had. */
u64 unwind_new_id(void)
{
	return atomic64_fetch_add(UNWIND_ID_STEP, &next_id);
}

static struct set_cache_key key_of(const struct address_space *contents)
{
	return (struct set_cache_key) { .id = (unsigned long)contents };
}

/* Return: the ID that a file has, or 0. */
u64 unwind_file_id_lookup(struct unwind_file_ids *ids, struct address_space *contents)
{
	struct set_cache_set set =
		SET_CACHE_SET(ids->sets[hash_ptr(contents, UNWIND_FILE_ID_SET_BITS)]);
	const struct unwind_file_id *entry;
	u32 seq;
	u64 id;

	/* This comes first, so that the ID from before a new watch is seen to be gone. */
	if (!filemap_is_watched(contents))
		return 0;

	entry = (void *)set_cache_find(set, key_of(contents), false, &seq);
	if (!entry || set_cache_read(entry->size) != i_size_read(contents->host))
		return 0;

	id = set_cache_read(entry->id);
	return set_cache_validate(&entry->tag, seq) ? id : 0;
}

static u64 replace_id(struct set_cache_set set, struct address_space *contents)
{
	u64 id = UNWIND_ID_UNSHARED;
	struct unwind_file_id *entry;
	struct set_cache_tag *old;
	u32 seq;

	old = set_cache_find(set, key_of(contents), false, &seq);
	entry = (void *)(old ?: set_cache_victim(set));
	if (!set_cache_write_begin(&entry->tag))
		return 0;

	if (old)
		old->key.id = 0;
	if (filemap_start_watch(contents)) {
		id = unwind_new_id();
		entry->tag.key = key_of(contents);
		entry->size = i_size_read(contents->host);
		entry->id = id;
	}
	set_cache_write_end(&entry->tag);
	return id;
}

/* Return: the file's ID, %UNWIND_ID_UNSHARED if it cannot be watched, or 0 if its set is busy. */
u64 unwind_file_id_create(struct unwind_file_ids *ids, struct address_space *contents)
{
	unsigned int set = hash_ptr(contents, UNWIND_FILE_ID_SET_BITS);
	u64 id;

	/* This can last, and every trace would then get in the way of the set's readers. */
	if (mapping_writably_mapped(contents))
		return UNWIND_ID_UNSHARED;

	guard(preempt)();
	if (test_and_set_bit_lock(set, ids->creating))
		return 0;

	/* Another trace may have been quicker. */
	id = unwind_file_id_lookup(ids, contents) ?:
	     replace_id(SET_CACHE_SET(ids->sets[set]), contents);
	clear_bit_unlock(set, ids->creating);
	return id;
}
