/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the .eh_frame decoder share.
 */
#ifndef _KERNEL_UNWIND_EH_FRAME_INTERNAL_H
#define _KERNEL_UNWIND_EH_FRAME_INTERNAL_H

#include "eh_frame.h"
#include "eh_frame_format.h"

/* Beside the flags of a rule: the expression's value depends on the address. */
#define EH_FRAME_EXPR_OF_PC	BIT(8)

/* Return: the distance from @from to @to, which for a 32-bit task wraps at 32 bits. */
static inline s64 eh_frame_distance(const struct unwind_abi *abi, unsigned long from,
				    unsigned long to)
{
	return abi->word_size == sizeof(u32) ? (s32)(to - from) : (long)(to - from);
}

unsigned long eh_frame_read_address(struct unwind_reader *reader, const struct unwind_abi *abi,
				    u8 encoding);
int eh_frame_read_fde(struct eh_frame_func *func, struct unwind_memory *mem,
		      const struct unwind_abi *abi, const struct unwind_span *span, u64 offset);

int eh_frame_run_cfi(struct eh_frame_scratch *state, unsigned long pc, struct unwind_row *row);
int eh_frame_make_rule(const struct eh_frame_func *func, const struct cfi_row *row,
		       struct unwind_rule *rule);

void eh_frame_read_expr(struct unwind_reader *reader, struct cfi_expr *expr);
int eh_frame_match_cfa(struct cfi_expr *expr, const struct unwind_abi *abi, unsigned long pc,
		       struct unwind_cfa *cfa);
struct unwind_loc eh_frame_match_loc(struct cfi_expr *expr, bool is_value);

/* States of a column besides those of enum unwind_how. No rule is left with one. */
enum {
	HOW_UNDEFINED = UNWIND_LOST + 1,
	HOW_IS_CFA,	/* the value is CFA + offset */
};

enum cfa_kind { CFA_UNKNOWN, CFA_REGISTER, CFA_EXPRESSION };

static __always_inline struct unwind_loc make_loc(u8 how, u64 reg, s64 offset)
{
	if (!unwind_reg_fits(reg) || !unwind_offset_fits(offset))
		return (struct unwind_loc) { .how = UNWIND_LOST };
	return (struct unwind_loc) { .how = how, .reg = reg, .offset = offset };
}

#endif /* _KERNEL_UNWIND_EH_FRAME_INTERNAL_H */
