// SPDX-License-Identifier: GPL-2.0
/*
 * Give the contents of each ELF file an ID that no other contents have ever had.
 *
 * Device and inode numbers will not do: they recur, and a FUSE server picks them. The
 * address of the inode recurs too, but a new inode is not being watched, and nor is one
 * that has been written to. Whoever starts a watch drops the old ID first.
 */
#include <linux/filemap_watch.h>

#include "file_id.h"
#include "key.h"

static atomic64_t next_id = ATOMIC64_INIT(UNWIND_ID_FIRST_FILE);

static struct unwind_file_id_set *set_of(struct unwind_file_ids *ids,
					 const struct address_space *contents)
{
	return &ids->sets[hash_ptr(contents, UNWIND_FILE_ID_SET_BITS)];
}

/* Stamps are only compared, so this does without the clamping of timespec64_to_ktime(). */
static __always_inline u64 stamp_of(const struct address_space *contents)
{
	const struct inode *inode = contents->host;

	return ((u64)inode_get_ctime_sec(inode) * NSEC_PER_SEC + inode_get_ctime_nsec(inode)) ^
	       i_size_read(inode) << 32;
}

static __always_inline struct unwind_file_id *find_way(struct unwind_file_id_set *set,
						       const struct address_space *contents)
{
	struct unwind_file_id *way;

	for (way = set->ways; way < set->ways + UNWIND_FILE_ID_WAYS; way++) {
		if (seqslot_racy(way->contents) == contents)
			return way;
	}
	return NULL;
}

/* Return: the ID that a file has, or 0. */
u64 unwind_file_id_lookup(struct unwind_file_ids *ids, struct address_space *contents)
{
	struct unwind_file_id_set *set = set_of(ids, contents);
	const struct unwind_file_id *way;
	u32 seq;
	u64 id;

	/* This comes first, so that the ID from before a new watch is seen to be gone. */
	if (!filemap_contents_unchanged(contents))
		return 0;

	seq = seqslot_read_begin(&set->seq);
	way = find_way(set, contents);
	if (!way || seqslot_racy(way->stamp) != stamp_of(contents))
		return 0;

	id = seqslot_racy(way->id);
	return seqslot_read_end(&set->seq, seq) ? id : 0;
}

static u64 replace_id(struct unwind_file_id_set *set, struct address_space *contents)
{
	struct unwind_file_id *way = find_way(set, contents);
	u64 id;

	/* Another trace was quicker, or the lookup only met a writer. */
	if (way && filemap_contents_unchanged(contents) && way->stamp == stamp_of(contents))
		return way->id;

	if (way)
		way->contents = NULL;
	if (!filemap_watch_contents(contents))
		return UNWIND_ID_UNSHARED;

	id = atomic64_fetch_add(UNWIND_ID_STEP, &next_id);

	/* IDs are handed out across all sets, so they pick a way as chance would. */
	way = find_way(set, NULL) ?: &set->ways[hash_64(id, ilog2(UNWIND_FILE_ID_WAYS))];
	*way = (struct unwind_file_id) {
		.contents = contents,
		.stamp = stamp_of(contents),
		.id = id,
	};
	return id;
}

/* Return: the file's ID, %UNWIND_ID_UNSHARED if it is changing, or 0 if its set is busy. */
u64 unwind_file_id_create(struct unwind_file_ids *ids, struct address_space *contents)
{
	struct unwind_file_id_set *set = set_of(ids, contents);
	u64 id;

	/* This can last, and every trace would then get in the way of the set's readers. */
	if (mapping_writably_mapped(contents))
		return UNWIND_ID_UNSHARED;

	if (!seqslot_write_try(&set->seq))
		return 0;
	id = replace_id(set, contents);
	seqslot_write_end(&set->seq);
	return id;
}
