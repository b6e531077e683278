/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_EH_FRAME_H
#define _KERNEL_UNWIND_EH_FRAME_H

#include <linux/sizes.h>
#include <linux/unwind_rule.h>

#include "eh_frame_state.h"

/* Bytes in one CIE or FDE. */
#define EH_FRAME_MAX_RECORD_SIZE	SZ_512K

/**
 * struct eh_frame_table - a checked index of .eh_frame
 * @span: where the records may be. Offsets count from its start.
 * @base: the address that both members of an entry count from
 * @nr_fdes: how many entries there are
 * @index_offset: how far after @base they are, if they are those of .eh_frame_hdr
 * @is_wide: each is then a &struct eh_frame_wide_entry
 * @built: where they are in kernel memory, if eh_frame_build_index() made them
 */
struct eh_frame_table {
	struct unwind_span		span;
	unsigned long			base;
	u32				nr_fdes;
	u8				index_offset;
	bool				is_wide;
	const struct eh_frame_entry	*built;
};

int eh_frame_open(struct eh_frame_table *table, struct unwind_memory *mem,
		  const struct unwind_abi *abi, const struct unwind_span *image,
		  const struct unwind_span *hdr);
int eh_frame_find(const struct eh_frame_table *table, struct unwind_memory *mem,
		  const struct unwind_abi *abi, unsigned long pc, struct unwind_row *row,
		  struct eh_frame_scratch *scratch);

int eh_frame_locate(struct unwind_memory *mem, const struct unwind_abi *abi,
		    const struct unwind_span *segment, struct unwind_span *section);
int eh_frame_build_index(struct eh_frame_table *table, struct unwind_memory *mem,
			 const struct unwind_abi *abi, const struct unwind_span *image,
			 const struct unwind_span *section, struct eh_frame_entry *entries,
			 u32 max_entries);

#endif /* _KERNEL_UNWIND_EH_FRAME_H */
