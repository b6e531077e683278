// SPDX-License-Identifier: GPL-2.0
/*
 * Sort and check a whole SFrame table in kernel memory, once, before it is used.
 */
#include <linux/sort.h>

#include "sframe_internal.h"

struct sort_context {
	struct sframe_table	table;
	const struct unwind_abi	*abi;
};

static int compare_fdes(const void *a, const void *b, const void *priv)
{
	const struct sort_context *context = priv;
	s64 start_a = sframe_func_start(&context->table, context->abi, a, 0);
	s64 start_b = sframe_func_start(&context->table, context->abi, b, 0);

	return (start_a > start_b) - (start_a < start_b);
}

static int store_func_start(const struct sort_context *context, void *fde, s64 start)
{
	bool big_endian = context->abi->big_endian;

	if (context->table.version == SFRAME_VERSION_3) {
		if (big_endian)
			put_unaligned_be64(start, fde);
		else
			put_unaligned_le64(start, fde);
		return 0;
	}

	if (big_endian)
		put_unaligned_be32(start, fde);
	else
		put_unaligned_le32(start, fde);
	return unwind_offset_fits(start) ? 0 : -EINVAL;
}

/**
 * sframe_sort - sort the functions of an SFrame table in place
 * @abi: the ABI that the table must be for
 * @section: the table, with its relocations applied
 * @size: how far it may reach
 *
 * The header's word for it is not taken: "ld -r" cannot know where the loader will
 * put each text section.
 *
 * Return: as sframe_open(). After an error the table must not be used.
 */
int sframe_sort(const struct unwind_abi *abi, void *section, u32 size)
{
	struct unwind_span span = { .addr = (unsigned long)section, .size = size };
	struct unwind_memory mem = UNWIND_KERNEL_MEMORY;
	struct sort_context context = { .abi = abi };
	struct sframe_table *table = &context.table;
	struct sframe_header *header = section;
	int err;

	err = sframe_read_header(table, &mem, abi, &span);
	if (err)
		return err;

	/* An FDE can move only once its start counts from the header. */
	for (u32 i = 0; i < table->nr_fdes; i++) {
		u32 offset = sframe_fde_offset(table, i);
		void *fde = section + offset;

		err = store_func_start(&context, fde, sframe_func_start(table, abi, fde, offset));
		if (err)
			return err;
	}
	table->flags &= ~SFRAME_F_FDE_FUNC_START_PCREL;

	sort_r(section + table->fdes_offset, table->nr_fdes, sframe_fde_size(table),
	       compare_fdes, NULL, &context);
	header->flags = table->flags | SFRAME_F_FDE_SORTED;
	return 0;
}

static int check_fres(const struct sframe_table *table, struct unwind_memory *mem,
		      const struct unwind_abi *abi, struct sframe_func *func)
{
	struct sframe_fre fre = {};
	struct unwind_rule rule;
	int err;

	err = sframe_start_fres(table, mem, abi, func);
	for (u32 i = 0; !err && i < func->nr_fres; i++)
		err = sframe_next_fre(func, &fre) ?:
		      sframe_decode_fre(table, abi, func, &fre, &rule);
	return err;
}

/**
 * sframe_check - check every function and row of an SFrame table in kernel memory
 * @table: from sframe_open()
 * @abi: as given to sframe_open()
 *
 * Return: 0 if the functions are in order, none overlaps another, and every row
 * decodes. Otherwise -EINVAL, or what sframe_find() would return for the row.
 */
int sframe_check(const struct sframe_table *table, const struct unwind_abi *abi)
{
	struct unwind_memory mem = UNWIND_KERNEL_MEMORY;
	s64 last_start = 0, covered_start = 0;
	struct sframe_func func;
	u32 covered_size = 0;
	int err;

	for (u32 i = 0; i < table->nr_fdes; i++) {
		err = sframe_read_fde(table, &mem, abi, i, &func) ?:
		      check_fres(table, &mem, abi, &func);
		if (err)
			return err;

		if (i && func.start < last_start)
			return -EINVAL;
		last_start = func.start;

		if (!func.size)
			continue;
		if ((u64)func.start - covered_start < covered_size)
			return -EINVAL;
		covered_start = func.start;
		covered_size = func.size;
	}
	return 0;
}
