/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_TABLES_H
#define _KERNEL_UNWIND_USER_TABLES_H

#include <linux/hash.h>

#include "../../decode/eh_frame.h"
#include "../../decode/sframe.h"
#include "../io/source.h"
#include "../lib/set_cache.h"

#define UNWIND_TABLES_SET_BITS	9
#define UNWIND_TABLES_WAYS	4

/**
 * struct unwind_tables - where a file has its tables
 * @err: 0, -ENOENT if it is not an ELF file for this ABI, or -E2BIG past a limit
 * @sframe_err: 0 if @sframe is valid, -ENOENT if there is none, or what is wrong
 * @lacks_index: .eh_frame_hdr is missing or of no use, so @eh_frame is not valid
 * @text_end: the offset in the file at which its last executable segment ends, or 0
 * @sframe: its SFrame section
 * @eh_frame: its .eh_frame_hdr
 * @elf: its segments
 */
struct unwind_tables {
	s16			err;
	s16			sframe_err;
	bool			lacks_index;
	unsigned long		text_end;
	struct sframe_table	sframe;
	struct eh_frame_table	eh_frame;
	struct unwind_elf	elf;
};

struct unwind_tables_entry {
	struct set_cache_tag	tag;
	struct unwind_tables	tables;
};

struct unwind_tables_cache {
	struct unwind_tables_entry	sets[BIT(UNWIND_TABLES_SET_BITS)][UNWIND_TABLES_WAYS];
};

extern struct unwind_tables_cache *unwind_tables_cache;

static __always_inline struct set_cache_set unwind_tables_set(u64 file_key)
{
	return SET_CACHE_SET(unwind_tables_cache->sets[hash_64(file_key, UNWIND_TABLES_SET_BITS)]);
}

/* Return: a file's &unwind_tables.text_end if that is cached, or else 0. */
static __always_inline unsigned long unwind_cached_text_end(u64 file_key)
{
	const struct set_cache_key key = { .id = file_key };
	const struct unwind_tables_entry *entry;
	unsigned long end;
	u32 seq;

	entry = (void *)set_cache_find(unwind_tables_set(file_key), key, false, &seq);
	if (!entry)
		return 0;

	end = set_cache_read(entry->tables.text_end);
	return set_cache_validate(&entry->tag, seq) ? end : 0;
}

int unwind_tables_load(struct unwind_tables *tables, u64 file_key, struct unwind_source *source,
		       const struct unwind_abi *abi);

#endif /* _KERNEL_UNWIND_USER_TABLES_H */
