// SPDX-License-Identifier: GPL-2.0
/*
 * The .eh_frame decoder, on tables of every ABI.
 */
#include "../user/rules/checkpoints.h"
#include "decoder_test.h"

#define USUAL_ENCODING	(DW_EH_PE_pcrel | DW_EH_PE_sdata4)

#define SEQUENCE(...)	__VA_ARGS__

/* LEB128: a signed number in one byte, and any number in two. */
#define S7(n)		((n) & 0x7f)
#define L14(n)		SEQUENCE(S7(n) | 0x80, S7((n) >> 7))

#define ADVANCE(n)	(DW_CFA_advance_loc | (n))
#define SAVE(reg, n)	SEQUENCE(DW_CFA_offset | (reg), n)
#define RESTORE(reg)	(DW_CFA_restore | (reg))
#define BREG(reg)	(DW_OP_breg0 + (reg))
#define LIT(n)		(DW_OP_lit0 + (n))
#define VG		SEQUENCE(DW_OP_bregx, 46, 0)
#define BLOCK(...)	SEQUENCE(sizeof((u8[]) { __VA_ARGS__ }), __VA_ARGS__)
#define CFA_EXPR(...)	SEQUENCE(DW_CFA_def_cfa_expression, BLOCK(__VA_ARGS__))
#define SAVE_EXPR(reg, ...)	SEQUENCE(DW_CFA_expression, reg, BLOCK(__VA_ARGS__))
#define VALUE_EXPR(reg, ...)	SEQUENCE(DW_CFA_val_expression, reg, BLOCK(__VA_ARGS__))
#define PLT_EXPR(sp, word, pc, threshold, shift)					\
	CFA_EXPR(BREG(sp), word, BREG(pc), 0, LIT(15), DW_OP_and, LIT(threshold),	\
		 DW_OP_ge, LIT(shift), DW_OP_shl, DW_OP_plus)

#define PUSHED_RA	.ra = AT_CFA(-8)

static const struct bytes usual_augmentation = BYTES(USUAL_ENCODING);
static const struct bytes x86_64_cie = BYTES(DW_CFA_def_cfa, 7, 8, SAVE(16, 1));
static const struct bytes i386_cie = BYTES(DW_CFA_def_cfa, 4, 4, SAVE(8, 1));
static const struct bytes arm64_cie = BYTES(DW_CFA_def_cfa, 31, 0);
static const struct bytes s390x_cie = BYTES(DW_CFA_def_cfa, 15, L14(160));

/* What gcc emits for @abi. */
static struct test_eh_frame table_of(const struct unwind_abi *abi, const struct test_fde *fdes,
				     u32 nr_fdes)
{
	return (struct test_eh_frame) {
		.version	= 1,
		.letters	= "zR",
		.code_align	= abi == ARM64 ? 4 : 1,
		.data_align	= -abi->word_size,
		.ra_column	= abi->ra,
		.augmentation	= usual_augmentation,
		.encoding	= USUAL_ENCODING,
		.program	= abi == X86_64 ? x86_64_cie : abi == I386 ? i386_cie :
				  abi == ARM64 ? arm64_cie : s390x_cie,
		.nr_fdes	= nr_fdes,
		.fdes		= fdes,
	};
}

/* The tests run one at a time. */
static struct unwind_eh_frame_scratch scratch;

struct built {
	const struct unwind_abi	*abi;
	struct unwind_memory	*mem;
	struct unwind_span	image;
	struct unwind_span	hdr;
};

static struct built build(void *buf, const struct unwind_abi *abi,
			  const struct test_eh_frame *table)
{
	struct built built = { abi, &kernel_memory };

	built.image = build_eh_frame(buf, abi, table, &built.hdr);
	return built;
}

static unsigned long address_of(struct built built, long offset)
{
	unsigned long addr = built.image.addr + offset;

	return built.abi == I386 ? (u32)addr : addr;
}

/* Open the table, and look up the address @offset from the start of the image. */
static int find(struct built built, long offset, struct unwind_row *row)
{
	struct eh_frame_table table;

	memset(row, 0xa5, sizeof(*row));
	return eh_frame_open(&table, built.mem, built.abi, &built.image, &built.hdr) ?:
	       eh_frame_find(&table, built.mem, built.abi, address_of(built, offset), row,
			     &scratch.decoder);
}

/* Return: the CFA's offset, or the error. */
static int cfa_at(struct built built, long offset)
{
	struct unwind_row row;

	return find(built, offset, &row) ?: row.rule.cfa.offset;
}

static struct built build_program(void *buf, const struct unwind_abi *abi, const u8 *program,
				  u32 size)
{
	struct test_fde fde = { FUNC_START, SZ_1G, .program = { program, size } };
	struct test_eh_frame table = table_of(abi, &fde, 1);

	return build(buf, abi, &table);
}

/* The row that @program gives @at bytes into its function, which is aligned. */
static const struct row_case {
	const char		*name;
	const struct unwind_abi	*abi;
	struct bytes		program;
	struct unwind_rule	rule;
	int			err;
	u32			at;
	u32			ra_column;
} row_cases[] = {
	{ "x86-64 entry", X86_64, {}, { CFA(7, 8), PUSHED_RA } },
	{ "i386 frame", I386,
	  BYTES(DW_CFA_def_cfa_offset, 8, SAVE(5, 2), DW_CFA_def_cfa_register, 5, SAVE(3, 3)),
	  { CFA(5, 8), .ra = AT_CFA(-4), .fp = AT_CFA(-8), .aux = AT_CFA(-12) } },
	{ "arm64 leaf", ARM64, {}, { CFA(31, 0) } },
	{ "other registers", X86_64,
	  BYTES(SAVE(12, 2), DW_CFA_undefined, 0, DW_CFA_register, 13, 1, RESTORE(14),
		SAVE_EXPR(15, 0xff, 0xff), DW_CFA_GNU_args_size, 16, DW_CFA_nop,
		DW_CFA_offset_extended, L14(256 + 6), 2),
	  { CFA(7, 8), PUSHED_RA } },
	{ "register 255 is not the absent aux", ARM64,
	  BYTES(DW_CFA_offset_extended, L14(255), 2), { CFA(31, 0) } },
	{ "extended offsets", X86_64,
	  BYTES(DW_CFA_offset_extended, 16, 2, DW_CFA_offset_extended_sf, 6, S7(-3),
		DW_CFA_GNU_negative_offset_extended, 3, 4),
	  { CFA(7, 8), .ra = AT_CFA(-16), .fp = AT_CFA(24), .aux = AT_CFA(32) } },
	{ "factored CFA", X86_64, BYTES(DW_CFA_def_cfa_sf, 6, L14(-100)),
	  { CFA(6, 800), PUSHED_RA } },
	{ "factored CFA offset", X86_64, BYTES(DW_CFA_def_cfa_offset_sf, S7(-3)),
	  { CFA(7, 24), PUSHED_RA } },
	{ "restore goes back to the CIE", X86_64,
	  BYTES(SAVE(16, 5), SAVE(6, 2), SAVE(3, 3), RESTORE(16), DW_CFA_restore_extended, 6,
		DW_CFA_same_value, 3),
	  { CFA(7, 8), PUSHED_RA } },
	{ "remembered state holds the CFA", X86_64,
	  BYTES(DW_CFA_def_cfa, 6, 16, SAVE(6, 2), DW_CFA_remember_state, DW_CFA_def_cfa, 7, 8,
		DW_CFA_remember_state, RESTORE(6), DW_CFA_restore_state, DW_CFA_restore_state),
	  { CFA(6, 16), PUSHED_RA, .fp = AT_CFA(-16) } },
	{ "undefined RA is outermost", X86_64, BYTES(CFA_EXPR(0xff), DW_CFA_undefined, 16),
	  OUTERMOST },
	{ "undefined FP and aux", X86_64, BYTES(DW_CFA_undefined, 6, DW_CFA_undefined, 3),
	  { CFA(7, 8), PUSHED_RA, .fp = LOST, .aux = LOST } },
	{ "vfork", X86_64, BYTES(DW_CFA_def_cfa_offset, 0, DW_CFA_register, 16, 5),
	  { CFA(7, 0), .ra = IN_REG(5, 0) } },
	{ "FP in itself, aux in another", X86_64,
	  BYTES(DW_CFA_register, 6, 6, DW_CFA_register, 3, 1),
	  { CFA(7, 8), PUSHED_RA, .aux = LOST } },
	{ "FP is an offset from the CFA", X86_64, BYTES(DW_CFA_val_offset, 6, 3),
	  { CFA(7, 8), PUSHED_RA, .fp = IN_REG(7, -16) } },
	{ "lazy binding", X86_64,
	  BYTES(DW_CFA_def_cfa_offset, 32, SAVE(3, 4), DW_CFA_def_cfa_register, 3),
	  { CFA(3, 32), PUSHED_RA, .aux = AT_CFA(-32) } },

	{ "PLT before the push", X86_64, BYTES(PLT_EXPR(7, 8, 16, 11, 3)),
	  { CFA(7, 8), PUSHED_RA }, .at = 16 + 10 },
	{ "PLT after the push", X86_64, BYTES(PLT_EXPR(7, 8, 16, 11, 3)),
	  { CFA(7, 16), PUSHED_RA }, .at = 16 + 11 },
	{ "i386 PLT with IBT", I386, BYTES(PLT_EXPR(4, 4, 8, 9, 2)),
	  { CFA(4, 8), .ra = AT_CFA(-4) }, .at = 9 },
	{ "PLT form on another register", X86_64, BYTES(PLT_EXPR(7, 8, 0, 11, 3)), {},
	  -EOPNOTSUPP },
	{ "PLT form out of range", X86_64, BYTES(PLT_EXPR(7, 8, 16, 11, 31)), {}, -EOPNOTSUPP },
	{ "realigned stack", X86_64,
	  BYTES(SAVE_EXPR(6, BREG(6), 0), CFA_EXPR(BREG(6), S7(-8), DW_OP_deref),
		SAVE_EXPR(3, BREG(6), S7(-16))),
	  { CFA(6, -8), PUSHED_RA, .fp = AT_REG(6, 0), .aux = LOST,
	    .flags = UNWIND_RULE_CFA_LOADED } },
	{ "big-number assembly", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 8, BREG(9), 0, LIT(8), DW_OP_mul, DW_OP_plus, DW_OP_deref,
			 DW_OP_plus_uconst, 8)),
	  { .cfa = { .reg = 7, .offset = 8, .index = 9, .scale = 8, .addend = 8 }, PUSHED_RA,
	    .flags = UNWIND_RULE_CFA_INDEXED | UNWIND_RULE_CFA_LOADED } },
	{ "OCaml's fiber", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 56, DW_OP_deref, DW_OP_plus_uconst, 8, DW_OP_deref,
			 DW_OP_plus_uconst, 16)),
	  { .cfa = { .reg = 7, .offset = 56, .has_link = true, .link_offset = 8, .addend = 16 },
	    PUSHED_RA, .flags = UNWIND_RULE_CFA_LOADED } },
	{ "link offset out of range", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 0, DW_OP_deref, DW_OP_const2u, 0, 0x80, DW_OP_plus, DW_OP_deref)),
	  {}, -EOPNOTSUPP },
	{ "index and two loads", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 8, BREG(9), 0, LIT(8), DW_OP_mul, DW_OP_plus, DW_OP_deref,
			 DW_OP_deref)),
	  {}, -EOPNOTSUPP },
	{ "every kind of constant", S390X,
	  BYTES(CFA_EXPR(BREG(15), 0, DW_OP_const1s, 0xff, DW_OP_plus, DW_OP_const2u, 0x80, 0,
			 DW_OP_plus, DW_OP_const2s, 0xff, 0xf0, DW_OP_minus, DW_OP_const4u, 0, 1,
			 0, 0, DW_OP_plus, DW_OP_const4s, 0xff, 0xff, 0xff, 0, DW_OP_plus,
			 DW_OP_constu, 0x41, DW_OP_plus)),
	  { CFA(15, -1 + 0x8000 + 0x10 + 0x10000 - 0x100 + 0x41) } },
	{ "expressions on the CFA", X86_64,
	  BYTES(SAVE_EXPR(6, LIT(16), DW_OP_minus),
		VALUE_EXPR(3, LIT(24), DW_OP_minus, DW_OP_deref)),
	  { CFA(7, 8), PUSHED_RA, .fp = AT_CFA(-16), .aux = AT_CFA(-24) } },
	{ "value expression", X86_64, BYTES(VALUE_EXPR(6, BREG(7), 32)),
	  { CFA(7, 8), PUSHED_RA, .fp = IN_REG(7, 32) } },
	{ "register after an expression", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 0, DW_OP_deref), DW_CFA_def_cfa_register, 0),
	  { CFA(0, 8), PUSHED_RA } },
	{ "offset after a load", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 0, DW_OP_deref), DW_CFA_def_cfa_offset, 8), {}, -EOPNOTSUPP },
	{ "unknown FP expression", X86_64, BYTES(SAVE_EXPR(6, BREG(7), 0, LIT(8), DW_OP_and)),
	  { CFA(7, 8), PUSHED_RA, .fp = LOST } },
	{ "unknown RA expression", X86_64, BYTES(SAVE_EXPR(16, BREG(7), 0, 0xff)), {},
	  -EOPNOTSUPP },
	{ "unknown CFA expression", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 0, DW_OP_deref, DW_OP_deref, DW_OP_deref)), {}, -EOPNOTSUPP },
	{ "unknown expression in an earlier row", X86_64,
	  BYTES(CFA_EXPR(0xff, 0xff), ADVANCE(1), DW_CFA_def_cfa, 7, 24), { CFA(7, 24), PUSHED_RA },
	  .at = 1 },
	{ "expression too long", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 0, DW_OP_plus_uconst, 1, DW_OP_plus_uconst, 1,
			 DW_OP_plus_uconst, 1, DW_OP_plus_uconst, 1, DW_OP_plus_uconst, 1,
			 DW_OP_plus_uconst, 1, DW_OP_plus_uconst, 1, DW_OP_deref)),
	  {}, -EOPNOTSUPP },

	{ "signed RA", ARM64, BYTES(DW_CFA_AARCH64_negate_ra_state),
	  { CFA(31, 0), .flags = UNWIND_RULE_RA_SIGNED } },
	{ "authenticated RA", ARM64,
	  BYTES(DW_CFA_AARCH64_negate_ra_state_with_pc, DW_CFA_AARCH64_negate_ra_state),
	  { CFA(31, 0) } },
	{ "remembered state holds the signature", ARM64,
	  BYTES(DW_CFA_AARCH64_negate_ra_state, DW_CFA_remember_state,
		DW_CFA_AARCH64_negate_ra_state, DW_CFA_restore_state),
	  { CFA(31, 0), .flags = UNWIND_RULE_RA_SIGNED } },
	{ "RA is set to signed", ARM64,
	  BYTES(DW_CFA_AARCH64_set_ra_state, 2, 0xfc, 0x7e, DW_CFA_AARCH64_set_ra_state, 1, 0,
		DW_CFA_def_cfa_offset, 16),
	  { CFA(31, 16), .flags = UNWIND_RULE_RA_SIGNED } },
	{ "RA is set to unsigned", ARM64,
	  BYTES(DW_CFA_AARCH64_negate_ra_state, DW_CFA_AARCH64_set_ra_state, 0, 0),
	  { CFA(31, 0) } },
	{ "no RA state on x86-64", X86_64, BYTES(DW_CFA_AARCH64_set_ra_state, 0, 0), {},
	  -EOPNOTSUPP },
	{ "no signatures on x86-64", X86_64, BYTES(DW_CFA_AARCH64_negate_ra_state), {},
	  -EOPNOTSUPP },
	{ "advances count instructions", ARM64,
	  BYTES(ADVANCE(1), DW_CFA_def_cfa_offset, 16, ADVANCE(1), DW_CFA_def_cfa_offset, 32),
	  { CFA(31, 16) }, .at = 7 },
	{ "SVE from gcc", ARM64,
	  BYTES(CFA_EXPR(BREG(31), 0, VG, DW_OP_const1u, 144, DW_OP_mul, DW_OP_plus_uconst, 48,
			 DW_OP_plus)),
	  { .cfa = { .reg = 31, .offset = 48, .index = 46, .scale = 144 },
	    .flags = UNWIND_RULE_CFA_INDEXED } },
	{ "SVE from clang", ARM64,
	  BYTES(CFA_EXPR(BREG(31), 0, DW_OP_consts, 16, DW_OP_plus, DW_OP_consts, 8, VG, DW_OP_mul,
			 DW_OP_plus)),
	  { .cfa = { .reg = 31, .offset = 16, .index = 46, .scale = 8 },
	    .flags = UNWIND_RULE_CFA_INDEXED } },
	{ "SVE epilogue from gcc", ARM64,
	  BYTES(DW_CFA_def_cfa_register, 11,
		CFA_EXPR(BREG(31), 0, VG, LIT(8), DW_OP_mul, DW_OP_plus),
		DW_CFA_def_cfa_offset, 16),
	  { CFA(31, 16) } },
	{ "SVE scale out of range", ARM64,
	  BYTES(CFA_EXPR(BREG(31), 0, VG, DW_OP_constu, 0x80, 0x80, 2, DW_OP_mul, DW_OP_plus)), {},
	  -EOPNOTSUPP },
	{ "another return column", ARM64, BYTES(SAVE(30, 1)), { CFA(31, 0), .ra = IN_REG(15, 0) },
	  .ra_column = 15 },
	{ "return column is the FP", ARM64, {}, {}, -EOPNOTSUPP, .ra_column = 29 },

	{ "s390 frame", S390X,
	  BYTES(SAVE(11, 9), SAVE(14, 6), SAVE(15, 5), DW_CFA_def_cfa_offset, L14(320)),
	  { CFA(15, 320), .ra = AT_CFA(-48), .fp = AT_CFA(-72) } },
	{ "s390 leaf with FPRs", S390X,
	  BYTES(DW_CFA_register, 11, 17, DW_CFA_register, 15, 16, DW_CFA_def_cfa_offset, L14(328)),
	  { CFA(15, 328), .fp = IN_REG(17, 0) } },
	{ "s390 SP that agrees", S390X, BYTES(SAVE(14, 6), DW_CFA_val_offset, 15, 20),
	  { CFA(15, 160), .ra = AT_CFA(-48) } },
	{ "s390 SP in a buffer", S390X, BYTES(DW_CFA_def_cfa, 2, 0, DW_CFA_offset_extended_sf, 15,
					      S7(-9)),
	  { .cfa = { .reg = 2, .offset = 72, .addend = 160 }, .flags = UNWIND_RULE_CFA_LOADED } },
	{ "s390 SP that differs", S390X, BYTES(DW_CFA_val_offset_sf, 15, 0, SAVE(14, 6)),
	  { CFA(15, 320), .ra = AT_REG(15, 112) } },
	{ "longjmp", X86_64,
	  BYTES(DW_CFA_def_cfa, 5, 0, DW_CFA_register, 7, 8, DW_CFA_register, 6, 9,
		DW_CFA_register, 16, 1, SAVE(3, 0)),
	  { CFA(8, 0), .ra = IN_REG(1, 0), .fp = IN_REG(9, 0), .aux = LOST } },
	{ "setcontext", X86_64,
	  BYTES(DW_CFA_def_cfa, 1, 0, DW_CFA_offset_extended_sf, 6, S7(-15),
		DW_CFA_offset_extended_sf, 7, S7(-20), DW_CFA_offset_extended_sf, 16, S7(-21)),
	  { CFA(1, 160), .ra = AT_REG(1, 168), .fp = AT_REG(1, 120),
	    .flags = UNWIND_RULE_CFA_LOADED } },
	{ "SP loaded as the CFA is", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 32, DW_OP_deref), SAVE_EXPR(7, BREG(7), 32)),
	  { CFA(7, 32), PUSHED_RA, .flags = UNWIND_RULE_CFA_LOADED } },
	{ "SP loaded from elsewhere", X86_64,
	  BYTES(CFA_EXPR(BREG(7), 32, DW_OP_deref), SAVE_EXPR(7, BREG(7), 40)), {}, -EOPNOTSUPP },
	{ "undefined SP", X86_64, BYTES(DW_CFA_undefined, 7), {}, -EOPNOTSUPP },

	{ "RA unchanged with no link register", X86_64, BYTES(DW_CFA_same_value, 16), {},
	  -EOPNOTSUPP },
	{ "CFA offset out of range", X86_64,
	  BYTES(DW_CFA_def_cfa_offset, 0x80, 0x80, 0x80, 0x80, 8), {}, -EOPNOTSUPP },
	{ "CFA register out of range", X86_64, BYTES(DW_CFA_def_cfa_register, L14(256 + 7)), {},
	  -EOPNOTSUPP },
	{ "FP offset out of range", X86_64, BYTES(SAVE(6, 0x81), 0x80, 0x80, 0x80, 1),
	  { CFA(7, 8), PUSHED_RA, .fp = LOST } },
	{ "unknown instruction", X86_64, BYTES(0x3f), {}, -EOPNOTSUPP },
	{ "unknown instruction in a later row", X86_64, BYTES(ADVANCE(1), 0x3f),
	  { CFA(7, 8), PUSHED_RA } },
	{ "nothing remembered", X86_64, BYTES(DW_CFA_restore_state), {}, -EINVAL },
	{ "operand missing", X86_64, BYTES(DW_CFA_def_cfa, 7), {}, -EINVAL },
	{ "endless number", X86_64,
	  BYTES(DW_CFA_def_cfa_offset,
		0x88, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0),
	  {}, -EINVAL },
	{ "expression leaves the FDE", X86_64, BYTES(DW_CFA_def_cfa_expression, 3, BREG(7), 0), {},
	  -EINVAL },
	{ "operand leaves the expression", X86_64, BYTES(CFA_EXPR(BREG(7)), 0), {}, -EINVAL },
};

KUNIT_ARRAY_PARAM_DESC(row, row_cases, name);

static void decodes_row(struct kunit *test)
{
	const struct row_case *c = test->param_value;
	struct test_fde fde = { FUNC_START, FUNC_SIZE, .program = c->program };
	struct test_eh_frame table = table_of(c->abi, &fde, 1);
	struct unwind_row row;

	/* So the image goes on after the FDE, and only its length ends it. */
	table.hdr_is_last = true;
	table.ra_column = c->ra_column ?: c->abi->ra;

	KUNIT_ASSERT_EQ(test, find(build(test->priv, c->abi, &table), FUNC_START + c->at, &row),
			c->err);
	if (!c->err)
		KUNIT_EXPECT_MEMEQ(test, &row.rule, &c->rule, sizeof(row.rule));
}

static const struct cie_case {
	const char	*name;
	const char	*letters;
	struct bytes	augmentation;
	u8		encoding;
	int		err;
	u8		version;
	u8		flags;
} cie_cases[] = {
#define ENCODED(encoding)	"zR", BYTES(encoding), encoding
	{ "no augmentation", "", {}, DW_EH_PE_absptr },
	{ "no encoding", "z", {}, DW_EH_PE_absptr },
	{ "version 3", ENCODED(USUAL_ENCODING), .version = 3 },
	{ "version 4", ENCODED(USUAL_ENCODING), .version = 4 },
	{ "version 2", ENCODED(USUAL_ENCODING), -EOPNOTSUPP, .version = 2 },
	{ "udata8", ENCODED(DW_EH_PE_udata8) },
	{ "uleb128", ENCODED(DW_EH_PE_uleb128) },
	{ "relative pointer", ENCODED(DW_EH_PE_pcrel) },
	{ "relative sleb128", ENCODED(DW_EH_PE_pcrel | DW_EH_PE_sleb128) },
	{ "relative sdata2", ENCODED(DW_EH_PE_pcrel | DW_EH_PE_sdata2) },
	{ "relative sdata8", ENCODED(DW_EH_PE_pcrel | DW_EH_PE_sdata8) },
	{ "unknown format", ENCODED(5), -EOPNOTSUPP },
	{ "relative to data", ENCODED(DW_EH_PE_datarel | DW_EH_PE_sdata4), -EOPNOTSUPP },
	{ "indirect", ENCODED(DW_EH_PE_indirect | USUAL_ENCODING), -EOPNOTSUPP },
	{ "C++", "zPLR", BYTES(0x9b, 1, 2, 3, 4, 0x03, USUAL_ENCODING), USUAL_ENCODING },
	{ "every letter", "zPLRSBG", BYTES(DW_EH_PE_udata2, 1, 2, 0x03, USUAL_ENCODING),
	  USUAL_ENCODING, .flags = UNWIND_RULE_SIGNAL },
	{ "padded data", "zR", BYTES(USUAL_ENCODING, 0x3f, 0x3f), USUAL_ENCODING },
	{ "too little data", "zRL", BYTES(USUAL_ENCODING), USUAL_ENCODING, -EINVAL },
	{ "aligned personality", "zP", BYTES(DW_EH_PE_aligned), .err = -EOPNOTSUPP },
	{ "unknown letter", "zRX", BYTES(USUAL_ENCODING), USUAL_ENCODING, -EOPNOTSUPP },
	{ "too many letters", "zBBBBBBB", .err = -EOPNOTSUPP },
	{ "letters without z", "eh", .err = -EOPNOTSUPP },
#undef ENCODED
};

KUNIT_ARRAY_PARAM_DESC(cie, cie_cases, name);

static void reads_cie(struct kunit *test)
{
	const struct cie_case *c = test->param_value;
	struct test_fde fde = {
		FUNC_START, FUNC_SIZE, BYTES(0x3f, 0x3f), BYTES(DW_CFA_def_cfa_offset, 40),
	};

	for (int i = 0; i < ARRAY_SIZE(test_abis); i++) {
		struct test_eh_frame table = table_of(test_abis[i], &fde, 1);
		struct unwind_row row;
		struct built built;

		table.version = c->version ?: 1;
		table.letters = c->letters;
		table.augmentation = c->augmentation;
		table.encoding = c->encoding;
		built = build(test->priv, test_abis[i], &table);

		KUNIT_ASSERT_EQ(test, find(built, FUNC_START + FUNC_SIZE - 1, &row), c->err);
		if (c->err)
			continue;
		KUNIT_EXPECT_EQ(test, row.rule.cfa.offset, 40);
		KUNIT_EXPECT_EQ(test, row.rule.flags, c->flags);
		KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START + FUNC_SIZE), -ENOENT);
	}
}

/* Where the records of a table for x86-64 with one FDE are. */
#define CIE_AT	TEST_HDR_SIZE(1)
#define FDE_AT	(CIE_AT + 22)

#define WIDE_INDEX	(DW_EH_PE_datarel | DW_EH_PE_sdata8)

static const struct damage_case {
	const char	*name;
	u32		offset;
	u32		size;
	u32		value;
	int		err;
} damage_cases[] = {
	{ "header version",		0,		1, 2,			-EOPNOTSUPP },
	{ "no count",			2,		1, DW_EH_PE_omit,	-EOPNOTSUPP },
	{ "relative count",		2,		1, USUAL_ENCODING,	-EOPNOTSUPP },
	{ "no index",			3,		1, DW_EH_PE_omit,	-EOPNOTSUPP },
	{ "wide index too long",	3,		1, WIDE_INDEX,		-EINVAL },
	{ "empty index",		8,		4, 0,			-ENOENT },
	{ "index too long",		8,		4, 2,			-EINVAL },
	{ "size of the index wraps",	8,		4, 0x20000001,		-EINVAL },
	{ "index and FDE differ",	12,		4, FUNC_START - 1,	-EINVAL },
	{ "FDE before the image",	16,		4, -1,			-EINVAL },
	{ "FDE after the image",	16,		4, SZ_1G,		-EINVAL },
	{ "FDE is a CIE",		16,		4, CIE_AT,		-EINVAL },
	{ "FDE is the terminator",	FDE_AT,		4, 0,			-EINVAL },
	{ "FDE leaves the image",	FDE_AT,		4, 14,			-EINVAL },
	{ "64-bit DWARF",		FDE_AT,		4, EH_FRAME_LENGTH_64,	-EOPNOTSUPP },
	{ "CIE before the image",	FDE_AT + 4,	4, FDE_AT + 5,		-EINVAL },
	{ "CIE is the FDE",		FDE_AT + 4,	4, 4,			-EINVAL },
	{ "FDE's data leaves it",	FDE_AT + 16,	1, 1,			-EINVAL },
	{ "CIE ends in its letters",	CIE_AT,		4, 6,			-EINVAL },
	{ "return column 255",		CIE_AT + 14,	1, 255,			-EOPNOTSUPP },
	{ "CIE gives no CFA",		CIE_AT + 17,	3, DW_CFA_nop,		-EOPNOTSUPP },
};

KUNIT_ARRAY_PARAM_DESC(damage, damage_cases, name);

static void refuses_damage(struct kunit *test)
{
	const struct damage_case *c = test->param_value;
	struct built built = build_program(test->priv, X86_64, NULL, 0);
	struct builder builder = { X86_64, test->priv };

	KUNIT_ASSERT_EQ(test, cfa_at(built, FUNC_START), 8);
	put_int_at(&builder, c->offset, c->value, c->size);
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START), c->err);
}

static void refuses_header_outside_image(struct kunit *test)
{
	struct built built = build_program(test->priv, X86_64, NULL, 0);

	built.hdr.size = built.image.size + 1;
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START), -EINVAL);

	built.hdr.size = TEST_HDR_SIZE(1);
	built.image.addr++;
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START), -EINVAL);
}

/* Functions of 16 bytes, every 32 bytes, on both sides of the header. */
static void finds_every_function(struct kunit *test)
{
	const int most = 40;
	struct test_fde *fdes = unwind_test_alloc(test, most * sizeof(*fdes));

	for (int i = 0; i < most; i++)
		fdes[i] = (struct test_fde) { -128 + 32 * i, 16 };

	for (int kind = 0; kind < 16 * most; kind++) {
		const struct unwind_abi *abi = test_abis[kind % 4];
		struct test_eh_frame table = table_of(abi, fdes, 1 + kind / 16);
		struct unwind_row row;
		struct built built;

		table.hdr_is_last = kind & 4;
		table.hdr_is_wide = kind & 8;
		built = build(test->priv, abi, &table);

		for (int i = 0; i < table.nr_fdes; i++) {
			long start = fdes[i].start;

			KUNIT_ASSERT_EQ(test, find(built, start - 1, &row), -ENOENT);
			KUNIT_ASSERT_EQ(test, find(built, start + 16, &row), -ENOENT);
			KUNIT_ASSERT_EQ(test, find(built, start, &row), 0);
			KUNIT_ASSERT_EQ(test, find(built, start + 15, &row), 0);
			KUNIT_ASSERT_EQ(test, row.func_start, address_of(built, start));
		}
	}
}

static void advances_by_each_size(struct kunit *test)
{
	static const u8 program[] = {
		ADVANCE(0x3f), DW_CFA_def_cfa_offset, 1,
		DW_CFA_advance_loc1, 0x81, DW_CFA_def_cfa_offset, 2,
		DW_CFA_advance_loc2, 0x81, 0, DW_CFA_def_cfa_offset, 3,
		DW_CFA_advance_loc4, 0, 1, 0, 0, DW_CFA_def_cfa_offset, 4,
	};
	static const u32 starts[] = { 0x3f, 0xc0, 0x81c0, 0x181c0 };
	struct built built = build_program(test->priv, S390X, program, sizeof(program));

	for (int i = 0; i < ARRAY_SIZE(starts); i++) {
		KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START + starts[i] - 1), i ?: 160);
		KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START + starts[i]), i + 1);
	}
}

static void sets_location(struct kunit *test)
{
	static const u8 program[] = { DW_CFA_set_loc, 0, 0, 0, 0, DW_CFA_def_cfa_offset, 16 };
	struct built built = build_program(test->priv, X86_64, program, sizeof(program));
	struct builder operand = { X86_64, test->priv, built.image.size - 6 };

	put_encoded(&operand, built.image.addr + FUNC_START + 4, USUAL_ENCODING);
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START + 3), 8);
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START + 4), 16);

	operand.pos -= 4;
	put_encoded(&operand, built.image.addr + FUNC_START - 1, USUAL_ENCODING);
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START), -EINVAL);
}

static void limits_state_depth(struct kunit *test)
{
	u8 program[EH_FRAME_MAX_STATE_DEPTH + 1];
	struct built built;

	memset(program, DW_CFA_remember_state, sizeof(program));

	built = build_program(test->priv, X86_64, program, sizeof(program) - 1);
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START), 8);
	built = build_program(test->priv, X86_64, program, sizeof(program));
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START), -E2BIG);
}

static void limits_record_size(struct kunit *test)
{
	/* Before the instructions come the ID, a start, a size and a length of data. */
	u32 size = EH_FRAME_MAX_RECORD_SIZE - 13;
	void *buf = unwind_test_alloc(test, size + PAGE_SIZE);
	u8 *program = unwind_test_alloc(test, size + 1);

	program[size - 2] = DW_CFA_def_cfa_offset;
	program[size - 1] = 16;

	KUNIT_EXPECT_EQ(test, cfa_at(build_program(buf, X86_64, program, size), FUNC_START), 16);
	KUNIT_EXPECT_EQ(test, cfa_at(build_program(buf, X86_64, program, size + 1), FUNC_START),
			-E2BIG);
}

/* Return: as cfa_at(), if only @size bytes of the table are in memory. */
static int cfa_in_part(struct built built, long offset, u32 size, long budget)
{
	struct unwind_memory mem = partial_memory(built.image.addr, (void *)built.image.addr, size,
						  budget);

	built.mem = &mem;
	return cfa_at(built, offset);
}

/* However a table is cut short, the error says how, and no row comes of it. */
static void passes_read_errors_on(struct kunit *test)
{
	static const u8 program[] = { CFA_EXPR(BREG(7), L14(200)) };
	struct built built = build_program(test->priv, X86_64, program, sizeof(program));
	struct built cut = built;

	for (cut.image.size = 0; cut.image.size < built.image.size; cut.image.size++) {
		KUNIT_ASSERT_EQ(test, cfa_at(cut, FUNC_START), -EINVAL);
		KUNIT_ASSERT_EQ(test, cfa_in_part(built, FUNC_START, cut.image.size, SZ_4K),
				-EAGAIN);
	}

	KUNIT_EXPECT_EQ(test, cfa_in_part(built, FUNC_START, built.image.size, SZ_4K), 200);
	KUNIT_EXPECT_EQ(test, cfa_in_part(built, FUNC_START, built.image.size, 200), -E2BIG);
}

/* Reading the FDE's instructions all the same would use up the trace's budget. */
static void stops_at_bad_cie(struct kunit *test)
{
	struct built built = build_program(test->priv, X86_64,
					   unwind_test_alloc(test, SZ_2K), SZ_2K);
	struct unwind_memory mem = UNWIND_KERNEL_MEMORY;

	((u8 *)test->priv)[CIE_AT + 17] = 0x3f;
	built.mem = &mem;

	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START), -EOPNOTSUPP);
	KUNIT_EXPECT_LT(test, LONG_MAX - mem.work_left, SZ_4K);
}

#define LONG_FDE_ROWS	4000

/* The row at offset N has the CFA at N % 100, but for odd ones, which restore an earlier row. */
static struct built build_long_fde(struct kunit *test)
{
	struct builder program = { X86_64, unwind_test_alloc(test, 4 * LONG_FDE_ROWS) };

	for (int row = 0; row < LONG_FDE_ROWS; row += 2) {
		const struct bytes pair = BYTES(DW_CFA_remember_state, DW_CFA_def_cfa_offset,
						row % 100, ADVANCE(1), DW_CFA_restore_state,
						DW_CFA_nop, ADVANCE(1));

		put_bytes(&program, pair);
	}
	return build_program(unwind_test_alloc(test, program.pos + PAGE_SIZE), X86_64, program.buf,
			     program.pos);
}

static void checkpoints_shorten_long_fde(struct kunit *test)
{
	const long budget = 30000, last = FUNC_START + LONG_FDE_ROWS - 1;
	struct built built = build_long_fde(test);

	KUNIT_EXPECT_EQ(test, cfa_in_part(built, last, built.image.size, budget), -E2BIG);

	scratch.checkpoints = unwind_test_alloc(test, sizeof(*scratch.checkpoints));
	scratch.decoder.cache = &unwind_eh_frame_cache_ops;
	scratch.file_key = 1;

	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START), 0);
	KUNIT_EXPECT_TRUE(test, scratch.decoder.wants_checkpoints);
	KUNIT_EXPECT_EQ(test, cfa_at(built, FUNC_START + SZ_1G - 1), 8);

	for (int row = 0; row < LONG_FDE_ROWS; row += 7) {
		KUNIT_EXPECT_EQ(test,
				cfa_in_part(built, FUNC_START + row, built.image.size, budget),
				row % 2 ? 8 : row % 100);
		KUNIT_EXPECT_FALSE(test, scratch.decoder.wants_checkpoints);
	}

	/* Those of one file are of no use for another. */
	scratch.file_key++;
	KUNIT_EXPECT_EQ(test, cfa_in_part(built, last, built.image.size, budget), -E2BIG);
	scratch.decoder.cache = NULL;
}

static void check_pivots(struct kunit *test, bool is_wide)
{
	const int count = 5 * EH_FRAME_PIVOT_GAP, size = 4;
	struct test_fde *fdes = unwind_test_alloc(test, count * sizeof(*fdes));
	struct test_eh_frame table = table_of(X86_64, fdes, count);
	struct unwind_row row;
	struct built built;

	for (int i = 0; i < count; i++)
		fdes[i] = (struct test_fde) { -SZ_1M + i * 2 * size, size };
	table.hdr_is_wide = is_wide;
	built = build(unwind_test_alloc(test, count * 64), X86_64, &table);
	scratch.file_key++;

	for (int i = 0; i < count; i++) {
		KUNIT_EXPECT_EQ(test, find(built, fdes[i].start, &row), 0);
		KUNIT_EXPECT_EQ(test, row.func_start, address_of(built, fdes[i].start));
		KUNIT_EXPECT_EQ(test, cfa_at(built, fdes[i].start + size), -ENOENT);
	}

	/* Every search starts at this entry. Only that in another file reads it again. */
	memset((void *)built.hdr.addr + TEST_HDR_SIZE(count / 2 << is_wide), 0x7f, 4 << is_wide);
	KUNIT_EXPECT_EQ(test, cfa_at(built, fdes[count - 1].start), 8);
	scratch.file_key++;
	KUNIT_EXPECT_EQ(test, cfa_at(built, fdes[count - 1].start), -ENOENT);
}

static void caches_pivots_of_large_index(struct kunit *test)
{
	scratch.checkpoints = unwind_test_alloc(test, sizeof(*scratch.checkpoints));
	scratch.decoder.cache = &unwind_eh_frame_cache_ops;
	check_pivots(test, false);
	check_pivots(test, true);
	scratch.decoder.cache = NULL;
}

/* The functions are out of order, and a linker has discarded one and left another empty. */
static void builds_index(struct kunit *test)
{
	static const struct test_fde fdes[] = {
		{ 0x900, 16 }, { 0x800, 16 }, { -SZ_1M, 16 }, { 0x808, 0 }, { 0x880, 16 },
	};
	struct eh_frame_entry entries[ARRAY_SIZE(fdes)];

	for (int i = 0; i < ARRAY_SIZE(test_abis); i++) {
		const struct unwind_abi *abi = test_abis[i];
		struct test_eh_frame contents = table_of(abi, fdes, ARRAY_SIZE(fdes));
		struct unwind_memory mem = partial_memory(SZ_1G, test->priv, PAGE_SIZE, LONG_MAX);
		const struct unwind_span image = { SZ_1G, PAGE_SIZE };
		struct unwind_span section;
		struct eh_frame_table table;
		struct unwind_row row;

		memset(test->priv, 0, PAGE_SIZE);
		build(test->priv, abi, &contents);

		KUNIT_ASSERT_EQ(test, eh_frame_locate(&mem, abi, &image, &section), 0);
		KUNIT_ASSERT_EQ(test, section.addr, SZ_1G + TEST_HDR_SIZE(ARRAY_SIZE(fdes)));

		KUNIT_EXPECT_EQ(test, eh_frame_build_index(&table, &mem, abi, &image, &section,
							   entries, 2), -E2BIG);
		KUNIT_ASSERT_EQ(test, eh_frame_build_index(&table, &mem, abi, &image, &section,
							   entries, ARRAY_SIZE(entries)), 0);
		KUNIT_EXPECT_EQ(test, table.nr_fdes, 3);

		for (unsigned long at = 0x7f8; at < 0x920; at += 8) {
			KUNIT_EXPECT_EQ(test, eh_frame_find(&table, &mem, abi, SZ_1G + at, &row,
							    &scratch.decoder),
					at % 0x80 < 16 ? 0 : -ENOENT);
		}
	}
}

static struct kunit_case eh_frame_cases[] = {
	KUNIT_CASE_PARAM(decodes_row, row_gen_params),
	KUNIT_CASE_PARAM(reads_cie, cie_gen_params),
	KUNIT_CASE_PARAM(refuses_damage, damage_gen_params),
	KUNIT_CASE(refuses_header_outside_image),
	KUNIT_CASE(finds_every_function),
	KUNIT_CASE(advances_by_each_size),
	KUNIT_CASE(sets_location),
	KUNIT_CASE(limits_state_depth),
	KUNIT_CASE(limits_record_size),
	KUNIT_CASE(passes_read_errors_on),
	KUNIT_CASE(stops_at_bad_cie),
	KUNIT_CASE(checkpoints_shorten_long_fde),
	KUNIT_CASE(caches_pivots_of_large_index),
	KUNIT_CASE(builds_index),
	{}
};

static struct kunit_suite eh_frame_suite = {
	.name		= "unwind_decode_eh_frame",
	.init		= alloc_table_page,
	.test_cases	= eh_frame_cases,
};

kunit_test_suite(eh_frame_suite);
