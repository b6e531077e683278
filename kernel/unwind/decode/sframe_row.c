// SPDX-License-Identifier: GPL-2.0
/*
 * Turn the data words of an SFrame row into a rule.
 *
 * Errors are stored in the reader: -EOPNOTSUPP for what a rule cannot express, or what
 * a later version of the format may define.
 */
#include "sframe_internal.h"

struct words {
	const struct sframe_table	*table;
	const struct unwind_abi		*abi;
	struct unwind_reader		*reader;
	u32				size;
	u32				left;
};

static void decline(struct words *words)
{
	unwind_reader_fail(words->reader, -EOPNOTSUPP);
}

static __always_inline u32 next_word(struct words *words)
{
	if (!words->left) {
		unwind_reader_fail(words->reader, -EINVAL);
		return 0;
	}
	words->left--;
	return unwind_read_unsigned(words->reader, words->size);
}

static __always_inline s32 next_offset(struct words *words)
{
	return sign_extend64(next_word(words), words->size * BITS_PER_BYTE - 1);
}

static u8 checked_reg(struct words *words, u32 reg)
{
	if (!unwind_reg_fits(reg))
		decline(words);
	return reg;
}

static __always_inline s32 next_cfa_offset(struct words *words)
{
	s64 offset = next_offset(words);

	/* Stored as the size of the frame in slots, to fit in one byte more often. */
	if (words->abi->sframe_abi == SFRAME_ABI_S390X)
		offset = offset * SFRAME_S390X_CFA_SCALE - words->abi->sp_offset;

	if (!unwind_offset_fits(offset))
		decline(words);
	return offset;
}

static __always_inline void read_default_loc(struct words *words, struct unwind_loc *loc,
					     bool is_ra)
{
	s32 offset;

	if (!words->left)
		return;
	offset = next_offset(words);

	if (words->abi->sframe_abi == SFRAME_ABI_S390X) {
		/* Padding, so that the FP can be saved without the RA. */
		if (is_ra && !offset)
			return;

		if (words->table->version == SFRAME_VERSION_2 && (offset & SFRAME_S390X_IN_REG)) {
			*loc = (struct unwind_loc) {
				.how = UNWIND_IN_REG,
				.reg = checked_reg(words, offset >> 1),
			};
			return;
		}
	}
	*loc = unwind_at_cfa(offset);
}

static void read_default_row(struct words *words, u8 info, struct unwind_rule *rule)
{
	rule->cfa.reg = info & SFRAME_FRE_CFA_FROM_SP ? words->abi->sp : words->abi->fp;
	rule->cfa.offset = next_cfa_offset(words);

	if (!words->table->fixed_ra_offset)
		read_default_loc(words, &rule->ra, true);
	read_default_loc(words, &rule->fp, false);
}

static __always_inline void read_flex_loc(struct words *words, struct unwind_loc *loc)
{
	u32 control = words->left ? next_word(words) : 0;

	if (!control)
		return;

	*loc = unwind_at_cfa(next_offset(words));
	if (control & SFRAME_FLEX_FROM_REG) {
		loc->how = control & SFRAME_FLEX_LOADED ? UNWIND_AT_REG : UNWIND_IN_REG;
		loc->reg = checked_reg(words, control >> SFRAME_FLEX_REG_SHIFT);
	} else if (!(control & SFRAME_FLEX_LOADED)) {
		decline(words);
	}

	if (control & SFRAME_FLEX_RESERVED)
		decline(words);
}

static void read_flex_row(struct words *words, struct unwind_rule *rule)
{
	u32 control = next_word(words);

	/* The CFA cannot be relative to itself. */
	if (!(control & SFRAME_FLEX_FROM_REG))
		unwind_reader_fail(words->reader, -EINVAL);
	if (control & SFRAME_FLEX_RESERVED)
		decline(words);

	rule->cfa.reg = checked_reg(words, control >> SFRAME_FLEX_REG_SHIFT);
	rule->cfa.offset = next_cfa_offset(words);
	if (control & SFRAME_FLEX_LOADED)
		rule->flags |= UNWIND_RULE_CFA_LOADED;

	read_flex_loc(words, &rule->ra);
	read_flex_loc(words, &rule->fp);
}

/* On success the reader of @func is left just after @fre. Return: as sframe_find(). */
int sframe_decode_fre(const struct sframe_table *table, const struct unwind_abi *abi,
		      struct sframe_func *func, const struct sframe_fre *fre,
		      struct unwind_rule *rule)
{
	struct words words = {
		.table	= table,
		.abi	= abi,
		.reader	= &func->reader,
		.size	= 1 << FIELD_GET(SFRAME_FRE_WORD_SIZE_LOG2, fre->info),
		.left	= FIELD_GET(SFRAME_FRE_NR_WORDS, fre->info),
	};

	func->reader.pos = fre->words_pos;
	if (!words.left) {
		*rule = (struct unwind_rule) { .flags = UNWIND_RULE_OUTERMOST };
		return 0;
	}

	*rule = (struct unwind_rule) { .aux.how = UNWIND_LOST };
	if (table->fixed_ra_offset)
		rule->ra = unwind_at_cfa(table->fixed_ra_offset);
	if (table->fixed_fp_offset)
		rule->fp = unwind_at_cfa(table->fixed_fp_offset);
	if (func->info & SFRAME_FDE_SIGNAL)
		rule->flags |= UNWIND_RULE_SIGNAL;
	if ((fre->info & SFRAME_FRE_RA_SIGNED) && abi->signs_ra)
		rule->flags |= UNWIND_RULE_RA_SIGNED;

	if (func->type == SFRAME_FDE_TYPE_FLEX)
		read_flex_row(&words, rule);
	else
		read_default_row(&words, fre->info, rule);

	if (words.left || (rule->ra.how == UNWIND_SAME && !abi->has_link_register))
		decline(&words);
	return func->reader.err;
}
