// SPDX-License-Identifier: GPL-2.0
/*
 * Convert a row of call frame information to a rule.
 */
#include "eh_frame_internal.h"

static bool is_plain_cfa(const struct unwind_rule *rule)
{
	return !(rule->flags & (UNWIND_RULE_CFA_INDEXED | UNWIND_RULE_CFA_LOADED));
}

/* Make @loc relative to the CFA's base register instead of the CFA. */
static struct unwind_loc detach_from_cfa(const struct unwind_rule *rule, struct unwind_loc loc)
{
	if (loc.how != UNWIND_AT_CFA && loc.how != HOW_IS_CFA)
		return loc;
	if (!is_plain_cfa(rule))
		return make_loc(UNWIND_LOST, 0, 0);

	return make_loc(loc.how == UNWIND_AT_CFA ? UNWIND_AT_REG : UNWIND_IN_REG, rule->cfa.reg,
			(s64)rule->cfa.offset + loc.offset);
}

/* Return: @loc, the column of @reg, in a form that @rule can express. */
static __always_inline struct unwind_loc finish_loc(const struct unwind_rule *rule,
						    struct unwind_loc loc, u8 reg)
{
	if (likely(loc.how <= UNWIND_AT_CFA))
		return loc;

	if (loc.how == HOW_UNDEFINED)
		return make_loc(UNWIND_LOST, 0, 0);
	if (loc.how == HOW_IS_CFA)
		loc = detach_from_cfa(rule, loc);
	if (loc.how == UNWIND_IN_REG && loc.reg == reg && !loc.offset)
		return make_loc(UNWIND_SAME, 0, 0);
	return loc;
}

/* Does the column @sp only repeat that the caller's SP is CFA + sp_offset? */
static bool sp_follows_cfa(const struct unwind_abi *abi, const struct unwind_rule *rule,
			   struct unwind_loc sp)
{
	if (sp.how == UNWIND_SAME)
		return true;
	if (sp.how == HOW_IS_CFA)
		return sp.offset == abi->sp_offset;

	/*
	 * Where the caller provides a save area below the CFA, SP is saved like any
	 * other register: in that area, or by a leaf in a spare register.
	 */
	if (sp.how == UNWIND_AT_CFA)
		return sp.offset >= abi->sp_offset && sp.offset < 0;
	return sp.how == UNWIND_IN_REG && abi->sp_offset && !sp.offset &&
	       (rule->cfa.reg == abi->sp || rule->cfa.reg == abi->fp);
}

/*
 * In longjmp() and setcontext() the "CFA" is a buffer of registers, and SP has a rule
 * of its own. Our rules get SP from the CFA, so make that rule the CFA's.
 */
static noinline int take_cfa_from_sp(const struct unwind_abi *abi, struct unwind_rule *rule,
				     struct unwind_loc sp)
{
	struct unwind_cfa cfa = {};
	u8 flags = 0;

	sp = detach_from_cfa(rule, sp);
	if (sp.how == UNWIND_AT_REG) {
		flags = UNWIND_RULE_CFA_LOADED;
		cfa.addend = -abi->sp_offset;
	} else if (sp.how == UNWIND_IN_REG) {
		sp = make_loc(sp.how, sp.reg, (s64)sp.offset - abi->sp_offset);
	}
	if (sp.how != UNWIND_AT_REG && sp.how != UNWIND_IN_REG)
		return -EOPNOTSUPP;
	cfa.reg = sp.reg;
	cfa.offset = sp.offset;

	if (rule->flags == flags && !memcmp(&rule->cfa, &cfa, sizeof(cfa)))
		return 0;

	rule->ra = detach_from_cfa(rule, rule->ra);
	rule->fp = detach_from_cfa(rule, rule->fp);
	rule->aux = detach_from_cfa(rule, rule->aux);
	rule->cfa = cfa;
	rule->flags = flags;
	return 0;
}

/* Return: 0, or -EOPNOTSUPP if a rule cannot express @row. */
int eh_frame_make_rule(const struct eh_frame_func *func, const struct cfi_row *row,
		       struct unwind_rule *rule)
{
	const struct unwind_abi *abi = func->abi;
	struct unwind_loc ra = row->columns[COLUMN_RA];

	*rule = (struct unwind_rule) {};
	if (ra.how == HOW_UNDEFINED) {
		rule->flags = UNWIND_RULE_OUTERMOST;
		return 0;
	}

	if (row->cfa_kind == CFA_REGISTER && unwind_offset_fits(row->cfa_offset)) {
		rule->cfa.reg = row->cfa_reg;
		rule->cfa.offset = row->cfa_offset;
	} else if (row->cfa_kind == CFA_EXPRESSION) {
		rule->cfa = row->cfa_expr;
		rule->flags = row->cfa_expr_flags;
	} else {
		return -EOPNOTSUPP;
	}

	if (ra.how == UNWIND_SAME && func->ra_column != abi->ra)
		ra = make_loc(UNWIND_IN_REG, func->ra_column, 0);
	rule->ra = finish_loc(rule, ra, abi->ra);
	rule->fp = finish_loc(rule, row->columns[COLUMN_FP], abi->fp);
	rule->aux = finish_loc(rule, row->columns[COLUMN_AUX], abi->aux);

	if (!sp_follows_cfa(abi, rule, row->columns[COLUMN_SP]) &&
	    take_cfa_from_sp(abi, rule, row->columns[COLUMN_SP]))
		return -EOPNOTSUPP;

	if (rule->ra.how == UNWIND_LOST || (rule->ra.how == UNWIND_SAME && !abi->has_link_register))
		return -EOPNOTSUPP;
	if (rule->aux.how != UNWIND_SAME && rule->aux.how != UNWIND_AT_CFA)
		rule->aux = make_loc(UNWIND_LOST, 0, 0);

	if (func->is_signal)
		rule->flags |= UNWIND_RULE_SIGNAL;
	if (row->ra_signed)
		rule->flags |= UNWIND_RULE_RA_SIGNED;
	return 0;
}
