/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Write SFrame and .eh_frame tables for tests, here and in tools/testing/unwind.
 * Nothing is checked: a test provides enough room, and may want a malformed table.
 */
#ifndef _KERNEL_UNWIND_TESTS_BUILDER_H
#define _KERNEL_UNWIND_TESTS_BUILDER_H

#include <linux/bitfield.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "../decode/eh_frame.h"
#include "../decode/eh_frame_format.h"
#include "../decode/sframe.h"
#include "../decode/sframe_format.h"
#include "abis.h"

struct builder {
	const struct unwind_abi	*abi;
	u8			*buf;
	u32			pos;
};

struct bytes {
	const u8	*data;
	u32		size;
};

#define BYTES(...)	{ (const u8[]) { __VA_ARGS__ }, sizeof((u8[]) { __VA_ARGS__ }) }

static inline void put_int_at(struct builder *b, u32 pos, u64 value, u32 size)
{
	for (u32 i = 0; i < size; i++)
		b->buf[pos + (b->abi->big_endian ? size - 1 - i : i)] = value >> (8 * i);
}

static inline void put_int(struct builder *b, u64 value, u32 size)
{
	put_int_at(b, b->pos, value, size);
	b->pos += size;
}

static inline void put_bytes(struct builder *b, struct bytes bytes)
{
	for (u32 i = 0; i < bytes.size; i++)
		put_int(b, bytes.data[i], 1);
}

static inline void put_uleb128(struct builder *b, u64 value)
{
	for (; value > 0x7f; value >>= 7)
		put_int(b, value | 0x80, 1);
	put_int(b, value, 1);
}

static inline void put_sleb128(struct builder *b, s64 value)
{
	for (; value < -0x40 || value >= 0x40; value >>= 7)
		put_int(b, value | 0x80, 1);
	put_int(b, value & 0x7f, 1);
}

/* @info is without the number of words. */
struct test_fre {
	u32	start;
	u8	info;
	u8	nr_words;
	s32	words[7];
};

/* @start counts from the start of the table. */
struct test_sframe_func {
	s64			start;
	u32			size;
	u8			info;
	u8			type;
	u8			rep_size;
	u32			nr_fres;
	const struct test_fre	*fres;
};

struct test_sframe {
	u8				version;
	u8				flags;
	s8				fixed_fp_offset;
	s8				fixed_ra_offset;
	u8				aux_header_size;
	u32				nr_funcs;
	const struct test_sframe_func	*funcs;
};

static inline void put_fres(struct builder *b, u8 version, const struct test_sframe_func *func)
{
	if (version == SFRAME_VERSION_3) {
		put_int(b, func->nr_fres, 2);
		put_int(b, func->info, 1);
		put_int(b, func->type, 1);
		put_int(b, func->rep_size, 1);
	}

	for (u32 i = 0; i < func->nr_fres; i++) {
		const struct test_fre *fre = &func->fres[i];

		put_int(b, fre->start, 1 << (func->info & 3));
		put_int(b, fre->info | FIELD_PREP(SFRAME_FRE_NR_WORDS, fre->nr_words), 1);
		for (u32 j = 0; j < fre->nr_words; j++)
			put_int(b, fre->words[j],
				1 << FIELD_GET(SFRAME_FRE_WORD_SIZE_LOG2, fre->info));
	}
}

static inline void put_sframe_fde(struct builder *b, const struct test_sframe *table,
				  const struct test_sframe_func *func, u32 fres_offset)
{
	u32 base = table->flags & SFRAME_F_FDE_FUNC_START_PCREL ? b->pos : 0;

	put_int(b, func->start - base, table->version == SFRAME_VERSION_3 ? 8 : 4);
	put_int(b, func->size, 4);
	put_int(b, fres_offset, 4);
	if (table->version != SFRAME_VERSION_3) {
		put_int(b, func->nr_fres, 4);
		put_int(b, func->info, 1);
		put_int(b, func->rep_size, 1);
		put_int(b, 0, 2);
	}
}

/* Return: where in @buf the table is. */
static inline struct unwind_span build_sframe(void *buf, const struct unwind_abi *abi,
					      const struct test_sframe *table)
{
	u32 body = sizeof(struct sframe_header) + table->aux_header_size;
	u32 fdes_size = table->nr_funcs * (table->version == SFRAME_VERSION_3 ? 16 : 20);
	struct builder header = { abi, buf }, fdes = { abi, buf, body };
	struct builder fres = { abi, buf + body + fdes_size };
	u32 nr_fres = 0;

	for (u32 i = 0; i < table->nr_funcs; i++) {
		put_sframe_fde(&fdes, table, &table->funcs[i], fres.pos);
		put_fres(&fres, table->version, &table->funcs[i]);
		nr_fres += table->funcs[i].nr_fres;
	}

	put_int(&header, SFRAME_MAGIC, 2);
	put_int(&header, table->version, 1);
	put_int(&header, table->flags, 1);
	put_int(&header, abi->sframe_abi, 1);
	put_int(&header, table->fixed_fp_offset, 1);
	put_int(&header, table->fixed_ra_offset, 1);
	put_int(&header, table->aux_header_size, 1);
	put_int(&header, table->nr_funcs, 4);
	put_int(&header, nr_fres, 4);
	put_int(&header, fres.pos, 4);
	put_int(&header, 0, 4);
	put_int(&header, fdes_size, 4);

	return (struct unwind_span) { (unsigned long)buf, body + fdes_size + fres.pos };
}

/* @start counts from the start of the image. */
struct test_fde {
	s32		start;
	u32		size;
	struct bytes	augmentation;
	struct bytes	program;
};

/* One CIE and its FDEs. @encoding has to agree with @augmentation. */
struct test_eh_frame {
	u8			version;
	const char		*letters;
	u32			code_align;
	s32			data_align;
	u32			ra_column;
	struct bytes		augmentation;
	u8			encoding;
	struct bytes		program;
	bool			hdr_is_last;
	bool			hdr_is_wide;
	u32			nr_fdes;
	const struct test_fde	*fdes;
};

#define TEST_HDR_SIZE(nr_fdes)	(12 + 8 * (nr_fdes))

static inline void put_encoded(struct builder *b, u64 value, u8 encoding)
{
	u8 format = encoding & DW_EH_PE_FORMAT & ~DW_EH_PE_signed;

	if (encoding & DW_EH_PE_pcrel)
		value -= (unsigned long)b->buf + b->pos;

	if (format == DW_EH_PE_absptr)
		put_int(b, value, b->abi->word_size);
	else if (format != DW_EH_PE_uleb128)
		put_int(b, value, min(1 << (format - 1), 8));
	else if (encoding & DW_EH_PE_signed)
		put_sleb128(b, value);
	else
		put_uleb128(b, value);
}

/* Finish the record that began at @start. */
static inline void put_record_end(struct builder *b, const struct test_eh_frame *table, u32 start,
				  struct bytes augmentation, struct bytes program)
{
	if (table->letters[0] == 'z') {
		put_uleb128(b, augmentation.size);
		put_bytes(b, augmentation);
	}
	put_bytes(b, program);
	put_int_at(b, start, b->pos - start - 4, 4);
}

static inline void put_cie(struct builder *b, const struct test_eh_frame *table)
{
	u32 start = b->pos;

	put_int(b, 0, 8);
	put_int(b, table->version, 1);
	put_bytes(b, (struct bytes) { (const u8 *)table->letters, strlen(table->letters) + 1 });
	if (table->version == 4) {
		put_int(b, b->abi->word_size, 1);
		put_int(b, 0, 1);
	}
	put_uleb128(b, table->code_align);
	put_sleb128(b, table->data_align);
	if (table->version == 1)
		put_int(b, table->ra_column, 1);
	else
		put_uleb128(b, table->ra_column);
	put_record_end(b, table, start, table->augmentation, table->program);
}

/* Write the records, and with @index their entries for a header at @hdr. */
static inline void put_records(struct builder *b, const struct test_eh_frame *table,
			       struct builder *index, u32 hdr)
{
	u32 cie = b->pos;

	put_cie(b, table);
	for (u32 i = 0; i < table->nr_fdes; i++) {
		const struct test_fde *fde = &table->fdes[i];
		u32 start = b->pos;

		put_int(b, 0, 4);
		put_int(b, b->pos - cie, 4);
		put_encoded(b, (unsigned long)b->buf + fde->start, table->encoding);
		put_encoded(b, fde->size, table->encoding & DW_EH_PE_FORMAT);
		put_record_end(b, table, start, fde->augmentation, fde->program);

		if (index) {
			put_int(index, (s64)fde->start - hdr, table->hdr_is_wide ? 8 : 4);
			put_int(index, (s64)start - hdr, table->hdr_is_wide ? 8 : 4);
		}
	}
}

/* Return: where in @buf the image is, and in @hdr where its header is. */
static inline struct unwind_span build_eh_frame(void *buf, const struct unwind_abi *abi,
						const struct test_eh_frame *table,
						struct unwind_span *hdr)
{
	u32 hdr_size = TEST_HDR_SIZE(table->nr_fdes << table->hdr_is_wide);
	struct builder header = { abi, buf }, records = { abi, buf, hdr_size };
	u32 hdr_pos;

	if (table->hdr_is_last) {
		put_records(&header, table, NULL, 0);
		records.pos = 0;
	}
	hdr_pos = header.pos;

	put_int(&header, EH_FRAME_HDR_VERSION, 1);
	put_int(&header, DW_EH_PE_pcrel | DW_EH_PE_sdata4, 1);
	put_int(&header, DW_EH_PE_udata4, 1);
	put_int(&header,
		DW_EH_PE_datarel | (table->hdr_is_wide ? DW_EH_PE_sdata8 : DW_EH_PE_sdata4), 1);
	put_int(&header, records.pos - header.pos, 4);
	put_int(&header, table->nr_fdes, 4);
	put_records(&records, table, &header, hdr_pos);

	*hdr = (struct unwind_span) { (unsigned long)buf + hdr_pos, hdr_size };
	return (struct unwind_span) { (unsigned long)buf, max(header.pos, records.pos) };
}

#endif /* _KERNEL_UNWIND_TESTS_BUILDER_H */
