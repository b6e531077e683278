// SPDX-License-Identifier: GPL-2.0
/*
 * Find the row of an SFrame table that holds at an address.
 *
 * The table may be hostile, and may change at any time. Nothing here takes a lock
 * or allocates, so it runs in any context in which the table can be read.
 */
#include <linux/minmax.h>

#include "sframe_internal.h"

/* Enough for the rows of most functions. */
#define USUAL_FRES_SIZE		64

/* About how many instructions a lookup takes, and how many more for each row. */
#define WORK_PER_LOOKUP		1000
#define WORK_PER_FRE		80

/**
 * sframe_open - check the header of an SFrame table
 * @table: receives what sframe_find() needs
 * @mem: the memory that holds the table
 * @abi: the ABI that it must be for
 * @section: where it starts, and how far it may reach
 *
 * Return: 0, -EOPNOTSUPP for a kind of table that is not supported, -EINVAL for a
 * malformed one, or the error of a read.
 */
int sframe_open(struct sframe_table *table, struct unwind_memory *mem,
		const struct unwind_abi *abi, const struct unwind_span *section)
{
	u8 known_flags = SFRAME_F_FDE_SORTED | SFRAME_F_FDE_FUNC_START_PCREL;
	u64 body, fdes, fres, end;
	struct sframe_header header;
	int err;

	if (!abi->sframe_abi)
		return -EOPNOTSUPP;

	err = unwind_span_read(mem, section, 0, &header, sizeof(header));
	if (err)
		return err;

	if (unwind_load(&header.magic, sizeof(header.magic), !abi->big_endian) == SFRAME_MAGIC)
		return -EOPNOTSUPP;
	if (sframe_field(abi, header.magic) != SFRAME_MAGIC)
		return -EINVAL;

	if (header.version == SFRAME_VERSION_2)
		known_flags |= SFRAME_F_FRAME_POINTER;
	else if (header.version != SFRAME_VERSION_3)
		return -EOPNOTSUPP;
	if ((header.flags & ~known_flags) || header.abi != abi->sframe_abi)
		return -EOPNOTSUPP;

	body = sizeof(header) + header.aux_header_size;
	fdes = body + sframe_field(abi, header.fdes_offset);
	fres = body + sframe_field(abi, header.fres_offset);
	end = fres + sframe_field(abi, header.fres_size);

	*table = (struct sframe_table) {
		.span		 = { .addr = section->addr, .size = end },
		.fdes_offset	 = fdes,
		.nr_fdes	 = sframe_field(abi, header.nr_fdes),
		.fres_offset	 = fres,
		.version	 = header.version,
		.flags		 = header.flags,
		.fixed_fp_offset = header.fixed_fp_offset,
		.fixed_ra_offset = header.fixed_ra_offset,
	};

	if (fdes + (u64)table->nr_fdes * sframe_fde_size(table) > fres || end > section->size)
		return -EINVAL;
	return table->flags & SFRAME_F_FDE_SORTED ? 0 : -EOPNOTSUPP;
}

static int read_fde(const struct sframe_table *table, struct unwind_memory *mem,
		    const struct unwind_abi *abi, u32 index, struct sframe_func *func)
{
	u32 offset = sframe_fde_offset(table, index);
	struct sframe_fde_v2 v2;
	struct sframe_fde_v3 v3;
	int err;

	if (table->version == SFRAME_VERSION_3) {
		err = unwind_span_read(mem, &table->span, offset, &v3, sizeof(v3));
		if (err)
			return err;

		func->start = sframe_func_start(table, abi, &v3, offset);
		func->size = sframe_field(abi, v3.func_size);
		func->fres_offset = sframe_field(abi, v3.fres_offset);
		return 0;
	}

	err = unwind_span_read(mem, &table->span, offset, &v2, sizeof(v2));
	if (err)
		return err;

	func->start = sframe_func_start(table, abi, &v2, offset);
	func->size = sframe_field(abi, v2.func_size);
	func->fres_offset = sframe_field(abi, v2.fres_offset);
	func->nr_fres = sframe_field(abi, v2.nr_fres);
	func->info = v2.info;
	func->type = SFRAME_FDE_TYPE_DEFAULT;
	func->rep_size = v2.rep_size;
	return 0;
}

/* Complete what read_fde() began, and put the reader at the first FRE. */
static int start_fres(const struct sframe_table *table, struct unwind_memory *mem,
		      const struct unwind_abi *abi, struct sframe_func *func)
{
	u8 known = SFRAME_FDE_ADDR_SIZE_LOG2 | SFRAME_FDE_PC_MASK | SFRAME_FDE_PAUTH_KEY_B;
	struct unwind_reader *reader = &func->reader;

	unwind_reader_init(reader, mem, abi, &table->span, table->fres_offset, USUAL_FRES_SIZE);
	unwind_reader_skip(reader, func->fres_offset);

	if (table->version == SFRAME_VERSION_3) {
		/* struct sframe_fde_attr */
		func->nr_fres = unwind_read_unsigned(reader, sizeof(u16));
		func->info = unwind_read_u8(reader);
		func->type = unwind_read_u8(reader);
		func->rep_size = unwind_read_u8(reader);
		known |= SFRAME_FDE_SIGNAL;
	}
	if (reader->err)
		return reader->err;

	/* These are left for extensions, which could change what the rows mean. */
	if ((func->info & ~known) || func->type > SFRAME_FDE_TYPE_FLEX ||
	    FIELD_GET(SFRAME_FDE_ADDR_SIZE_LOG2, func->info) > SFRAME_MAX_SIZE_LOG2)
		return -EOPNOTSUPP;

	if ((func->info & SFRAME_FDE_PC_MASK) && !func->rep_size)
		return -EINVAL;
	return func->nr_fres > SFRAME_MAX_FRES ? -E2BIG : 0;
}

/* Return: the index of the last FDE that starts at or before @target, if any does. */
static __always_inline s64 bisect(const struct sframe_table *table, struct unwind_memory *mem,
				  const struct unwind_abi *abi, s64 target, u8 version)
{
	/* A local copy cannot alias the reads, and lets the version be a constant. */
	struct sframe_table copy = *table;
	u32 first = 0;

	copy.version = version;
	for (u32 count = copy.nr_fdes; count > 1; count -= count / 2) {
		u32 middle = first + count / 2;
		u32 offset = sframe_fde_offset(&copy, middle);
		u64 fde;
		int err;

		err = unwind_span_read(mem, &copy.span, offset, &fde, sizeof(fde));
		if (err)
			return err;
		first = sframe_func_start(&copy, abi, &fde, offset) <= target ? middle : first;
	}
	return first;
}

/* Out of line, so that its copies are off the stack by the time that a row is decoded. */
static noinline int find_func(const struct sframe_table *table, struct unwind_memory *mem,
			      const struct unwind_abi *abi, s64 target, struct sframe_func *func)
{
	s64 index;
	int err;

	if (!table->nr_fdes)
		return -ENOENT;

	if (table->version == SFRAME_VERSION_3)
		index = bisect(table, mem, abi, target, SFRAME_VERSION_3);
	else
		index = bisect(table, mem, abi, target, SFRAME_VERSION_2);
	if (index < 0)
		return index;

	/* Empty functions share their address with the next one, and sort either way. */
	for (int skipped = 0; index >= 0 && skipped <= SFRAME_MAX_EMPTY_FUNCS; skipped++) {
		err = read_fde(table, mem, abi, index--, func);
		if (err)
			return err;
		if (func->size)
			return (u64)target - func->start < func->size ? 0 : -ENOENT;
	}
	return -ENOENT;
}

/* Step over the next FRE, which must not start before @fre, and describe it in @fre. */
static __always_inline int next_fre(struct sframe_func *func, struct sframe_fre *fre)
{
	struct unwind_reader *reader = &func->reader;
	u32 size_log2, start;

	switch (FIELD_GET(SFRAME_FDE_ADDR_SIZE_LOG2, func->info)) {
	case 0:
		start = unwind_read_unsigned(reader, 1);
		break;
	case 1:
		start = unwind_read_unsigned(reader, 2);
		break;
	default:
		start = unwind_read_unsigned(reader, 4);
	}
	fre->info = unwind_read_u8(reader);

	size_log2 = FIELD_GET(SFRAME_FRE_WORD_SIZE_LOG2, fre->info);
	if (start < fre->start || size_log2 > SFRAME_MAX_SIZE_LOG2)
		return unwind_reader_fail(reader, -EINVAL);

	fre->start = start;
	fre->words_pos = reader->pos;
	unwind_reader_skip(reader, FIELD_GET(SFRAME_FRE_NR_WORDS, fre->info) << size_log2);
	return reader->err;
}

static int find_row(const struct sframe_table *table, const struct unwind_abi *abi,
		    struct sframe_func *func, unsigned long pc, struct unwind_row *row)
{
	u32 offset = pc - row->func_start, left = func->size - offset;
	struct sframe_fre fre = {}, found = {};
	int err;

	if (func->info & SFRAME_FDE_PC_MASK) {
		offset %= func->rep_size;
		left = min(left, func->rep_size - offset);
	}

	for (u32 count = func->nr_fres; count; count--) {
		err = unwind_spend(func->reader.mem, WORK_PER_FRE) ?: next_fre(func, &fre);
		if (err)
			return err;
		if (fre.start > offset) {
			left = min(left, fre.start - offset);
			break;
		}
		found = fre;
	}

	row->start = pc - (offset - found.start);
	row->end = pc + left;
	if (found.words_pos)
		return sframe_decode_fre(table, abi, func, &found, &row->rule);

	/*
	 * In version 3, no rows means no caller. But the assembler also drops the
	 * rows of a signal trampoline that it cannot describe, and keeps its FDE.
	 */
	if (func->nr_fres || table->version != SFRAME_VERSION_3 ||
	    func->type != SFRAME_FDE_TYPE_DEFAULT || (func->info & SFRAME_FDE_SIGNAL))
		return -EOPNOTSUPP;

	row->rule = (struct unwind_rule) { .flags = UNWIND_RULE_OUTERMOST };
	return 0;
}

/**
 * sframe_find - look an address up in an SFrame table
 * @table: from sframe_open()
 * @mem: the memory that holds the table
 * @abi: as given to sframe_open()
 * @pc: the address
 * @row: receives the result
 *
 * Return: 0, -ENOENT if no function covers @pc, -EOPNOTSUPP if one does but gives no
 * rule there, -EINVAL for a malformed table, -E2BIG past a limit, or the error of a
 * read.
 */
int sframe_find(const struct sframe_table *table, struct unwind_memory *mem,
		const struct unwind_abi *abi, unsigned long pc, struct unwind_row *row)
{
	long target = pc - table->span.addr;
	struct sframe_func func;
	int err;

	err = unwind_spend(mem, WORK_PER_LOOKUP) ?: find_func(table, mem, abi, target, &func);
	if (err)
		return err;

	err = start_fres(table, mem, abi, &func);
	if (err)
		return err;

	row->func_start = table->span.addr + func.start;
	return find_row(table, abi, &func, pc, row);
}
