// SPDX-License-Identifier: GPL-2.0
/*
 * Recognise the few DWARF expressions that real call frame information uses.
 *
 * There is no stack machine. An expression is encoded as a short string with one
 * letter for each operation, in its own postfix order, and matched against fixed
 * forms:
 *
 *	r	a register plus an offset
 *	c	a constant
 *	@	load a word
 *	+ - * &	as in C
 *	< >	shift left; greater or equal
 */
#include "eh_frame_internal.h"

/* About how many instructions it takes to read and match an expression. */
#define WORK_PER_EXPR		1000

static bool append(struct cfi_expr *expr, char letter, u64 reg, s64 value)
{
	unsigned int at = array_index_nospec(expr->len, CFI_MAX_LETTERS);

	if (expr->len == CFI_MAX_LETTERS || !unwind_reg_fits(reg) || !unwind_offset_fits(value))
		return false;

	expr->letters[at] = letter;
	expr->regs[at] = reg;
	expr->values[at] = value;
	expr->len++;
	return true;
}

/* Return: false if no form has such an operation. */
static bool read_op(struct unwind_reader *reader, struct cfi_expr *expr)
{
	u8 op = unwind_read_u8(reader);
	u64 reg;

	switch (op) {
	case DW_OP_breg0 ... DW_OP_breg31:
	case DW_OP_bregx:
		reg = op == DW_OP_bregx ? unwind_read_uleb128(reader) : op - DW_OP_breg0;
		return append(expr, 'r', reg, unwind_read_sleb128(reader));
	case DW_OP_lit0 ... DW_OP_lit31:
		return append(expr, 'c', 0, op - DW_OP_lit0);
	case DW_OP_const1u:
	case DW_OP_const2u:
	case DW_OP_const4u:
		return append(expr, 'c', 0,
			      unwind_read_unsigned(reader, 1 << (op - DW_OP_const1u) / 2));
	case DW_OP_const1s:
	case DW_OP_const2s:
	case DW_OP_const4s:
		return append(expr, 'c', 0,
			      unwind_read_signed(reader, 1 << (op - DW_OP_const1s) / 2));
	case DW_OP_constu:
		return append(expr, 'c', 0, unwind_read_uleb128(reader));
	case DW_OP_consts:
		return append(expr, 'c', 0, unwind_read_sleb128(reader));
	case DW_OP_plus_uconst:
		return append(expr, 'c', 0, unwind_read_uleb128(reader)) && append(expr, '+', 0, 0);
	case DW_OP_deref:
		return append(expr, '@', 0, 0);
	case DW_OP_plus:
		return append(expr, '+', 0, 0);
	case DW_OP_minus:
		return append(expr, '-', 0, 0);
	case DW_OP_mul:
		return append(expr, '*', 0, 0);
	case DW_OP_and:
		return append(expr, '&', 0, 0);
	case DW_OP_shl:
		return append(expr, '<', 0, 0);
	case DW_OP_ge:
		return append(expr, '>', 0, 0);
	default:
		return false;
	}
}

/* Read a length and an expression. One that cannot be encoded gets no letters. */
void eh_frame_read_expr(struct unwind_reader *reader, struct cfi_expr *expr)
{
	u64 size = unwind_read_uleb128(reader);
	u32 end = reader->pos + size;
	bool known = true;

	*expr = (struct cfi_expr) {};
	if (unwind_spend(reader->mem, WORK_PER_EXPR))
		unwind_reader_fail(reader, -E2BIG);
	if (!unwind_reader_expect(reader, size))
		return;

	while (known && reader->pos < end)
		known = read_op(reader, expr);

	if (reader->pos > end)
		unwind_reader_fail(reader, -EINVAL);
	if (!known)
		*expr = (struct cfi_expr) {};
	reader->pos = end;
}

/* Consume @form if it comes next. */
static bool match(struct cfi_expr *expr, const char *form)
{
	size_t len = strlen(form);

	if (strncmp(expr->letters + expr->matched, form, len))
		return false;
	expr->matched += len;
	return true;
}

/* Return: the sum of the constants that are added or subtracted next. */
static s64 match_constants(struct cfi_expr *expr)
{
	s64 sum = 0;

	for (;;) {
		unsigned int at = expr->matched;

		if (match(expr, "c+"))
			sum += expr->values[at];
		else if (match(expr, "c-"))
			sum -= expr->values[at];
		else
			return sum;
	}
}

/*
 * A PLT entry pushes a word part of the way through, so the linker adds
 * ((pc & mask) >= threshold) << shift. Return: false if that is there but unusual.
 */
static bool match_plt_term(struct cfi_expr *expr, const struct unwind_abi *abi, unsigned long pc,
			   s64 *offset, int *flags)
{
	unsigned int at = expr->matched;
	s32 mask, threshold, shift;

	if (!match(expr, "rc&c>c<+"))
		return true;

	mask = expr->values[at + 1];
	threshold = expr->values[at + 3];
	shift = expr->values[at + 5];
	if (expr->regs[at] != abi->pc || expr->values[at] || mask < 0 || shift < 0 || shift > 30)
		return false;

	if ((s32)(pc & mask) >= threshold)
		*offset += 1 << shift;
	*flags |= EH_FRAME_EXPR_OF_PC;
	return true;
}

/*
 * Frames whose size is known only at run time add index * scale, where the index is
 * the vector length or a count of limbs. Return: false if that is there but unusual.
 */
static bool match_index_term(struct cfi_expr *expr, struct unwind_cfa *cfa, s64 *offset, int *flags)
{
	unsigned int index = expr->matched, scale = expr->matched;

	if (match(expr, "rc*"))
		scale++;
	else if (match(expr, "cr*"))
		index++;
	else
		return true;

	cfa->index = expr->regs[index];
	cfa->scale = expr->values[scale];
	*flags |= UNWIND_RULE_CFA_INDEXED;
	*offset += match_constants(expr);

	return match(expr, "+") && !expr->values[index] && cfa->scale == expr->values[scale];
}

/*
 * Match the operand of DW_CFA_def_cfa_expression, for the row at @pc.
 * Return: the rule flags that go with @cfa and perhaps EH_FRAME_EXPR_OF_PC, or
 * -EOPNOTSUPP if it is of no known form.
 */
int eh_frame_match_cfa(struct cfi_expr *expr, const struct unwind_abi *abi, unsigned long pc,
		       struct unwind_cfa *cfa)
{
	s64 offset, addend = 0;
	int flags = 0;

	if (!match(expr, "r"))
		return -EOPNOTSUPP;

	*cfa = (struct unwind_cfa) { .reg = expr->regs[0] };
	offset = expr->values[0] + match_constants(expr);

	if (!match_plt_term(expr, abi, pc, &offset, &flags) ||
	    !match_index_term(expr, cfa, &offset, &flags))
		return -EOPNOTSUPP;
	offset += match_constants(expr);

	if (match(expr, "@")) {
		flags |= UNWIND_RULE_CFA_LOADED;
		addend = match_constants(expr);

		if (!(flags & UNWIND_RULE_CFA_INDEXED) && addend == (s16)addend &&
		    match(expr, "@")) {
			cfa->has_link = true;
			cfa->link_offset = addend;
			addend = match_constants(expr);
		}
	}

	if (expr->matched != expr->len || !unwind_offset_fits(offset) ||
	    !unwind_offset_fits(addend))
		return -EOPNOTSUPP;

	cfa->offset = offset;
	cfa->addend = addend;
	return flags;
}

/*
 * Match an expression that gives a register's value if @is_value, and else its address.
 * Return: what it says, or %UNWIND_LOST if it is of no known form.
 */
struct unwind_loc eh_frame_match_loc(struct cfi_expr *expr, bool is_value)
{
	struct unwind_loc loc = {};
	bool from_reg;
	s64 offset = 0;

	/* One that starts with no register works on the CFA, which DWARF pushes first. */
	from_reg = match(expr, "r");
	if (from_reg) {
		loc.reg = expr->regs[0];
		offset = expr->values[0];
	}
	offset += match_constants(expr);

	if (!is_value || match(expr, "@"))
		loc.how = from_reg ? UNWIND_AT_REG : UNWIND_AT_CFA;
	else
		loc.how = from_reg ? UNWIND_IN_REG : UNWIND_LOST;

	if (loc.how == UNWIND_LOST || !expr->len || expr->matched != expr->len ||
	    !unwind_offset_fits(offset))
		return (struct unwind_loc) { .how = UNWIND_LOST };

	loc.offset = offset;
	return loc;
}
