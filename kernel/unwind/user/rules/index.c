// SPDX-License-Identifier: GPL-2.0
/*
 * Indexes for files whose .eh_frame has none, such as those from "gcc -static".
 *
 * A worker builds each one once. It is dropped to make room for others, or when memory
 * is short, and is built again when a trace next needs it.
 */
#include <linux/shrinker.h>
#include <linux/slab.h>

#include "index.h"

struct unwind_indexes *unwind_indexes __read_mostly;

/* Context: Any, in an RCU read-side section. Return: the file's index, or NULL. */
struct unwind_index *unwind_index_find(struct unwind_indexes *indexes, u64 file_key)
{
	struct unwind_index *index;

	hash_for_each_possible_rcu(indexes->by_key, index, node, file_key) {
		if (index->file_key != file_key)
			continue;
		if (!READ_ONCE(index->was_used))
			WRITE_ONCE(index->was_used, true);
		return index;
	}
	return NULL;
}

void unwind_index_put(struct unwind_index *index)
{
	if (refcount_dec_and_test(&index->users))
		kvfree_rcu(index, rcu);
}

/* Drop the oldest index that no trace has used lately, or failing that the oldest. */
static void evict_one(struct unwind_indexes *indexes)
{
	struct unwind_index *index;

	lockdep_assert_held(&indexes->lock);

	for (unsigned int spared = 0; ; spared++) {
		index = list_first_entry(&indexes->oldest_first, struct unwind_index, list);
		if (!READ_ONCE(index->was_used) || spared == indexes->count)
			break;
		WRITE_ONCE(index->was_used, false);
		list_move_tail(&index->list, &indexes->oldest_first);
	}

	hash_del_rcu(&index->node);
	list_del(&index->list);
	WRITE_ONCE(indexes->count, indexes->count - 1);
	indexes->size -= index->size;
	unwind_index_put(index);
}

static void add_index(struct unwind_indexes *indexes, struct unwind_index *index)
{
	guard(mutex)(&indexes->lock);

	while (indexes->count == UNWIND_INDEXES_MAX_COUNT ||
	       indexes->size + index->size > UNWIND_INDEXES_MAX_SIZE)
		evict_one(indexes);

	refcount_inc(&index->users);
	hash_add_rcu(indexes->by_key, &index->node, index->file_key);
	list_add_tail(&index->list, &indexes->oldest_first);
	WRITE_ONCE(indexes->count, indexes->count + 1);
	indexes->size += index->size;
}

/* Return: 0, -ENOENT if the file has no .eh_frame, or an error from reading. */
static int find_section(struct unwind_source *source, const struct unwind_elf *elf,
			const struct unwind_abi *abi, struct unwind_span *section)
{
	int err = unwind_elf_find_eh_frame(unwind_source_file(source), abi, section);
	struct unwind_memory *image = unwind_source_image(source, elf);
	const struct unwind_elf_segment *segment;

	if (err != -EINVAL)
		return err;

	/* The section headers have been cut off. Linkers mostly put it apart from the text. */
	for (int in_text = 0; in_text <= 1; in_text++) {
		for_each_elf_segment(segment, elf) {
			struct unwind_span span = { .addr = segment->addr, .size = segment->size };

			if (segment->is_text != in_text)
				continue;
			err = eh_frame_locate(image, abi, &span, section);
			if (err != -ENOENT)
				return err;
		}
	}
	return -ENOENT;
}

static struct unwind_index *alloc_index(u32 nr_fdes)
{
	size_t size = struct_size_t(struct unwind_index, entries, nr_fdes);
	struct unwind_index *index = kvzalloc(size, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);

	if (!index)
		return ERR_PTR(-ENOMEM);

	index->size = size;
	refcount_set(&index->users, 1);
	return index;
}

static struct unwind_index *build_index(struct unwind_source *source, const struct unwind_elf *elf,
					const struct unwind_abi *abi)
{
	struct eh_frame_table counted;
	struct unwind_index *index;
	struct unwind_span section;
	int err;

	err = find_section(source, elf, abi, &section) ?:
	      eh_frame_build_index(&counted, &source->mem, abi, &elf->image, &section, NULL,
				   UNWIND_INDEX_MAX_FDES);
	if (!err) {
		index = alloc_index(counted.nr_fdes);
		if (IS_ERR(index))
			return index;

		err = eh_frame_build_index(&index->table, &source->mem, abi, &elf->image, &section,
					   index->entries, counted.nr_fdes);
		if (!err)
			return index;
		kvfree(index);
	}

	/* Unless reading has failed, another attempt would end the same. Remember that. */
	return err == -EAGAIN || err == -EFAULT ? ERR_PTR(err) : alloc_index(0);
}

/**
 * unwind_index_get - find the index of a file, or build it
 * @indexes: all of them
 * @file_key: the file
 * @source: its bytes
 * @tables: its headers
 * @abi: the kind of task that runs it
 *
 * Context: A worker. Waits for the file's pages.
 * Return: the index, which needs unwind_index_put(), or an error pointer.
 */
struct unwind_index *unwind_index_get(struct unwind_indexes *indexes, u64 file_key,
				      struct unwind_source *source,
				      const struct unwind_tables *tables,
				      const struct unwind_abi *abi)
{
	struct unwind_index *index;

	scoped_guard(rcu) {
		index = unwind_index_find(indexes, file_key);
		if (index && refcount_inc_not_zero(&index->users))
			return index;
	}

	index = build_index(source, &tables->elf, abi);
	if (!IS_ERR(index)) {
		index->file_key = file_key;
		add_index(indexes, index);
	}
	return index;
}

static unsigned long count_indexes(struct shrinker *shrinker, struct shrink_control *control)
{
	struct unwind_indexes *indexes = shrinker->private_data;

	return READ_ONCE(indexes->count) ?: SHRINK_EMPTY;
}

static unsigned long shrink_indexes(struct shrinker *shrinker, struct shrink_control *control)
{
	struct unwind_indexes *indexes = shrinker->private_data;
	unsigned long freed;

	if (!mutex_trylock(&indexes->lock))
		return SHRINK_STOP;

	for (freed = 0; freed < control->nr_to_scan && indexes->count; freed++)
		evict_one(indexes);

	mutex_unlock(&indexes->lock);
	return freed;
}

int unwind_indexes_init(void)
{
	struct unwind_indexes *indexes;
	struct shrinker *shrinker;

	if (unwind_indexes)
		return 0;

	indexes = kzalloc_obj(*indexes, GFP_KERNEL | __GFP_NOWARN);
	shrinker = indexes ? shrinker_alloc(0, "unwind-user-index") : NULL;
	if (!shrinker) {
		kfree(indexes);
		return -ENOMEM;
	}

	mutex_init(&indexes->lock);
	INIT_LIST_HEAD(&indexes->oldest_first);

	shrinker->count_objects = count_indexes;
	shrinker->scan_objects = shrink_indexes;
	shrinker->batch = 1;
	shrinker->private_data = indexes;
	shrinker_register(shrinker);

	unwind_indexes = indexes;
	return 0;
}
