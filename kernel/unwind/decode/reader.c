// SPDX-License-Identifier: GPL-2.0
/*
 * The slow paths of the decoders' buffered reader.
 */
#include <linux/minmax.h>
#include <linux/sizes.h>

#include "reader.h"

/* Fill the buffer from the current position, with at least @needed bytes: at most 8. */
void unwind_reader_refill(struct unwind_reader *reader, u32 needed)
{
	u32 left_in_page, len;
	int err;

	if (!unwind_reader_expect(reader, needed))
		goto fail;

	/* Do not read ahead into a page that may be unmapped, or cold. */
	left_in_page = SZ_4K - (reader->span->addr + reader->pos) % SZ_4K;
	len = min(reader->chunk, left_in_page);
	len = min(len, reader->end - reader->pos);
	len = min_t(u32, max(len, needed), sizeof(reader->buf));

	err = unwind_span_read(reader->mem, reader->span, reader->pos, reader->buf, len);
	if (err) {
		unwind_reader_fail(reader, err);
		goto fail;
	}

	reader->buf_pos = reader->pos;
	reader->buf_len = len;
	reader->chunk = sizeof(reader->buf);
	return;
fail:
	memset(reader->buf, 0, sizeof(u64));
}

/* Read the rest of a LEB128 number that goes on after its @first byte. */
u64 unwind_read_long_leb128(struct unwind_reader *reader, u8 first, bool is_signed)
{
	u64 value = first & ~LEB128_MORE;

	for (unsigned int shift = LEB128_BITS; shift < 64; shift += LEB128_BITS) {
		u8 byte = unwind_read_u8(reader);

		value |= (u64)(byte & ~LEB128_MORE) << shift;
		if (byte & LEB128_MORE)
			continue;
		if (is_signed && shift + LEB128_BITS < 64)
			return sign_extend64(value, shift + LEB128_BITS - 1);
		return value;
	}

	unwind_reader_fail(reader, -EINVAL);
	return 0;
}
