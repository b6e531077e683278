// SPDX-License-Identifier: GPL-2.0
/*
 * Find out where a file has its tables, and remember that for the whole machine.
 */
#include "tables.h"

/* Return: whether @err tells about this attempt, and not about the file. */
static bool may_pass(const struct unwind_source *source, int err)
{
	return err == -EAGAIN || err == -EFAULT || source->mem.work_left < 0;
}

/**
 * unwind_tables_open - read the headers of an object and of its tables
 * @tables: the result, which may be that there are no tables or that they are broken
 * @source: the object
 * @abi: the kind of task that runs it
 *
 * Return: 0, or the error of a read that a later attempt may not have.
 */
int unwind_tables_open(struct unwind_tables *tables, struct unwind_source *source,
		       const struct unwind_abi *abi)
{
	const struct unwind_elf *elf = &tables->elf;
	struct unwind_memory *image;
	int err;

	err = unwind_elf_open(&tables->elf, unwind_source_file(source), abi);
	tables->err = err == -EINVAL ? -ENOENT : err;
	if (err)
		return may_pass(source, err) ? err : 0;

	image = unwind_source_image(source, elf);

	err = -ENOENT;
	if (IS_ENABLED(CONFIG_UNWIND_USER_SFRAME) && elf->sframe.size)
		err = sframe_open(&tables->sframe, image, abi, &elf->sframe);
	if (err && may_pass(source, err))
		return err;
	tables->sframe_err = err;

	err = -ENOENT;
	if (IS_ENABLED(CONFIG_UNWIND_USER_EH_FRAME) && elf->eh_frame_hdr.size)
		err = eh_frame_open(&tables->eh_frame, image, abi, &elf->image, &elf->eh_frame_hdr);
	if (err && may_pass(source, err))
		return err;
	tables->lacks_index = err;

	return 0;
}

static struct unwind_tables_entry *set_of(struct unwind_tables_cache *cache, u64 file_key)
{
	return cache->sets[hash_64(file_key, UNWIND_TABLES_SET_BITS)];
}

/* Return: whether the file's entry was there. If not, @tables may now hold anything. */
bool unwind_tables_load(struct unwind_tables_cache *cache, u64 file_key,
			struct unwind_tables *tables)
{
	const struct unwind_tables_entry *entry = set_of(cache, file_key);

	for (int way = 0; way < UNWIND_TABLES_WAYS; way++, entry++) {
		u32 seq = seqslot_read_begin(&entry->seq);

		if (READ_ONCE(entry->file_key) == file_key) {
			seqslot_racy(memcpy(tables, &entry->tables, sizeof(*tables)));
			return seqslot_read_end(&entry->seq, seq);
		}
	}
	return false;
}

void unwind_tables_store(struct unwind_tables_cache *cache, u64 file_key,
			 const struct unwind_tables *tables)
{
	struct unwind_tables_entry *entry = seqslot_victim(set_of(cache, file_key),
							   UNWIND_TABLES_WAYS);

	if (!seqslot_write_try(&entry->seq))
		return;

	entry->file_key = file_key;
	entry->tables = *tables;
	seqslot_write_end(&entry->seq);
}
