// SPDX-License-Identifier: GPL-2.0
/*
 * usage: round_trip SEED TABLES
 *
 * Make up tables of rules, encode each as SFrame and as .eh_frame with a random choice
 * among equivalent encodings, and require that every row decodes to its rule.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../tests/builder.h"

#define MAX_FUNCS	20
#define MAX_ROWS	40
#define MAX_ROW_SIZE	64

/*
 * Functions lie up to 1 GiB from their table, and an i386 table keeps only the low 32 bits of
 * an address. With the table here, no function wraps around at 4 GiB, which a real one cannot
 * do either. A fixed address also makes a run depend on its seed alone.
 */
#define BUFFER_ADDRESS	0x180000000UL
#define BUFFER_SIZE	(MAX_FUNCS * (MAX_ROWS + 1) * MAX_ROW_SIZE)

struct func {
	s32			start;
	u32			size;
	u32			nr_rows;
	/* There is one offset more than there are rows: the size. */
	u32			offsets[MAX_ROWS + 1];
	struct unwind_rule	rules[MAX_ROWS];
	/* Only a flexible FDE can describe it. */
	bool			is_flex;
};

static const struct unwind_abi *abi;
static struct func funcs[MAX_FUNCS];
static u32 nr_funcs;
static unsigned long nr_lookups;

static struct unwind_memory mem = UNWIND_KERNEL_MEMORY;
static struct eh_frame_scratch scratch;
static u8 *buffer;

static u32 below(u32 limit)
{
	return random() % limit;
}

/* Small and large numbers are equally likely. */
static u32 of_any_size(u32 max_bits)
{
	return below(2 << below(max_bits));
}

static s32 random_offset(void)
{
	return (below(2) ? 8 : -8) * (s32)(1 + of_any_size(24));
}

static struct unwind_loc random_loc(bool is_flex)
{
	switch (below(is_flex ? 4 : 2)) {
	case 0:
		return (struct unwind_loc) {};
	case 1:
		return unwind_at_cfa(random_offset());
	case 2:
		return (struct unwind_loc) { random_offset(), UNWIND_AT_REG, below(100) };
	default:
		return (struct unwind_loc) { random_offset(), UNWIND_IN_REG, below(100) };
	}
}

static struct unwind_rule random_rule(bool is_flex)
{
	struct unwind_rule rule = {
		.cfa.reg	= is_flex ? below(100) : below(2) ? abi->sp : abi->fp,
		.cfa.offset	= is_flex ? random_offset() : abs(random_offset()),
		.ra		= random_loc(is_flex),
		.fp		= random_loc(is_flex),
	};

	if (!below(20))
		return (struct unwind_rule) { .flags = UNWIND_RULE_OUTERMOST };

	if (!abi->has_link_register && (!is_flex || rule.ra.how == UNWIND_SAME))
		rule.ra = unwind_at_cfa(-abi->word_size);
	/* Only s390's default FDEs can save the FP alone. */
	if (!is_flex && rule.ra.how == UNWIND_SAME && abi->sframe_abi != SFRAME_ABI_S390X)
		rule.fp = rule.ra;
	if (is_flex && below(2))
		rule.flags |= UNWIND_RULE_CFA_LOADED;
	if (abi->signs_ra && below(2))
		rule.flags |= UNWIND_RULE_RA_SIGNED;
	return rule;
}

static void make_up_funcs(bool may_flex)
{
	s32 start = -of_any_size(28);

	nr_funcs = 1 + below(MAX_FUNCS);
	for (struct func *func = funcs; func < funcs + nr_funcs; func++) {
		u32 row_bits = 1 + below(17);

		func->is_flex = may_flex && below(2);
		func->nr_rows = 1 + below(MAX_ROWS);
		for (u32 i = 0; i < func->nr_rows; i++) {
			func->rules[i] = i && !below(4) ? func->rules[below(i)] :
							  random_rule(func->is_flex);
			func->offsets[i + 1] = func->offsets[i] + 4 * (1 + of_any_size(row_bits));
		}
		func->start = start;
		func->size = func->offsets[func->nr_rows];
		start += func->size + below(2);
	}
}

/* Return: the logarithm of a size that holds @bits, and maybe more than it need. */
static u8 size_log2_for(u32 bits)
{
	u8 least = bits <= 0xff ? 0 : bits <= 0xffff ? 1 : 2;

	return least + below(SFRAME_MAX_SIZE_LOG2 + 1 - least);
}

static void add_word(struct test_fre *fre, s32 word)
{
	fre->words[fre->nr_words++] = word;
}

static void add_loc(struct test_fre *fre, bool is_flex, const struct unwind_loc *loc)
{
	if (is_flex && loc->how != UNWIND_SAME)
		add_word(fre, loc->reg << SFRAME_FLEX_REG_SHIFT |
			      (loc->how != UNWIND_AT_CFA ? SFRAME_FLEX_FROM_REG : 0) |
			      (loc->how != UNWIND_IN_REG ? SFRAME_FLEX_LOADED : 0));
	add_word(fre, loc->offset);
}

static struct test_fre encode_fre(const struct unwind_rule *rule, bool is_flex, u32 start)
{
	struct test_fre fre = { .start = start };
	u32 bits = 0;

	if (rule->flags & UNWIND_RULE_OUTERMOST)
		return fre;

	if (is_flex)
		add_word(&fre, rule->cfa.reg << SFRAME_FLEX_REG_SHIFT | SFRAME_FLEX_FROM_REG |
			       (rule->flags & UNWIND_RULE_CFA_LOADED ? SFRAME_FLEX_LOADED : 0));
	add_word(&fre, abi->sframe_abi == SFRAME_ABI_S390X ? (rule->cfa.offset - 160) / 8 :
							     rule->cfa.offset);
	if ((is_flex || abi->has_link_register) && (rule->ra.how || rule->fp.how))
		add_loc(&fre, is_flex, &rule->ra);
	if (rule->fp.how)
		add_loc(&fre, is_flex, &rule->fp);

	for (u32 i = 0; i < fre.nr_words; i++)
		bits |= abs(fre.words[i]) << 1;
	fre.info = FIELD_PREP(SFRAME_FRE_WORD_SIZE_LOG2, size_log2_for(bits)) |
		   (rule->cfa.reg == abi->sp ? SFRAME_FRE_CFA_FROM_SP : 0) |
		   (rule->flags & UNWIND_RULE_RA_SIGNED ? SFRAME_FRE_RA_SIGNED : 0);
	return fre;
}

static struct unwind_span encode_sframe(void *buf, u8 version)
{
	static struct test_fre fres[MAX_FUNCS][MAX_ROWS];
	struct test_sframe_func fdes[MAX_FUNCS];
	struct test_sframe table = {
		.version	 = version,
		.flags		 = SFRAME_F_FDE_SORTED | below(2) * SFRAME_F_FDE_FUNC_START_PCREL,
		.fixed_ra_offset = abi->has_link_register ? 0 : -8,
		.aux_header_size = below(8),
		.nr_funcs	 = nr_funcs,
		.funcs		 = fdes,
	};

	for (u32 i = 0; i < nr_funcs; i++) {
		const struct func *func = &funcs[i];

		for (u32 j = 0; j < func->nr_rows; j++)
			fres[i][j] = encode_fre(&func->rules[j], func->is_flex, func->offsets[j]);
		fdes[i] = (struct test_sframe_func) {
			func->start, func->size, size_log2_for(func->size), func->is_flex,
			.nr_fres = func->nr_rows, fres[i],
		};
	}

	return build_sframe(buf, abi, &table);
}

static void put_advance(struct builder *b, u32 delta)
{
	u8 size_log2 = size_log2_for(delta);

	if (delta <= DW_CFA_OPERAND && below(2)) {
		put_int(b, DW_CFA_advance_loc | delta, 1);
		return;
	}
	put_int(b, DW_CFA_advance_loc1 + size_log2, 1);
	put_int(b, delta, 1 << size_log2);
}

static void put_expr(struct builder *b, u8 reg, s32 offset, bool loaded)
{
	u32 length_pos = b->pos++;

	put_int(b, reg < 32 ? DW_OP_breg0 + reg : DW_OP_bregx, 1);
	if (reg >= 32)
		put_uleb128(b, reg);
	put_sleb128(b, offset);
	if (loaded)
		put_int(b, DW_OP_deref, 1);
	put_int_at(b, length_pos, b->pos - length_pos - 1, 1);
}

static void put_op(struct builder *b, u8 op, u8 reg)
{
	put_int(b, op, 1);
	put_uleb128(b, reg);
}

static void put_cfa(struct builder *b, const struct unwind_rule *rule)
{
	bool loaded = rule->flags & UNWIND_RULE_CFA_LOADED;

	if (loaded || !below(4)) {
		put_int(b, DW_CFA_def_cfa_expression, 1);
		put_expr(b, rule->cfa.reg, rule->cfa.offset, loaded);
	} else if (rule->cfa.offset < 0 || below(2)) {
		put_op(b, DW_CFA_def_cfa_sf, rule->cfa.reg);
		put_sleb128(b, rule->cfa.offset / -abi->word_size);
	} else {
		put_op(b, DW_CFA_def_cfa_register, rule->cfa.reg);
		put_int(b, DW_CFA_def_cfa_offset, 1);
		put_uleb128(b, rule->cfa.offset);
	}
}

static void put_loc(struct builder *b, u8 reg, const struct unwind_loc *loc)
{
	if (loc->how == UNWIND_SAME) {
		put_op(b, below(2) ? DW_CFA_same_value : DW_CFA_restore_extended, reg);
	} else if (loc->how != UNWIND_AT_CFA) {
		put_op(b, loc->how == UNWIND_AT_REG ? DW_CFA_expression : DW_CFA_val_expression,
		       reg);
		put_expr(b, loc->reg, loc->offset, false);
	} else if (loc->offset < 0 && below(2)) {
		put_int(b, DW_CFA_offset | reg, 1);
		put_uleb128(b, loc->offset / -abi->word_size);
	} else {
		put_op(b, DW_CFA_offset_extended_sf, reg);
		put_sleb128(b, loc->offset / -abi->word_size);
	}
}

static void put_change(struct builder *b, const struct unwind_rule *old,
		       const struct unwind_rule *new)
{
	if ((old->flags ^ new->flags) & UNWIND_RULE_RA_SIGNED)
		put_int(b, DW_CFA_AARCH64_negate_ra_state, 1);
	if (new->flags & UNWIND_RULE_OUTERMOST) {
		put_op(b, DW_CFA_undefined, abi->ra);
		return;
	}
	put_cfa(b, new);
	put_loc(b, abi->ra, &new->ra);
	put_loc(b, abi->fp, &new->fp);
}

static struct bytes encode_program(u8 *buf, const struct func *func, u32 code_align)
{
	const struct unwind_rule *old = &(struct unwind_rule) {};
	struct builder b = { abi, buf };

	for (u32 i = 0; i < func->nr_rows; i++) {
		const struct unwind_rule *rule = &func->rules[i];

		put_change(&b, old, rule);
		/* A detour that must leave no trace. */
		if (!below(4)) {
			put_int(&b, DW_CFA_remember_state, 1);
			put_change(&b, rule, &func->rules[below(func->nr_rows)]);
			put_int(&b, DW_CFA_restore_state, 1);
		}
		put_advance(&b, (func->offsets[i + 1] - func->offsets[i]) / code_align);
		old = rule;
	}
	return (struct bytes) { buf, b.pos };
}

static struct unwind_span encode_eh_frame(void *buf, struct unwind_span *hdr)
{
	static const u8 encodings[] = {
		DW_EH_PE_absptr, DW_EH_PE_uleb128, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
		DW_EH_PE_pcrel | DW_EH_PE_sdata8, DW_EH_PE_pcrel | DW_EH_PE_sleb128,
	};
	static u8 programs[MAX_FUNCS][MAX_ROWS * MAX_ROW_SIZE];
	const u8 *encoding = &encodings[below(ARRAY_SIZE(encodings))];
	struct test_fde fdes[MAX_FUNCS] = {};
	struct test_eh_frame table = {
		.version	= below(2) ? 1 : 3 + below(2),
		.letters	= "zR",
		.code_align	= 1 << below(3),
		.data_align	= -abi->word_size,
		.ra_column	= abi->ra,
		.augmentation	= { encoding, 1 },
		.encoding	= *encoding,
		.hdr_is_last	= below(2),
		.nr_fdes	= nr_funcs,
		.fdes		= fdes,
	};

	for (u32 i = 0; i < nr_funcs; i++) {
		fdes[i].start = funcs[i].start;
		fdes[i].size = funcs[i].size;
		fdes[i].program = encode_program(programs[i], &funcs[i], table.code_align);
	}
	return build_eh_frame(buf, abi, &table, hdr);
}

/* The cache applies a row's rule to all of it. Only an expression may make it smaller. */
static void check_extent(const struct unwind_row *row, unsigned long start,
			 const struct func *func, u32 index, u32 offset)
{
	if (row->start - start == func->offsets[index] &&
	    row->end - start == func->offsets[index + 1])
		return;
	if (row->start - start != offset || row->end - start != offset + 1)
		errx(1, "lookup %lu: the row has another extent", nr_lookups);
}

/* Exactly one of the tables is given. */
static void check_row(const struct sframe_table *sframe, const struct eh_frame_table *eh_frame,
		      const struct func *func, u32 index, u32 offset)
{
	unsigned long mask = abi->word_size == 4 ? 0xffffffff : ~0UL;
	unsigned long start = (sframe ? sframe->span.addr : eh_frame->span.addr) + func->start;
	struct unwind_rule rule = func->rules[index];
	struct unwind_row row;
	int err;

	if (sframe && !(rule.flags & UNWIND_RULE_OUTERMOST))
		rule.aux.how = UNWIND_LOST;

	err = sframe ? sframe_find(sframe, &mem, abi, start + offset, &row) :
		       eh_frame_find(eh_frame, &mem, abi, (start + offset) & mask, &row, &scratch);
	if (err || row.func_start != (start & mask) || memcmp(&row.rule, &rule, sizeof(rule)))
		errx(1, "%s: lookup %lu, of row %u for machine %d: %s",
		     sframe ? "SFrame" : ".eh_frame", nr_lookups, index, abi->elf_machine,
		     err ? strerror(-err) : "another rule");
	check_extent(&row, start & mask, func, index, offset);
	nr_lookups++;
}

static void check_rows(const struct sframe_table *sframe, const struct eh_frame_table *eh_frame)
{
	for (const struct func *func = funcs; func < funcs + nr_funcs; func++) {
		for (u32 i = 0; i < func->nr_rows; i++) {
			check_row(sframe, eh_frame, func, i, func->offsets[i]);
			check_row(sframe, eh_frame, func, i, func->offsets[i + 1] - 1);
		}
	}
}

static void round_trip(void)
{
	u8 version = SFRAME_VERSION_2 + below(2);
	struct eh_frame_table eh_frame;
	struct unwind_span span, hdr;
	struct sframe_table sframe;
	u8 *buf = buffer + below(MAX_ROW_SIZE);

	abi = test_abis[below(ARRAY_SIZE(test_abis))];
	make_up_funcs(version == SFRAME_VERSION_3);

	span = encode_eh_frame(buf, &hdr);
	if (eh_frame_open(&eh_frame, &mem, abi, &span, &hdr))
		errx(1, "eh_frame_open() fails");
	check_rows(NULL, &eh_frame);

	if (!abi->sframe_abi)
		return;

	span = encode_sframe(buf, version);
	if (sframe_open(&sframe, &mem, abi, &span))
		errx(1, "sframe_open() fails");
	check_rows(&sframe, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 3 || atoi(argv[2]) <= 0)
		errx(2, "usage: round_trip SEED TABLES");

	buffer = mmap((void *)BUFFER_ADDRESS, BUFFER_SIZE, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (buffer == MAP_FAILED)
		err(1, "mmap");

	srandom(atoi(argv[1]));
	for (int i = atoi(argv[2]); i; i--)
		round_trip();
	printf("%lu lookups\n", nr_lookups);
	return 0;
}
