// SPDX-License-Identifier: GPL-2.0
/*
 * Build a search table for a file without .eh_frame_hdr, such as a static program.
 *
 * This reads a whole section, so it must not run in a trace.
 */
#include <linux/sort.h>

#include "eh_frame_internal.h"

/* About how many instructions it takes to parse one record, and to probe one offset. */
#define WORK_PER_RECORD		600
#define WORK_PER_PLACE		40

/* What every record starts with. The ID of a CIE is zero. */
struct record_head {
	u32	length;
	u32	id;
};

/* Return: 0, -ENOENT if the records end at @offset, or an error from reading. */
static int read_head(struct unwind_memory *mem, const struct unwind_abi *abi,
		     const struct unwind_span *section, u32 offset, struct record_head *head)
{
	u32 words[2];
	int err;

	err = unwind_span_read(mem, section, offset, words, sizeof(words));
	if (err)
		return err == -EINVAL ? -ENOENT : err;

	head->length = unwind_load(&words[0], sizeof(u32), abi->big_endian);
	head->id = unwind_load(&words[1], sizeof(u32), abi->big_endian);

	if (head->length < sizeof(head->id) ||
	    head->length > section->size - offset - sizeof(head->length))
		return -ENOENT;
	return 0;
}

/* Return: whether @err means a malformed record, rather than a failed read. */
static bool is_bad_record(const struct unwind_memory *mem, int err)
{
	return err == -EINVAL || err == -EOPNOTSUPP || (err == -E2BIG && mem->work_left >= 0);
}

/* Return: 0 if the record at the start of @section is a CIE that the next one uses. */
static int check_first_records(struct unwind_memory *mem, const struct unwind_abi *abi,
			       const struct unwind_span *section)
{
	struct eh_frame_func func;
	struct record_head head;
	u32 fde;
	int err;

	err = read_head(mem, abi, section, 0, &head);
	if (err || head.id)
		return err ?: -ENOENT;

	fde = sizeof(head.length) + head.length;
	err = read_head(mem, abi, section, fde, &head);
	if (err || head.id != fde + sizeof(head.length))
		return err ?: -ENOENT;

	err = unwind_spend(mem, WORK_PER_RECORD) ?:
	      eh_frame_read_fde(&func, mem, abi, section, fde);
	if (err)
		return is_bad_record(mem, err) ? -ENOENT : err;

	/*
	 * Every assembler's CIEs have these two properties, and random data is unlikely to. A
	 * linker binary also has such records in its data, as templates, but those cover no
	 * code.
	 */
	return func.has_augmentation && func.ra_column == abi->ra && func.size ? 0 : -ENOENT;
}

/**
 * eh_frame_locate - find .eh_frame in a file that has lost its section headers
 * @mem: the memory that holds the object
 * @abi: the ABI of the object
 * @segment: where to search
 * @section: receives the rest of @segment from the first record on
 *
 * Return: 0, -ENOENT if it is not there, or an error from reading.
 */
int eh_frame_locate(struct unwind_memory *mem, const struct unwind_abi *abi,
		    const struct unwind_span *segment, struct unwind_span *section)
{
	for (u64 offset = -segment->addr % sizeof(u32); offset < segment->size;
	     offset += sizeof(u32)) {
		int err;

		section->addr = segment->addr + offset;
		section->size = segment->size - offset;

		err = unwind_spend(mem, WORK_PER_PLACE) ?: check_first_records(mem, abi, section);
		if (err != -ENOENT)
			return err;
	}
	return -ENOENT;
}

/* Return: 0, -ENOENT if the FDE at @offset is of no use, or an error from reading. */
static int make_entry(struct unwind_memory *mem, const struct unwind_abi *abi,
		      const struct unwind_span *image, const struct unwind_span *section,
		      u32 offset, struct eh_frame_entry *entry)
{
	struct eh_frame_func func;
	s64 start;
	int err;

	err = eh_frame_read_fde(&func, mem, abi, section, offset);
	if (err)
		return is_bad_record(mem, err) ? -ENOENT : err;

	/* A linker that discards a function can leave its FDE, with no address or size. */
	start = eh_frame_distance(abi, section->addr, func.start);
	if (!func.start || !func.size || func.start - image->addr >= image->size ||
	    !unwind_offset_fits(start) || !unwind_offset_fits(offset))
		return -ENOENT;

	*entry = (struct eh_frame_entry) { .func_start = start, .fde = offset };
	return 0;
}

static int compare_entries(const void *a, const void *b)
{
	const struct eh_frame_entry *first = a, *second = b;

	return (first->func_start > second->func_start) - (first->func_start < second->func_start);
}

/**
 * eh_frame_build_index - list the functions in an .eh_frame section
 * @table: receives what eh_frame_find() needs
 * @mem: the memory that holds the object
 * @abi: the ABI of the object
 * @image: all its segments
 * @section: its .eh_frame. The records may end before it does.
 * @entries: room for the index, or NULL to learn from @table how much it needs at most
 * @max_entries: how many entries there may be
 *
 * Return: 0, -EINVAL if @section is not in @image, -E2BIG if there are too many
 * functions, or an error from reading.
 */
int eh_frame_build_index(struct eh_frame_table *table, struct unwind_memory *mem,
			 const struct unwind_abi *abi, const struct unwind_span *image,
			 const struct unwind_span *section, struct eh_frame_entry *entries,
			 u32 max_entries)
{
	struct record_head head;
	u32 count = 0;
	int err;

	if (section->addr - image->addr >= image->size)
		return -EINVAL;

	for (u32 offset = 0; ; offset += sizeof(head.length) + head.length) {
		err = unwind_spend(mem, WORK_PER_RECORD) ?:
		      read_head(mem, abi, section, offset, &head);
		if (err == -ENOENT)
			break;
		if (err)
			return err;
		if (!head.id)
			continue;
		if (count == max_entries)
			return -E2BIG;
		count = array_index_nospec(count, max_entries);

		err = entries ? make_entry(mem, abi, image, section, offset, &entries[count]) : 0;
		if (!err)
			count++;
		else if (err != -ENOENT)
			return err;
	}

	if (entries)
		sort_nonatomic(entries, count, sizeof(*entries), compare_entries, NULL);

	*table = (struct eh_frame_table) {
		.span		= *image,
		.base		= section->addr,
		.nr_fdes	= count,
		.built		= entries,
	};
	return 0;
}
