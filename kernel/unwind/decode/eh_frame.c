// SPDX-License-Identifier: GPL-2.0
/*
 * Find the .eh_frame records of the function at an address: its frame description
 * entry (FDE), through the index in .eh_frame_hdr, and then its common information
 * entry (CIE).
 *
 * The tables may be hostile, and may change at any time. Nothing here takes a lock
 * or allocates.
 */
#include "eh_frame_internal.h"

/* Size of the first read, which covers most records. */
#define USUAL_CIE_SIZE		32
#define USUAL_FDE_SIZE		64

/* What .eh_frame_hdr starts with. Then come the address of .eh_frame, and the number of entries. */
struct hdr_head {
	u8	version;
	u8	section_encoding;
	u8	count_encoding;
	u8	index_encoding;
};

/* The longest useful augmentation string is "zPLRSBG". */
#define MAX_AUGMENTATION	7

/* Encodings of the search table: 32 or 64 bits, relative to .eh_frame_hdr. */
#define INDEX_ENCODING		(DW_EH_PE_datarel | DW_EH_PE_sdata4)
#define WIDE_INDEX_ENCODING	(DW_EH_PE_datarel | DW_EH_PE_sdata8)

/* About how many instructions a lookup takes, besides its call frame instructions. */
#define WORK_PER_LOOKUP		1400
#define WORK_PER_PIVOT		60

/* Arithmetic on the addresses of a 32-bit task wraps at 32 bits. */
static unsigned long wrap(const struct unwind_abi *abi, u64 addr)
{
	return abi->word_size == sizeof(u32) ? (u32)addr : addr;
}

static noinline u64 read_unusual_number(struct unwind_reader *reader,
					const struct unwind_abi *abi, u8 encoding)
{
	/* Aligned pointers have leading padding. No known toolchain emits them. */
	if ((encoding & DW_EH_PE_BASE) == DW_EH_PE_aligned)
		goto decline;

	switch (encoding & DW_EH_PE_FORMAT) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_signed:
		return unwind_read_unsigned(reader, abi->word_size);
	case DW_EH_PE_uleb128:
		return unwind_read_uleb128(reader);
	case DW_EH_PE_udata2:
		return unwind_read_unsigned(reader, 2);
	case DW_EH_PE_udata4:
		return unwind_read_unsigned(reader, 4);
	case DW_EH_PE_sleb128:
		return unwind_read_sleb128(reader);
	case DW_EH_PE_sdata2:
		return unwind_read_signed(reader, 2);
	case DW_EH_PE_sdata4:
		return unwind_read_signed(reader, 4);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return unwind_read_unsigned(reader, 8);
	}
decline:
	unwind_reader_fail(reader, -EOPNOTSUPP);
	return 0;
}

/* Read a number in the format of @encoding, without adding the base. */
static __always_inline u64 read_number(struct unwind_reader *reader,
				       const struct unwind_abi *abi, u8 encoding)
{
	if (likely(encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4)))
		return unwind_read_signed(reader, 4);
	return read_unusual_number(reader, abi, encoding);
}

/* Read an encoded code address. */
unsigned long eh_frame_read_address(struct unwind_reader *reader, const struct unwind_abi *abi,
				    u8 encoding)
{
	u64 base = 0;

	if ((encoding & ~DW_EH_PE_FORMAT) == DW_EH_PE_pcrel)
		base = reader->span->addr + reader->pos;
	else if (encoding & ~DW_EH_PE_FORMAT)
		unwind_reader_fail(reader, -EOPNOTSUPP);

	return wrap(abi, base + read_number(reader, abi, encoding));
}

/* Return: the size of a field of the header, or 0 if no linker gives one that @encoding. */
static u32 hdr_field_size(u8 encoding)
{
	switch (encoding & (DW_EH_PE_FORMAT & ~DW_EH_PE_signed)) {
	case DW_EH_PE_udata4:
		return 4;
	case DW_EH_PE_udata8:
		return 8;
	default:
		return 0;
	}
}

/* Read a signed field of @size bytes, 4 or 8, which is known to lie within the header. */
static __always_inline int read_member(struct unwind_memory *mem, const struct unwind_abi *abi,
				       unsigned long addr, u32 size, s64 *value)
{
	int err = unwind_read(mem, value, addr, size);

	if (!err)
		*value = sign_extend64(unwind_load(value, size, abi->big_endian),
				       size * BITS_PER_BYTE - 1);
	return err;
}

/**
 * eh_frame_open - check an .eh_frame_hdr section
 * @table: receives what eh_frame_find() needs
 * @mem: the memory that holds the object
 * @abi: the ABI of the object
 * @image: all its segments. Nothing outside is ever read, unless it has the largest size: then
 *	   the object may be larger still, and @mem alone knows its bounds.
 * @hdr: its PT_GNU_EH_FRAME segment
 *
 * Return: 0, -EOPNOTSUPP if there is no index of a supported kind, -EINVAL for a
 * malformed header, or the error of a read.
 */
int eh_frame_open(struct eh_frame_table *table, struct unwind_memory *mem,
		  const struct unwind_abi *abi, const struct unwind_span *image,
		  const struct unwind_span *hdr)
{
	const unsigned long hdr_offset = hdr->addr - image->addr;
	const bool is_huge = image->size == U32_MAX;
	u32 section_size = 0, count_size, count_offset, index_offset, entry_size;
	struct unwind_span records = *image;
	struct hdr_head head;
	s64 value;
	int err;

	if (!is_huge && (hdr_offset > image->size || hdr->size > image->size - hdr_offset))
		return -EINVAL;

	/* No &struct unwind_reader here: its buffer would raise the worst-case stack usage. */
	err = unwind_span_read(mem, hdr, 0, &head, sizeof(head));
	if (err)
		return err;

	count_size = hdr_field_size(head.count_encoding);
	if (head.version != EH_FRAME_HDR_VERSION || !count_size ||
	    (head.count_encoding & ~DW_EH_PE_FORMAT) ||
	    (head.index_encoding != INDEX_ENCODING && head.index_encoding != WIDE_INDEX_ENCODING))
		return -EOPNOTSUPP;

	if (head.section_encoding != DW_EH_PE_omit) {
		section_size = hdr_field_size(head.section_encoding);
		if (!section_size)
			return -EOPNOTSUPP;
	}

	count_offset = sizeof(head) + section_size;
	index_offset = count_offset + count_size;
	if (index_offset > hdr->size)
		return -EINVAL;

	/* The address of .eh_frame is needed only if offsets in the image cannot reach it. */
	if (is_huge) {
		if ((head.section_encoding & ~DW_EH_PE_FORMAT) != DW_EH_PE_pcrel)
			return -EOPNOTSUPP;

		err = read_member(mem, abi, hdr->addr + sizeof(head), section_size, &value);
		if (err)
			return err;
		records.addr = hdr->addr + sizeof(head) + value;
	}

	entry_size = head.index_encoding == INDEX_ENCODING ? sizeof(struct eh_frame_entry) :
							     sizeof(struct eh_frame_wide_entry);
	err = read_member(mem, abi, hdr->addr + count_offset, count_size, &value);
	if (err)
		return err;
	if ((u64)value > (hdr->size - index_offset) / entry_size)
		return -EINVAL;

	*table = (struct eh_frame_table) {
		.span		= records,
		.base		= hdr->addr,
		.nr_fdes	= value,
		.index_offset	= index_offset,
		.is_wide	= head.index_encoding == WIDE_INDEX_ENCODING,
	};
	return 0;
}

/*
 * Return: the number of the entry from which a search of a large index is to go on, and in @count
 * over how many; or a read's error.
 *
 * Until a page's worth is left, each step would have to look up another page. But every search
 * compares with the same few entries there, the pivots, so those are cached.
 */
static noinline long bisect_pivots(const struct eh_frame_table *table, struct unwind_memory *mem,
				   const struct unwind_abi *abi, s64 target, u32 *count,
				   struct eh_frame_scratch *scratch)
{
	const u32 size = table->is_wide ? sizeof(s64) : sizeof(s32);
	s64 *func_start = &scratch->entry.func_start;
	u32 first = 0;

	for (; *count > EH_FRAME_PIVOT_GAP; *count -= *count / 2) {
		u32 middle = first + *count / 2;
		unsigned long addr = table->base + table->index_offset + middle * 2 * size;

		unwind_spend(mem, WORK_PER_PIVOT);
		if (!scratch->cache->load_pivot(scratch, middle, func_start)) {
			int err = read_member(mem, abi, addr, size, func_start);

			if (err)
				return err;
			scratch->cache->store_pivot(scratch, middle, *func_start);
		}
		first = *func_start <= target ? middle : first;
	}
	return first;
}

/* Find the last of @count entries at @first that starts at or before @target. */
static __always_inline int bisect_entries(struct unwind_memory *mem, const struct unwind_abi *abi,
					  unsigned long first, u32 count, s64 target,
					  struct eh_frame_wide_entry *entry, u32 size)
{
	int err;

	for (; count > 1; count -= count / 2) {
		unsigned long middle = first + count / 2 * 2 * size;

		err = read_member(mem, abi, middle, size, &entry->func_start);
		if (err)
			return err;
		first = entry->func_start <= target ? middle : first;
	}

	err = read_member(mem, abi, first, size, &entry->func_start) ?:
	      read_member(mem, abi, first + size, size, &entry->fde);
	return err ?: entry->func_start <= target ? 0 : -ENOENT;
}

static noinline int bisect_hdr(const struct eh_frame_table *table, struct unwind_memory *mem,
			       const struct unwind_abi *abi, s64 target,
			       struct eh_frame_scratch *scratch)
{
	const unsigned long index = table->base + table->index_offset;
	struct eh_frame_wide_entry *entry = &scratch->entry;
	u32 count = table->nr_fdes;
	long first = scratch->cache ? bisect_pivots(table, mem, abi, target, &count, scratch) : 0;

	if (first < 0)
		return first;
	if (unlikely(table->is_wide))
		return bisect_entries(mem, abi, index + first * sizeof(*entry), count, target,
				      entry, sizeof(s64));
	return bisect_entries(mem, abi, index + first * sizeof(struct eh_frame_entry), count,
			      target, entry, sizeof(s32));
}

/* The same for an index that the kernel has built, which is trusted. */
static int bisect_built(const struct eh_frame_table *table, s64 target,
			struct eh_frame_wide_entry *entry)
{
	const struct eh_frame_entry *first = table->built;

	for (u32 count = table->nr_fdes; count > 1; count -= count / 2)
		first += first[count / 2].func_start <= target ? count / 2 : 0;

	*entry = (struct eh_frame_wide_entry) { first->func_start, first->fde };
	return entry->func_start <= target ? 0 : -ENOENT;
}

/* Confine @reader to the record at @offset. Return: its ID, which is 0 for a CIE. */
static __always_inline u32 enter_record(struct unwind_reader *reader, u64 offset)
{
	u32 length;

	unwind_reader_skip(reader, offset);
	length = unwind_read_unsigned(reader, sizeof(u32));
	if (unlikely(length == EH_FRAME_LENGTH_64))
		unwind_reader_fail(reader, -EOPNOTSUPP);

	unwind_reader_limit(reader, length);
	if (unlikely(length > EH_FRAME_MAX_RECORD_SIZE))
		unwind_reader_fail(reader, -E2BIG);

	return unwind_read_unsigned(reader, sizeof(u32));
}

/* Read the data that the @letters after a CIE's "z" announce. */
static void read_augmentation(struct eh_frame_func *func, const char *letters)
{
	struct unwind_reader *reader = &func->cie;
	u64 size = unwind_read_uleb128(reader);
	u32 start = reader->pos;

	for (; *letters; letters++) {
		switch (*letters) {
		case 'R':
			func->encoding = unwind_read_u8(reader);
			break;
		case 'P':	/* the personality routine */
			read_number(reader, func->abi, unwind_read_u8(reader));
			break;
		case 'L':	/* the encoding of language-specific data */
			unwind_read_u8(reader);
			break;
		case 'S':
			func->is_signal = true;
			break;
		case 'B':	/* arm64: the RA is signed with the B key */
		case 'G':	/* arm64: the frame has memory tags */
			break;
		default:
			unwind_reader_fail(reader, -EOPNOTSUPP);
		}
	}

	if (reader->pos - start > size)
		unwind_reader_fail(reader, -EINVAL);
	unwind_reader_skip(reader, size - (reader->pos - start));
}

/* Read the CIE at @offset, up to its instructions. */
static int read_cie(struct eh_frame_func *func, u64 offset)
{
	struct unwind_reader *reader = &func->cie;
	char augmentation[MAX_AUGMENTATION + 1];
	u64 code_align, ra_column;
	s64 data_align;
	u8 version;

	if (enter_record(reader, offset))
		return unwind_reader_fail(reader, -EINVAL);

	version = unwind_read_u8(reader);
	if (version != 1 && version != 3 && version != 4)
		return unwind_reader_fail(reader, -EOPNOTSUPP);

	for (u32 i = 0; (augmentation[i] = unwind_read_u8(reader));) {
		if (unlikely(i == MAX_AUGMENTATION))
			return unwind_reader_fail(reader, -EOPNOTSUPP);
		i = array_index_nospec(i + 1, sizeof(augmentation));
	}

	/* The sizes of an address and of a segment selector. */
	if (version == 4 &&
	    (unwind_read_u8(reader) != func->abi->word_size || unwind_read_u8(reader)))
		return unwind_reader_fail(reader, -EOPNOTSUPP);

	code_align = unwind_read_uleb128(reader);
	data_align = unwind_read_sleb128(reader);
	ra_column = version == 1 ? unwind_read_u8(reader) : unwind_read_uleb128(reader);
	if (code_align != (u32)code_align || !unwind_offset_fits(data_align) ||
	    !unwind_reg_fits(ra_column))
		return unwind_reader_fail(reader, -EOPNOTSUPP);

	func->code_align = code_align;
	func->data_align = data_align;
	func->ra_column = ra_column;
	func->encoding = DW_EH_PE_absptr;
	func->is_signal = false;
	func->has_augmentation = augmentation[0] == 'z';

	if (func->has_augmentation)
		read_augmentation(func, augmentation + 1);
	else if (augmentation[0])
		unwind_reader_fail(reader, -EOPNOTSUPP);
	return reader->err;
}

/* Read the FDE at @offset in @span and its CIE, up to their instructions. */
int eh_frame_read_fde(struct eh_frame_func *func, struct unwind_memory *mem,
		      const struct unwind_abi *abi, const struct unwind_span *span, u64 offset)
{
	struct unwind_reader *reader = &func->fde;
	u32 cie_distance;
	int err;

	func->abi = abi;
	unwind_reader_init(&func->fde, mem, abi, span, 0, USUAL_FDE_SIZE);
	unwind_reader_init(&func->cie, mem, abi, span, 0, USUAL_CIE_SIZE);

	cie_distance = enter_record(reader, offset);
	if (!cie_distance)
		return unwind_reader_fail(reader, -EINVAL);

	err = read_cie(func, (u64)reader->pos - sizeof(cie_distance) - cie_distance);
	if (err)
		return err;

	func->start = eh_frame_read_address(reader, abi, func->encoding);
	func->size = wrap(abi, read_number(reader, abi, func->encoding));
	if (func->has_augmentation)
		unwind_reader_skip(reader, unwind_read_uleb128(reader));

	return reader->err;
}

/**
 * eh_frame_find - look an address up in .eh_frame
 * @table: from eh_frame_open() or eh_frame_build_index()
 * @mem: the memory that holds the object
 * @abi: the ABI of the object
 * @pc: the address
 * @row: receives the result
 * @scratch: working memory, in which the caller has set &eh_frame_scratch.cache
 *
 * Return: 0, -ENOENT if no function covers @pc, -EOPNOTSUPP if a rule cannot express
 * the row, -EINVAL for a malformed table, -E2BIG past a limit, or the error of a read.
 */
int eh_frame_find(const struct eh_frame_table *table, struct unwind_memory *mem,
		  const struct unwind_abi *abi, unsigned long pc, struct unwind_row *row,
		  struct eh_frame_scratch *scratch)
{
	const unsigned long base = table->base;
	s64 target = eh_frame_distance(abi, base, pc);
	struct eh_frame_wide_entry *entry = &scratch->entry;
	struct eh_frame_func *func = &scratch->func;
	int err;

	scratch->wants_checkpoints = false;

	err = unwind_spend(mem, WORK_PER_LOOKUP);
	if (err)
		return err;
	if (!table->nr_fdes)
		return -ENOENT;

	err = table->built ? bisect_built(table, target, entry) :
			     bisect_hdr(table, mem, abi, target, scratch);
	if (err)
		return err;

	err = eh_frame_read_fde(func, mem, abi, &table->span,
				(u64)base - table->span.addr + entry->fde);
	if (err)
		return err;
	if (func->start != wrap(abi, base + entry->func_start))
		return -EINVAL;
	if (pc - func->start >= func->size)
		return -ENOENT;

	return eh_frame_run_cfi(scratch, pc, row);
}
