// SPDX-License-Identifier: GPL-2.0
/*
 * Find out where a file has its tables, and remember that for the whole machine.
 */
#include "tables.h"

struct unwind_tables_cache *unwind_tables_cache __read_mostly;

/* Return: whether @err tells about this attempt, and not about the file. */
static bool is_transient_error(const struct unwind_source *source, int err)
{
	return err == -EAGAIN || err == -EFAULT || source->mem.work_left < 0;
}

static int read_tables(struct unwind_tables *tables, struct unwind_source *source,
		       const struct unwind_abi *abi)
{
	const struct unwind_elf *elf = &tables->elf;
	const struct unwind_elf_segment *segment;
	struct unwind_memory *image;
	int err;

	err = unwind_elf_open(&tables->elf, unwind_source_file(source), abi);
	tables->err = err == -EINVAL ? -ENOENT : err;
	tables->text_end = 0;
	if (err)
		return is_transient_error(source, err) ? err : 0;

	for_each_elf_segment(segment, elf) {
		if (segment->is_text)
			tables->text_end = max(tables->text_end, segment->offset + segment->size);
	}

	image = unwind_source_image(source, elf);

	err = -ENOENT;
	if (IS_ENABLED(CONFIG_UNWIND_USER_SFRAME) && elf->sframe.size)
		err = sframe_open(&tables->sframe, image, abi, &elf->sframe);
	if (err && is_transient_error(source, err))
		return err;
	tables->sframe_err = err;

	err = -ENOENT;
	if (IS_ENABLED(CONFIG_UNWIND_USER_EH_FRAME) && elf->eh_frame_hdr.size)
		err = eh_frame_open(&tables->eh_frame, image, abi, &elf->image, &elf->eh_frame_hdr);
	if (err && is_transient_error(source, err))
		return err;
	tables->lacks_index = err;

	return 0;
}

/**
 * unwind_tables_load - get the headers of a file and of its tables
 * @tables: the result, which may be that there are no tables or that they are broken
 * @file_key: what they are cached under, or 0 if they must not be
 * @source: the file
 * @abi: the kind of task that runs it
 *
 * Return: 0, or the error of a read that a later attempt may not have.
 */
int unwind_tables_load(struct unwind_tables *tables, u64 file_key, struct unwind_source *source,
		       const struct unwind_abi *abi)
{
	const struct set_cache_key key = { .id = file_key };
	int err;

	if (file_key && set_cache_load(unwind_tables_set(file_key), key, tables, sizeof(*tables)))
		return 0;

	err = read_tables(tables, source, abi);
	if (file_key && !err)
		set_cache_store(set_cache_victim(unwind_tables_set(file_key)), key, 0, tables,
				sizeof(*tables));
	return err;
}
