// SPDX-License-Identifier: GPL-2.0
/*
 * Run a function's call frame instructions up to an address, and state the row that
 * they have built there as a rule.
 *
 * The instructions have no branches, so the size of the records bounds the work.
 * Only the registers that a rule names are followed.
 */
#include <linux/minmax.h>

#include "eh_frame_internal.h"

enum column { COLUMN_RA, COLUMN_FP, COLUMN_AUX, COLUMN_SP, NR_COLUMNS };

/* States of a column besides those of enum unwind_how. No rule is left with one. */
enum {
	HOW_UNDEFINED = UNWIND_LOST + 1,
	HOW_IS_CFA,	/* the value is CFA + offset */
};

enum cfa_kind { CFA_UNKNOWN, CFA_REGISTER, CFA_EXPRESSION };

/* @cfa_reg and @cfa_offset outlast an expression, as assemblers expect. */
struct cfi_row {
	s64			cfa_offset;
	struct unwind_cfa	cfa_expr;
	struct unwind_loc	columns[NR_COLUMNS];
	u8			cfa_kind;
	u8			cfa_reg;
	u8			cfa_expr_flags;
	bool			ra_signed;
};

/**
 * struct cfi_state - the interpreter
 * @func: the function
 * @pc: the address whose row is wanted
 * @distance: how far the current row starts before @pc
 * @left: how far it is known to reach after @pc
 * @depth: how many rows are in @remembered
 * @row: the current row
 * @initial: the columns as the CIE left them
 * @remembered: the stack of DW_CFA_remember_state
 */
struct cfi_state {
	const struct eh_frame_func	*func;
	unsigned long			pc;
	unsigned long			distance;
	unsigned long			left;
	unsigned int			depth;
	struct cfi_row			row;
	struct unwind_loc		initial[NR_COLUMNS];
	struct cfi_row			remembered[EH_FRAME_MAX_STATE_DEPTH];
};

/* Return: the column that follows @reg, or NR_COLUMNS. */
static __always_inline enum column column_of(const struct cfi_state *state, u64 reg)
{
	const struct unwind_abi *abi = state->func->abi;

	if (reg == state->func->ra_column)
		return COLUMN_RA;
	if (reg == abi->fp)
		return COLUMN_FP;
	if (reg == abi->sp)
		return COLUMN_SP;
	if (reg == abi->aux && reg != UNWIND_REG_NONE)
		return COLUMN_AUX;
	return NR_COLUMNS;
}

static __always_inline struct unwind_loc make_loc(u8 how, u64 reg, s64 offset)
{
	if (!unwind_reg_fits(reg) || !unwind_offset_fits(offset))
		return (struct unwind_loc) { .how = UNWIND_LOST };
	return (struct unwind_loc) { .how = how, .reg = reg, .offset = offset };
}

static __always_inline void set_loc(struct cfi_state *state, u64 reg, struct unwind_loc loc)
{
	enum column column = column_of(state, reg);

	if (column != NR_COLUMNS)
		state->row.columns[column] = loc;
}

static __always_inline void set_offset(struct cfi_state *state, u64 reg, u8 how, u64 factored)
{
	enum column column = column_of(state, reg);

	if (column != NR_COLUMNS)
		state->row.columns[column] = make_loc(how, 0, factored * state->func->data_align);
}

static __always_inline void restore(struct cfi_state *state, u64 reg)
{
	enum column column = column_of(state, reg);

	if (column != NR_COLUMNS)
		state->row.columns[column] = state->initial[column];
}

static void set_cfa_reg(struct cfi_row *row, u64 reg)
{
	row->cfa_kind = unwind_reg_fits(reg) ? CFA_REGISTER : CFA_UNKNOWN;
	row->cfa_reg = reg;
}

static void set_cfa_offset(struct cfi_row *row, s64 offset)
{
	row->cfa_offset = offset;
	if (likely(row->cfa_kind != CFA_EXPRESSION))
		return;

	/*
	 * DWARF forbids this after an expression. But to gcc, SP + VG * N is a register
	 * and an offset, and this is how its epilogues say that the vectors are gone.
	 */
	if (row->cfa_expr_flags == UNWIND_RULE_CFA_INDEXED)
		set_cfa_reg(row, row->cfa_expr.reg);
	else
		row->cfa_kind = CFA_UNKNOWN;
}

static void set_cfa_expr(struct cfi_state *state, struct unwind_reader *reader)
{
	struct cfi_row *row = &state->row;
	int flags = eh_frame_read_cfa_expr(reader, state->func->abi, state->pc, &row->cfa_expr);

	row->cfa_kind = flags < 0 ? CFA_UNKNOWN : CFA_EXPRESSION;
	row->cfa_expr_flags = flags;
}

/* Return: false if the next row starts after the address that is wanted. */
static __always_inline bool advance(struct cfi_state *state, u32 factored)
{
	u64 delta = (u64)factored * state->func->code_align;

	if (delta > state->distance) {
		state->left = min_t(u64, state->left, delta - state->distance);
		return false;
	}
	state->distance -= delta;
	return true;
}

/* Return: as advance(). */
static bool advance_to(struct cfi_state *state, struct unwind_reader *reader)
{
	unsigned long addr = eh_frame_read_address(reader, state->func->abi, state->func->encoding);

	if (addr > state->pc) {
		state->left = min(state->left, addr - state->pc);
		return false;
	}
	if (state->pc - addr > state->distance)
		unwind_reader_fail(reader, -EINVAL);
	state->distance = state->pc - addr;
	return true;
}

/* Run an instruction that gives a register a rule, and is not a usual one. */
static noinline void run_register_op(struct cfi_state *state, struct unwind_reader *reader, u8 op)
{
	u64 reg = unwind_read_uleb128(reader);

	switch (op) {
	case DW_CFA_offset_extended:
		set_offset(state, reg, UNWIND_AT_CFA, unwind_read_uleb128(reader));
		break;
	case DW_CFA_offset_extended_sf:
		set_offset(state, reg, UNWIND_AT_CFA, unwind_read_sleb128(reader));
		break;
	case DW_CFA_GNU_negative_offset_extended:
		set_offset(state, reg, UNWIND_AT_CFA, -unwind_read_uleb128(reader));
		break;
	case DW_CFA_val_offset:
		set_offset(state, reg, HOW_IS_CFA, unwind_read_uleb128(reader));
		break;
	case DW_CFA_val_offset_sf:
		set_offset(state, reg, HOW_IS_CFA, unwind_read_sleb128(reader));
		break;
	case DW_CFA_restore_extended:
		restore(state, reg);
		break;
	case DW_CFA_undefined:
		set_loc(state, reg, make_loc(HOW_UNDEFINED, 0, 0));
		break;
	case DW_CFA_same_value:
		set_loc(state, reg, make_loc(UNWIND_SAME, 0, 0));
		break;
	case DW_CFA_register:
		set_loc(state, reg, make_loc(UNWIND_IN_REG, unwind_read_uleb128(reader), 0));
		break;
	default:
		if (column_of(state, reg) == NR_COLUMNS)
			unwind_reader_skip(reader, unwind_read_uleb128(reader));
		else
			set_loc(state, reg,
				eh_frame_read_loc_expr(reader, op == DW_CFA_val_expression));
	}
}

/* Run one instruction. Return: as advance(). */
static __always_inline bool run_op(struct cfi_state *state, struct unwind_reader *reader)
{
	struct cfi_row *row = &state->row;
	u8 op = unwind_read_u8(reader);

	switch (op & ~DW_CFA_OPERAND) {
	case DW_CFA_advance_loc:
		return advance(state, op & DW_CFA_OPERAND);
	case DW_CFA_offset:
		set_offset(state, op & DW_CFA_OPERAND, UNWIND_AT_CFA, unwind_read_uleb128(reader));
		return true;
	case DW_CFA_restore:
		restore(state, op & DW_CFA_OPERAND);
		return true;
	}

	switch (op) {
	case DW_CFA_nop:
		break;
	case DW_CFA_set_loc:
		return advance_to(state, reader);
	case DW_CFA_advance_loc1:
		return advance(state, unwind_read_unsigned(reader, 1));
	case DW_CFA_advance_loc2:
		return advance(state, unwind_read_unsigned(reader, 2));
	case DW_CFA_advance_loc4:
		return advance(state, unwind_read_unsigned(reader, 4));
	case DW_CFA_def_cfa:
		set_cfa_reg(row, unwind_read_uleb128(reader));
		fallthrough;
	case DW_CFA_def_cfa_offset:
		set_cfa_offset(row, unwind_read_uleb128(reader));
		break;
	case DW_CFA_def_cfa_sf:
		set_cfa_reg(row, unwind_read_uleb128(reader));
		fallthrough;
	case DW_CFA_def_cfa_offset_sf:
		set_cfa_offset(row, (u64)unwind_read_sleb128(reader) * state->func->data_align);
		break;
	case DW_CFA_def_cfa_register:
		set_cfa_reg(row, unwind_read_uleb128(reader));
		break;
	case DW_CFA_def_cfa_expression:
		set_cfa_expr(state, reader);
		break;
	case DW_CFA_remember_state:
		if (state->depth < EH_FRAME_MAX_STATE_DEPTH)
			state->remembered[state->depth++] = *row;
		else
			unwind_reader_fail(reader, -E2BIG);
		break;
	case DW_CFA_restore_state:
		if (state->depth)
			*row = state->remembered[--state->depth];
		else
			unwind_reader_fail(reader, -EINVAL);
		break;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
	case DW_CFA_GNU_negative_offset_extended:
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
	case DW_CFA_restore_extended:
	case DW_CFA_undefined:
	case DW_CFA_same_value:
	case DW_CFA_register:
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		run_register_op(state, reader, op);
		break;
	case DW_CFA_GNU_args_size:
		unwind_read_uleb128(reader);
		break;
	case DW_CFA_AARCH64_negate_ra_state:
	case DW_CFA_AARCH64_negate_ra_state_with_pc:
		if (state->func->abi->signs_ra) {
			row->ra_signed = !row->ra_signed;
			break;
		}
		fallthrough;
	default:
		unwind_reader_fail(reader, -EOPNOTSUPP);
	}
	return true;
}

/* Run a record's instructions. Return: as advance(). */
static bool run_record(struct cfi_state *state, struct unwind_reader *reader)
{
	while (reader->pos < reader->end) {
		if (!run_op(state, reader))
			return false;
	}
	return true;
}

static bool is_plain_cfa(const struct unwind_rule *rule)
{
	return !(rule->flags & (UNWIND_RULE_CFA_INDEXED | UNWIND_RULE_CFA_LOADED));
}

/* Restate @loc so that it counts from the CFA's register and not from the CFA. */
static struct unwind_loc detach_from_cfa(const struct unwind_rule *rule, struct unwind_loc loc)
{
	if (loc.how != UNWIND_AT_CFA && loc.how != HOW_IS_CFA)
		return loc;
	if (!is_plain_cfa(rule))
		return make_loc(UNWIND_LOST, 0, 0);

	return make_loc(loc.how == UNWIND_AT_CFA ? UNWIND_AT_REG : UNWIND_IN_REG, rule->cfa.reg,
			(s64)rule->cfa.offset + loc.offset);
}

/* Return: the state @loc of the column for @reg, as @rule can state it. */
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

static int make_rule(const struct eh_frame_func *func, const struct cfi_row *row,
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

/* Both readers of @func must be at their instructions. Return: as eh_frame_find(). */
int eh_frame_run_cfi(struct eh_frame_func *func, unsigned long pc, struct unwind_row *row)
{
	const struct unwind_abi *abi = func->abi;
	struct cfi_state state;

	/* One column cannot follow two of a rule's registers. */
	if (func->ra_column == abi->sp || func->ra_column == abi->fp || func->ra_column == abi->aux)
		return -EOPNOTSUPP;

	state.func = func;
	state.pc = pc;
	state.distance = pc - func->start;
	state.left = func->size - state.distance;
	state.depth = 0;
	state.row = (struct cfi_row) {};
	memset(state.initial, 0, sizeof(state.initial));

	if (run_record(&state, &func->cie) && !func->cie.err) {
		memcpy(state.initial, state.row.columns, sizeof(state.initial));
		run_record(&state, &func->fde);
	}

	row->func_start = func->start;
	row->start = pc - state.distance;
	row->end = pc + state.left;

	/* An expression can depend on the address, as that of a PLT does. */
	if (state.row.cfa_kind == CFA_EXPRESSION) {
		row->start = pc;
		row->end = pc + 1;
	}

	return func->cie.err ?: func->fde.err ?: make_rule(func, &state.row, &row->rule);
}
