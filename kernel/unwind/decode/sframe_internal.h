/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the SFrame decoder share.
 */
#ifndef _KERNEL_UNWIND_SFRAME_INTERNAL_H
#define _KERNEL_UNWIND_SFRAME_INTERNAL_H

#include <linux/bitfield.h>

#include "reader.h"
#include "sframe.h"
#include "sframe_format.h"

/* Read a member of one of the format's structures. */
#define sframe_field(abi, member)	unwind_load(&(member), sizeof(member), (abi)->big_endian)

/**
 * struct sframe_func - an FDE of either version, and a reader of its FREs
 * @start: the function's address, less that of the table
 * @size: its size
 * @fres_offset: where its FREs are, among those of the table
 * @nr_fres: how many it has
 * @info: SFRAME_FDE_*
 * @type: SFRAME_FDE_TYPE_*
 * @rep_size: the size of the block of code that repeats, with %SFRAME_FDE_PC_MASK
 * @reader: at the next FRE
 */
struct sframe_func {
	s64			start;
	u32			size;
	u32			fres_offset;
	u32			nr_fres;
	u8			info;
	u8			type;
	u8			rep_size;
	struct unwind_reader	reader;
};

/**
 * struct sframe_fre - an FRE whose data words have not been read
 * @start: the offset in the function from which it holds
 * @words_pos: the offset of its data words in the table
 * @info: SFRAME_FRE_*
 */
struct sframe_fre {
	u32	start;
	u32	words_pos;
	u8	info;
};

static inline u32 sframe_fde_size(const struct sframe_table *table)
{
	return table->version == SFRAME_VERSION_2 ? sizeof(struct sframe_fde_v2) :
						    sizeof(struct sframe_fde_v3);
}

static inline u32 sframe_fde_offset(const struct sframe_table *table, u32 index)
{
	return table->fdes_offset + index * sframe_fde_size(table);
}

/* Return: the start, relative to the table, that @fde gives if it lies at @offset. */
static __always_inline s64 sframe_func_start(const struct sframe_table *table,
					     const struct unwind_abi *abi,
					     const void *fde, u32 offset)
{
	u64 start;

	if (table->version == SFRAME_VERSION_2)
		start = (s32)unwind_load(fde, sizeof(s32), abi->big_endian);
	else
		start = unwind_load(fde, sizeof(s64), abi->big_endian);

	return table->flags & SFRAME_F_FDE_FUNC_START_PCREL ? start + offset : start;
}

int sframe_decode_fre(const struct sframe_table *table, const struct unwind_abi *abi,
		      struct sframe_func *func, const struct sframe_fre *fre,
		      struct unwind_rule *rule);

#endif /* _KERNEL_UNWIND_SFRAME_INTERNAL_H */
