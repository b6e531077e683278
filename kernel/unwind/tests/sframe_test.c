// SPDX-License-Identifier: GPL-2.0
/*
 * The SFrame decoder, on tables of every ABI.
 */
#include "decoder_test.h"

#define SORTED		SFRAME_F_FDE_SORTED
#define PCREL		SFRAME_F_FDE_FUNC_START_PCREL
#define FROM_SP		SFRAME_FRE_CFA_FROM_SP
#define WORDS_16	FIELD_PREP_CONST(SFRAME_FRE_WORD_SIZE_LOG2, 1)
#define WORDS_32	FIELD_PREP_CONST(SFRAME_FRE_WORD_SIZE_LOG2, 2)

#define FRE(at, bits, ...) \
	{ at, bits, sizeof((s32[]) { __VA_ARGS__ }) / sizeof(s32), { __VA_ARGS__ } }

/* Control words of a flexible FDE */
#define FLEX_REG(reg)	((reg) << 3 | 1)
#define FLEX_AT(reg)	((reg) << 3 | 3)
#define FLEX_AT_CFA	2
#define FLEX		.type = SFRAME_FDE_TYPE_FLEX

static const struct test_fre leaf_fre = FRE(0, FROM_SP, 8);

static struct test_sframe table_of(const struct unwind_abi *abi, u8 version,
				   const struct test_sframe_func *funcs, u32 nr_funcs)
{
	return (struct test_sframe) {
		.version	 = version,
		.flags		 = SORTED | PCREL,
		.fixed_ra_offset = abi->has_link_register ? 0 : -8,
		.nr_funcs	 = nr_funcs,
		.funcs		 = funcs,
	};
}

static struct test_sframe_func leaf_at(s64 start, u32 size)
{
	return (struct test_sframe_func) { start, size, .nr_fres = 1, .fres = &leaf_fre };
}

/* Open the table in @span, and look up the address @offset from its start. */
static int find_in(struct unwind_memory *mem, const struct unwind_abi *abi,
		   struct unwind_span span, long offset, struct unwind_row *row)
{
	struct sframe_table table;

	memset(row, 0xa5, sizeof(*row));
	return sframe_open(&table, mem, abi, &span) ?:
	       sframe_find(&table, mem, abi, span.addr + offset, row);
}

static int find(const struct unwind_abi *abi, struct unwind_span span, long offset,
		struct unwind_row *row)
{
	return find_in(&kernel_memory, abi, span, offset, row);
}

/* Return: the CFA's offset in a row for x86-64, or the error. */
static int cfa_at(struct unwind_span span, long offset)
{
	struct unwind_row row;

	return find(X86_64, span, offset, &row) ?: row.rule.cfa.offset;
}

/* Return: the start of the function around @offset, or the error. */
static long func_at(const struct unwind_abi *abi, struct unwind_span span, long offset)
{
	struct unwind_row row;

	return find(abi, span, offset, &row) ?: (long)(row.func_start - span.addr);
}

static struct unwind_span build_func(void *buf, u8 version, const struct test_sframe_func *func)
{
	struct test_sframe table = table_of(X86_64, version, func, 1);

	return build_sframe(buf, X86_64, &table);
}

/* A function with one row, in both versions unless @version says which. */
static const struct row_case {
	const char		*name;
	const struct unwind_abi	*abi;
	struct test_fre		fre;
	struct unwind_rule	rule;
	int			err;
	u8			version, info, type;
	s8			fixed_fp_offset;
} row_cases[] = {
	{ "x86-64 leaf", X86_64, FRE(0, FROM_SP, 8), { CFA(7, 8), .ra = AT_CFA(-8) } },
	{ "x86-64 frame pointer", X86_64, FRE(0, 0, 16, -16),
	  { CFA(6, 16), .ra = AT_CFA(-8), .fp = AT_CFA(-16) } },
	{ "offset 0 is an offset", X86_64, FRE(0, FROM_SP, 16, 0),
	  { CFA(7, 16), .ra = AT_CFA(-8), .fp = AT_CFA(0) } },
	{ "16-bit words", X86_64, FRE(0, FROM_SP | WORDS_16, 0x1238, -0x200),
	  { CFA(7, 0x1238), .ra = AT_CFA(-8), .fp = AT_CFA(-0x200) } },
	{ "32-bit words", X86_64, FRE(0, FROM_SP | WORDS_32, 0x12345678, -0x20000),
	  { CFA(7, 0x12345678), .ra = AT_CFA(-8), .fp = AT_CFA(-0x20000) } },
	{ "fixed FP offset", X86_64, FRE(0, 0, 16),
	  { CFA(6, 16), .ra = AT_CFA(-8), .fp = AT_CFA(-16) }, .fixed_fp_offset = -16 },
	{ "no words is outermost", X86_64, {}, OUTERMOST },
	{ "signal frame", X86_64, FRE(0, FROM_SP, 8),
	  { CFA(7, 8), .ra = AT_CFA(-8), .flags = UNWIND_RULE_SIGNAL },
	  .version = 3, .info = SFRAME_FDE_SIGNAL },

	{ "arm64 leaf", ARM64, FRE(0, FROM_SP, 0), { CFA(31, 0) } },
	{ "arm64 RA alone", ARM64, FRE(0, FROM_SP, 16, -16), { CFA(31, 16), .ra = AT_CFA(-16) } },
	{ "arm64 RA at offset 0", ARM64, FRE(0, FROM_SP, 16, 0), { CFA(31, 16), .ra = AT_CFA(0) } },
	{ "arm64 signed with key B", ARM64, FRE(0, SFRAME_FRE_RA_SIGNED, 32, -24, -32),
	  { CFA(29, 32), .ra = AT_CFA(-24), .fp = AT_CFA(-32), .flags = UNWIND_RULE_RA_SIGNED },
	  .info = SFRAME_FDE_PAUTH_KEY_B },

	{ "s390 leaf", S390X, FRE(0, FROM_SP, 0), { CFA(15, 160) } },
	{ "s390 scaled CFA", S390X, FRE(0, WORDS_16, 0x102, -48, -72),
	  { CFA(11, 0x810 + 160), .ra = AT_CFA(-48), .fp = AT_CFA(-72) } },
	{ "s390 FP without RA", S390X, FRE(0, FROM_SP, 1, 0, -72),
	  { CFA(15, 168), .fp = AT_CFA(-72) } },
	{ "s390 version 2 registers", S390X, FRE(0, FROM_SP, 0, 2 << 1 | 1, 24 << 1 | 1),
	  { CFA(15, 160), .ra = IN_REG(2, 0), .fp = IN_REG(24, 0) }, .version = 2 },
	{ "s390 version 3 has no such registers", S390X, FRE(0, FROM_SP, 0, 5),
	  { CFA(15, 160), .ra = AT_CFA(5) }, .version = 3 },
	{ "s390 flexible registers", S390X,
	  FRE(0, 0, FLEX_REG(15), 30, FLEX_REG(2), 0, FLEX_REG(31), 0),
	  { CFA(15, 400), .ra = IN_REG(2, 0), .fp = IN_REG(31, 0) }, .version = 3, FLEX },
	{ "s390 negative register", S390X, FRE(0, FROM_SP, 0, -3), {}, -EOPNOTSUPP, .version = 2 },
	{ "s390 CFA out of range", S390X, FRE(0, WORDS_32, 1 << 28), {}, -EOPNOTSUPP },

	{ "flexible CFA alone", X86_64, FRE(0, 0, FLEX_REG(10), 0),
	  { CFA(10, 0), .ra = AT_CFA(-8) }, .version = 3, FLEX },
	{ "flexible realigned stack", X86_64, FRE(0, 0, FLEX_AT(6), -8, 0, FLEX_AT(6), 0),
	  { CFA(6, -8), .ra = AT_CFA(-8), .fp = AT_REG(6, 0), .flags = UNWIND_RULE_CFA_LOADED },
	  .version = 3, FLEX },
	{ "flexible RA beats the fixed one", X86_64, FRE(0, 0, FLEX_REG(7), 8, FLEX_AT_CFA, 0),
	  { CFA(7, 8), .ra = AT_CFA(0) }, .version = 3, FLEX },
	{ "flexible outermost", X86_64, {}, OUTERMOST, .version = 3, FLEX },
	{ "flexible CFA from itself", X86_64, FRE(0, 0, FLEX_AT_CFA, 8), {}, -EINVAL, 3, FLEX },
	{ "flexible offset missing", X86_64, FRE(0, 0, FLEX_REG(7), 8, FLEX_AT_CFA), {}, -EINVAL,
	  .version = 3, FLEX },
	{ "flexible register too high", X86_64, FRE(0, WORDS_16, FLEX_REG(256 + 7), 8), {},
	  -EOPNOTSUPP, .version = 3, FLEX },
	{ "flexible reserved bit in the CFA", X86_64, FRE(0, 0, FLEX_REG(7) | 4, 8), {},
	  -EOPNOTSUPP, .version = 3, FLEX },
	{ "flexible reserved bit in the RA", X86_64, FRE(0, 0, FLEX_REG(7), 8, FLEX_AT(7) | 4, 0),
	  {}, -EOPNOTSUPP, .version = 3, FLEX },
	{ "flexible RA that is no address", X86_64, FRE(0, 0, FLEX_REG(7), 8, 8, 0), {},
	  -EOPNOTSUPP, .version = 3, FLEX },

	{ "a word too many", X86_64, FRE(0, FROM_SP, 16, -16, -24), {}, -EOPNOTSUPP },
	{ "64-bit words", X86_64, FRE(0, WORDS_16 | WORDS_32, 8), {}, -EINVAL },
	{ "first row starts later", X86_64, FRE(1, FROM_SP, 8), {}, -EOPNOTSUPP },
	{ "unknown FDE type", X86_64, FRE(0, FROM_SP, 8), {}, -EOPNOTSUPP, 3, .type = 2 },
	{ "unknown FRE type", X86_64, FRE(0, FROM_SP, 8), {}, -EOPNOTSUPP, .info = 3 },
	{ "reserved FDE bit", X86_64, FRE(0, FROM_SP, 8), {}, -EOPNOTSUPP, .info = BIT(6) },
	{ "signal bit in version 2", X86_64, FRE(0, FROM_SP, 8), {}, -EOPNOTSUPP, .version = 2,
	  .info = SFRAME_FDE_SIGNAL },
	{ "empty block repeats", X86_64, FRE(0, FROM_SP, 8), {}, -EINVAL,
	  .info = SFRAME_FDE_PC_MASK },
};

KUNIT_ARRAY_PARAM_DESC(row, row_cases, name);

static void decodes_row(struct kunit *test)
{
	const struct row_case *c = test->param_value;
	struct test_sframe_func func = { FUNC_START, FUNC_SIZE, c->info, c->type, 0, 1, &c->fre };
	struct unwind_rule expected = c->rule;

	if (!(expected.flags & UNWIND_RULE_OUTERMOST))
		expected.aux.how = UNWIND_LOST;

	for (u8 version = c->version ?: 2; version <= (c->version ?: 3); version++) {
		struct test_sframe table = table_of(c->abi, version, &func, 1);
		struct unwind_span span;
		struct unwind_row row;

		table.fixed_fp_offset = c->fixed_fp_offset;
		span = build_sframe(test->priv, c->abi, &table);
		KUNIT_ASSERT_EQ(test, find(c->abi, span, FUNC_START, &row), c->err);
		if (!c->err)
			KUNIT_EXPECT_MEMEQ(test, &row.rule, &expected, sizeof(expected));
	}
}

/* One byte of a good header for x86-64 is replaced. */
static const struct header_case {
	const char	*name;
	u32		offset;
	u8		value;
	int		err;
} header_cases[] = {
#define AT(member) offsetof(struct sframe_header, member)
	{ "bad magic",			AT(magic),		0,		-EINVAL },
	{ "version 1",			AT(version),		1,		-EOPNOTSUPP },
	{ "version 4",			AT(version),		4,		-EOPNOTSUPP },
	{ "unsorted",			AT(flags),		PCREL,		-EOPNOTSUPP },
	{ "unknown flag",		AT(flags),		SORTED | 8,	-EOPNOTSUPP },
	{ "flag of version 2",		AT(flags),		SORTED | 2,	-EOPNOTSUPP },
	{ "another ABI",		AT(abi),		2,		-EOPNOTSUPP },
	{ "nowhere to find the RA",	AT(fixed_ra_offset),	0,		-EOPNOTSUPP },
	{ "auxiliary header too long",	AT(aux_header_size),	1,		-EINVAL },
	{ "FDEs run into the FREs",	AT(nr_fdes),		2,		-EINVAL },
	{ "size of the FDEs wraps",	AT(nr_fdes) + 3,	0x10,		-EINVAL },
	{ "no FDEs",			AT(nr_fdes),		0,		-ENOENT },
	{ "FREs run past the end",	AT(fres_size),		9,		-EINVAL },
	{ "last FRE is cut short",	AT(fres_size),		7,		-EINVAL },
	{ "FDEs outside",		AT(fdes_offset) + 3,	0xff,		-EINVAL },
	{ "FREs outside",		AT(fres_offset) + 3,	0xff,		-EINVAL },
	{ "a function's FREs outside",
	  sizeof(struct sframe_header) + offsetof(struct sframe_fde_v3, fres_offset), 9, -EINVAL },
#undef AT
};

KUNIT_ARRAY_PARAM_DESC(header, header_cases, name);

static void refuses_header(struct kunit *test)
{
	const struct header_case *c = test->param_value;
	struct test_sframe_func func = leaf_at(FUNC_START, FUNC_SIZE);
	struct unwind_span span = build_func(test->priv, 3, &func);

	KUNIT_ASSERT_EQ(test, cfa_at(span, FUNC_START), 8);
	((u8 *)test->priv)[c->offset] = c->value;
	KUNIT_EXPECT_EQ(test, cfa_at(span, FUNC_START), c->err);
}

static void declines_foreign_table(struct kunit *test)
{
	struct test_sframe table = table_of(S390X, 3, NULL, 0);
	struct unwind_span span = build_sframe(test->priv, S390X, &table);

	KUNIT_EXPECT_EQ(test, func_at(X86_64, span, 0), -EOPNOTSUPP);

	span = build_sframe(test->priv, I386, &table);
	KUNIT_EXPECT_EQ(test, func_at(I386, span, 0), -EOPNOTSUPP);
}

/* Functions of 16 bytes, every 32 bytes, on both sides of the table. */
static void expect_every_function(struct kunit *test, const struct unwind_abi *abi,
				  struct unwind_span span, int nr_funcs)
{
	for (long start = -128; start < -128 + 32 * nr_funcs; start += 32) {
		KUNIT_ASSERT_EQ(test, func_at(abi, span, start - 1), -ENOENT);
		KUNIT_ASSERT_EQ(test, func_at(abi, span, start), start);
		KUNIT_ASSERT_EQ(test, func_at(abi, span, start + 15), start);
		KUNIT_ASSERT_EQ(test, func_at(abi, span, start + 16), -ENOENT);
	}
}

static void finds_every_function(struct kunit *test)
{
	struct test_sframe_func funcs[9];

	for (int i = 0; i < ARRAY_SIZE(funcs); i++)
		funcs[i] = leaf_at(-128 + 32 * i, 16);

	for (int count = 1; count <= ARRAY_SIZE(funcs); count++) {
		for (int kind = 0; kind < 16; kind++) {
			const struct unwind_abi *abi = kind & 1 ? S390X : X86_64;
			struct test_sframe table = table_of(abi, kind & 2 ? 2 : 3, funcs, count);
			struct unwind_span span;

			table.flags = SORTED | (kind & 2 ? SFRAME_F_FRAME_POINTER : 0) |
				      (kind & 4 ? PCREL : 0);
			table.aux_header_size = kind & 8 ? 3 : 0;
			span = build_sframe(test->priv, abi, &table);

			/* A segment can be longer than its table. */
			span.size += count - 1;
			expect_every_function(test, abi, span, count);
		}
	}
}

static void reaches_past_32_bits(struct kunit *test)
{
	struct test_sframe_func func = leaf_at(LONG_MIN / 4, FUNC_SIZE);
	struct unwind_span span = build_func(test->priv, 3, &func);

	KUNIT_EXPECT_EQ(test, cfa_at(span, LONG_MIN / 4), 8);
	KUNIT_EXPECT_EQ(test, cfa_at(span, 0), -ENOENT);
}

static void steps_over_empty_functions(struct kunit *test)
{
	u32 count = SFRAME_MAX_EMPTY_FUNCS + 2;
	struct test_sframe_func *funcs = unwind_test_alloc(test, count * sizeof(*funcs));
	struct test_sframe table = table_of(X86_64, 3, funcs, count - 1);

	for (u32 i = 0; i < count; i++)
		funcs[i] = leaf_at(FUNC_START, i ? 0 : FUNC_SIZE);
	KUNIT_EXPECT_EQ(test, cfa_at(build_sframe(test->priv, X86_64, &table), FUNC_START), 8);

	table.nr_funcs = count;
	KUNIT_EXPECT_EQ(test, cfa_at(build_sframe(test->priv, X86_64, &table), FUNC_START),
			-ENOENT);
}

static void finds_rows_at_each_address_size(struct kunit *test)
{
	for (u8 size_log2 = 0; size_log2 <= SFRAME_MAX_SIZE_LOG2; size_log2++) {
		u32 far = 0xf0 << (8 * size_log2);
		struct test_fre fres[] = {
			FRE(0, FROM_SP, 8), FRE(4, WORDS_32, 16, -16), FRE(4, WORDS_16, 24),
			FRE(far, FROM_SP, 32),
		};
		struct test_sframe_func func = { 0, far + 1, size_log2, .nr_fres = 4, fres };
		struct unwind_span span = build_func(test->priv, 3, &func);

		KUNIT_EXPECT_EQ(test, cfa_at(span, 3), 8);
		KUNIT_EXPECT_EQ(test, cfa_at(span, 4), 24);
		KUNIT_EXPECT_EQ(test, cfa_at(span, far - 1), 24);
		KUNIT_EXPECT_EQ(test, cfa_at(span, far), 32);

		fres[2].start = 3;
		KUNIT_EXPECT_EQ(test, cfa_at(build_func(test->priv, 3, &func), 4), -EINVAL);
	}
}

static void repeats_plt_rows(struct kunit *test)
{
	struct test_fre fres[] = { FRE(0, FROM_SP, 8), FRE(11, FROM_SP, 16) };
	struct test_sframe_func func = { 4, 3 * 24, SFRAME_FDE_PC_MASK, .rep_size = 24, 2, fres };

	for (u8 version = 2; version <= 3; version++) {
		struct unwind_span span = build_func(test->priv, version, &func);

		for (int i = 0; i < func.size; i++)
			KUNIT_ASSERT_EQ(test, cfa_at(span, 4 + i), i % 24 < 11 ? 8 : 16);
	}
}

static void no_rows_is_outermost_only_if_plain(struct kunit *test)
{
	struct test_sframe_func func = { .size = FUNC_SIZE };
	struct unwind_rule outermost = OUTERMOST;
	struct unwind_row row;

	KUNIT_ASSERT_EQ(test, find(X86_64, build_func(test->priv, 3, &func), 0, &row), 0);
	KUNIT_EXPECT_MEMEQ(test, &row.rule, &outermost, sizeof(outermost));

	KUNIT_EXPECT_EQ(test, cfa_at(build_func(test->priv, 2, &func), 0), -EOPNOTSUPP);

	func.info = SFRAME_FDE_SIGNAL;
	KUNIT_EXPECT_EQ(test, cfa_at(build_func(test->priv, 3, &func), 0), -EOPNOTSUPP);

	func = (struct test_sframe_func) { .size = FUNC_SIZE, FLEX };
	KUNIT_EXPECT_EQ(test, cfa_at(build_func(test->priv, 3, &func), 0), -EOPNOTSUPP);
}

static void limits_rows(struct kunit *test)
{
	u32 count = SFRAME_MAX_FRES + 1;
	struct test_fre *fres = unwind_test_alloc(test, count * sizeof(*fres));
	struct test_sframe_func func = { 0, count, .info = 1, .nr_fres = count - 1, fres };
	void *buf = unwind_test_alloc(test, 4 * count + PAGE_SIZE);

	for (u32 i = 0; i < count; i++)
		fres[i] = (struct test_fre)FRE(i, FROM_SP, i % 100);

	KUNIT_EXPECT_EQ(test, cfa_at(build_func(buf, 2, &func), count - 2), (count - 2) % 100);
	func.nr_fres = count;
	KUNIT_EXPECT_EQ(test, cfa_at(build_func(buf, 2, &func), 0), -E2BIG);
}

/* However a table is cut short, the error says how, and no row comes of it. */
static void passes_read_errors_on(struct kunit *test)
{
	struct test_sframe_func func = leaf_at(FUNC_START, FUNC_SIZE);
	struct unwind_span span = build_func(test->priv, 3, &func);
	struct unwind_row row;

	for (u32 size = 0; size <= span.size; size++) {
		struct unwind_memory mem = partial_memory(span.addr, test->priv, size, LONG_MAX);
		struct unwind_span cut = { span.addr, size };

		KUNIT_ASSERT_EQ(test, find_in(&mem, X86_64, span, FUNC_START, &row),
				size < span.size ? -EAGAIN : 0);
		KUNIT_ASSERT_EQ(test, cfa_at(cut, FUNC_START), size < span.size ? -EINVAL : 8);
	}
}

static struct kunit_case sframe_cases[] = {
	KUNIT_CASE_PARAM(decodes_row, row_gen_params),
	KUNIT_CASE_PARAM(refuses_header, header_gen_params),
	KUNIT_CASE(declines_foreign_table),
	KUNIT_CASE(finds_every_function),
	KUNIT_CASE(reaches_past_32_bits),
	KUNIT_CASE(steps_over_empty_functions),
	KUNIT_CASE(finds_rows_at_each_address_size),
	KUNIT_CASE(repeats_plt_rows),
	KUNIT_CASE(no_rows_is_outermost_only_if_plain),
	KUNIT_CASE(limits_rows),
	KUNIT_CASE(passes_read_errors_on),
	{}
};

static struct kunit_suite sframe_suite = {
	.name		= "unwind_decode_sframe",
	.init		= alloc_table_page,
	.test_cases	= sframe_cases,
};

kunit_test_suite(sframe_suite);
