/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_SFRAME_H
#define _KERNEL_UNWIND_SFRAME_H

#include <linux/unwind_rule.h>

#include "memory.h"

/* Rows in one function: all that version 3 can count. */
#define SFRAME_MAX_FRES		0xffff
/* Functions of no size that a lookup steps over to reach the one at their address. */
#define SFRAME_MAX_EMPTY_FUNCS	16

/* A checked SFrame header. Offsets count from the start of @span. */
struct sframe_table {
	struct unwind_span	span;
	u32			fdes_offset;
	u32			nr_fdes;
	u32			fres_offset;
	u8			version;
	u8			flags;
	s8			fixed_fp_offset;
	s8			fixed_ra_offset;
};

int sframe_open(struct sframe_table *table, struct unwind_memory *mem,
		const struct unwind_abi *abi, const struct unwind_span *section);
int sframe_find(const struct sframe_table *table, struct unwind_memory *mem,
		const struct unwind_abi *abi, unsigned long pc, struct unwind_row *row);

#endif /* _KERNEL_UNWIND_SFRAME_H */
