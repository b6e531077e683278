/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parse variable-length records out of a small buffer, so that each byte is read
 * once and checked against one bound.
 *
 * The first error sticks, and every value after it is zero. So a parser need only
 * look at &unwind_reader.err before it loops on a value or returns a result.
 */
#ifndef _KERNEL_UNWIND_READER_H
#define _KERNEL_UNWIND_READER_H

#include <linux/bitops.h>
#include <linux/unaligned.h>
#include <linux/unwind_rule.h>

#include "memory.h"

/**
 * struct unwind_reader - a position in a table
 * @mem: the memory that holds the table
 * @span: the table. Offsets count from its start.
 * @buf: a copy of part of the table. A speculative load can reach 7 bytes past it, so it
 *	 is followed by members that are no secret.
 * @pos: the offset of the next value. Parsers may set it to anything.
 * @end: the offset at which the record ends; 0 after an error
 * @buf_pos: the offset that @buf was filled from
 * @buf_len: how much of @buf is valid
 * @chunk: how much the next refill asks for
 * @err: the first error
 * @big_endian: the byte order of the table
 */
struct unwind_reader {
	struct unwind_memory		*mem;
	const struct unwind_span	*span;
	u8				buf[64] __aligned(8);
	u32				pos;
	u32				end;
	u32				buf_pos;
	u32				buf_len;
	u32				chunk;
	int				err;
	bool				big_endian;
};

void unwind_reader_refill(struct unwind_reader *reader, u32 needed);
u64 unwind_read_long_leb128(struct unwind_reader *reader, u8 first, bool is_signed);

/* @usual_size is a guess at the size of the record, and sets that of the first read. */
static inline void unwind_reader_init(struct unwind_reader *reader, struct unwind_memory *mem,
				      const struct unwind_abi *abi, const struct unwind_span *span,
				      u32 pos, u32 usual_size)
{
	reader->mem = mem;
	reader->span = span;
	reader->pos = pos;
	reader->end = span->size;
	reader->buf_pos = pos;
	reader->buf_len = 0;
	reader->chunk = usual_size;
	reader->err = 0;
	reader->big_endian = abi->big_endian;
}

/* Return: the first error, which is @err unless another came before it. */
static inline int unwind_reader_fail(struct unwind_reader *reader, int err)
{
	if (!reader->err)
		reader->err = err;
	reader->end = 0;
	reader->buf_len = 0;
	return reader->err;
}

/* Return: whether @len more bytes are in the record. It is an error if not. */
static inline bool unwind_reader_expect(struct unwind_reader *reader, u64 len)
{
	if (likely(reader->pos <= reader->end && len <= reader->end - reader->pos))
		return true;

	unwind_reader_fail(reader, -EINVAL);
	return false;
}

static inline void unwind_reader_skip(struct unwind_reader *reader, u64 len)
{
	if (unwind_reader_expect(reader, len))
		reader->pos += len;
}

/* End the record @len bytes from here. */
static inline void unwind_reader_limit(struct unwind_reader *reader, u64 len)
{
	if (!unwind_reader_expect(reader, len))
		return;

	reader->end = reader->pos + len;
	if (reader->buf_len > reader->end - reader->buf_pos)
		reader->buf_len = reader->end - reader->buf_pos;
}

/* Load an integer of 1, 2, 4 or 8 bytes from a copy of a table. */
static __always_inline u64 unwind_load(const void *p, u32 size, bool big_endian)
{
	switch (size) {
	case 1:
		return *(const u8 *)p;
	case 2:
		return big_endian ? get_unaligned_be16(p) : get_unaligned_le16(p);
	case 4:
		return big_endian ? get_unaligned_be32(p) : get_unaligned_le32(p);
	default:
		return big_endian ? get_unaligned_be64(p) : get_unaligned_le64(p);
	}
}

static __always_inline u64 unwind_read_unsigned(struct unwind_reader *reader, u32 size)
{
	u32 index = reader->pos - reader->buf_pos;

	if (unlikely((u64)index + size > reader->buf_len)) {
		unwind_reader_refill(reader, size);
		index = 0;
	}
	reader->pos += size;

	/*
	 * The table chooses the index, so bound it under speculation too. This runs for every
	 * byte, and one AND is cheaper than array_index_nospec().
	 */
	OPTIMIZER_HIDE_VAR(index);
	index %= sizeof(reader->buf);
	return unwind_load(reader->buf + index, size, reader->big_endian);
}

static __always_inline s64 unwind_read_signed(struct unwind_reader *reader, u32 size)
{
	return sign_extend64(unwind_read_unsigned(reader, size), size * BITS_PER_BYTE - 1);
}

static __always_inline u8 unwind_read_u8(struct unwind_reader *reader)
{
	return unwind_read_unsigned(reader, 1);
}

#define LEB128_MORE	0x80
#define LEB128_BITS	7

static __always_inline u64 unwind_read_uleb128(struct unwind_reader *reader)
{
	u8 first = unwind_read_u8(reader);

	return first & LEB128_MORE ? unwind_read_long_leb128(reader, first, false) : first;
}

static __always_inline s64 unwind_read_sleb128(struct unwind_reader *reader)
{
	u8 first = unwind_read_u8(reader);

	if (first & LEB128_MORE)
		return unwind_read_long_leb128(reader, first, true);
	return sign_extend64(first, LEB128_BITS - 1);
}

/* A rule has room for an offset of 32 bits, and for a register number of 8. */
static inline bool unwind_offset_fits(s64 offset)
{
	return offset == (s32)offset;
}

static inline bool unwind_reg_fits(u64 reg)
{
	return reg < UNWIND_REG_NONE;
}

#endif /* _KERNEL_UNWIND_READER_H */
