/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_EH_FRAME_H
#define _KERNEL_UNWIND_EH_FRAME_H

#include <linux/sizes.h>
#include <linux/unwind_rule.h>

#include "memory.h"

/* Bytes in one CIE or FDE. */
#define EH_FRAME_MAX_RECORD_SIZE	SZ_512K
/* Rows that DW_CFA_remember_state can hold at once. */
#define EH_FRAME_MAX_STATE_DEPTH	8

/* A checked .eh_frame_hdr. Offsets count from the start of @span. */
struct eh_frame_table {
	struct unwind_span	span;
	u32			hdr_offset;
	u32			index_offset;
	u32			nr_fdes;
};

int eh_frame_open(struct eh_frame_table *table, struct unwind_memory *mem,
		  const struct unwind_abi *abi, const struct unwind_span *image,
		  const struct unwind_span *hdr);
int eh_frame_find(const struct eh_frame_table *table, struct unwind_memory *mem,
		  const struct unwind_abi *abi, unsigned long pc, struct unwind_row *row);

#endif /* _KERNEL_UNWIND_EH_FRAME_H */
