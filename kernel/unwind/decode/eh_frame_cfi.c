// SPDX-License-Identifier: GPL-2.0
/*
 * Run a function's call frame instructions up to an address, to get the row that they
 * have built there.
 *
 * The instructions have no branches, so the size of the records bounds the work.
 * Only the registers that a rule names are tracked.
 */
#include <linux/minmax.h>

#include "eh_frame_internal.h"

/* About how many instructions the most expensive CFI takes per byte. */
#define WORK_PER_BYTE		36

/* How many more it takes to copy a row, and to load or store a checkpoint. */
#define WORK_PER_ROW		32
#define WORK_PER_CHECKPOINT	700

/* Return: the column that tracks @reg, or NR_COLUMNS. */
static __always_inline enum cfi_column column_of(const struct eh_frame_scratch *state, u64 reg)
{
	const struct unwind_abi *abi = state->func.abi;

	if (reg == state->func.ra_column)
		return COLUMN_RA;
	if (reg == abi->fp)
		return COLUMN_FP;
	if (reg == abi->sp)
		return COLUMN_SP;
	if (reg == abi->aux && reg != UNWIND_REG_NONE)
		return COLUMN_AUX;
	return NR_COLUMNS;
}

static __always_inline struct unwind_loc *loc_in(struct unwind_loc *columns, unsigned int column)
{
	return &columns[array_index_nospec(column, NR_COLUMNS)];
}

static __always_inline void set_loc(struct eh_frame_scratch *state, u64 reg, struct unwind_loc loc)
{
	enum cfi_column column = column_of(state, reg);

	if (column != NR_COLUMNS)
		*loc_in(state->now.row.columns, column) = loc;
}

static __always_inline void set_offset(struct eh_frame_scratch *state, u64 reg, u8 how,
				       u64 factored)
{
	enum cfi_column column = column_of(state, reg);

	if (column != NR_COLUMNS)
		*loc_in(state->now.row.columns, column) =
			make_loc(how, 0, factored * state->func.data_align);
}

static __always_inline void restore(struct eh_frame_scratch *state, u64 reg)
{
	enum cfi_column column = column_of(state, reg);

	if (column != NR_COLUMNS)
		*loc_in(state->now.row.columns, column) = *loc_in(state->initial, column);
}

static __always_inline struct cfi_row *remembered_row(struct eh_frame_scratch *state, u32 depth)
{
	return &state->now.remembered[array_index_nospec(depth, EH_FRAME_MAX_STATE_DEPTH)];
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

static void set_cfa_expr(struct eh_frame_scratch *state, struct unwind_reader *reader)
{
	struct cfi_row *row = &state->now.row;
	int flags;

	eh_frame_read_expr(reader, &state->expr);
	flags = eh_frame_match_cfa(&state->expr, state->func.abi, state->pc, &row->cfa_expr);

	row->cfa_kind = flags < 0 ? CFA_UNKNOWN : CFA_EXPRESSION;
	row->cfa_expr_flags = flags;
	if (flags >= 0 && (flags & EH_FRAME_EXPR_OF_PC))
		state->depends_on_pc = true;
}

static void set_loc_expr(struct eh_frame_scratch *state, struct unwind_reader *reader,
			 bool is_value)
{
	enum cfi_column column = column_of(state, unwind_read_uleb128(reader));

	if (column == NR_COLUMNS) {
		unwind_reader_skip(reader, unwind_read_uleb128(reader));
		return;
	}

	eh_frame_read_expr(reader, &state->expr);
	*loc_in(state->now.row.columns, column) = eh_frame_match_loc(&state->expr, is_value);
}

/* Return: false if the next row starts after the address that is wanted. */
static __always_inline bool advance(struct eh_frame_scratch *state, u32 factored)
{
	u64 delta = (u64)factored * state->func.code_align;

	if (delta > state->distance) {
		state->left = min_t(u64, state->left, delta - state->distance);
		return false;
	}
	state->distance -= delta;
	return true;
}

/* Return: as advance(). */
static bool advance_to(struct eh_frame_scratch *state, struct unwind_reader *reader)
{
	unsigned long addr = eh_frame_read_address(reader, state->func.abi, state->func.encoding);

	if (addr > state->pc) {
		state->left = min(state->left, addr - state->pc);
		return false;
	}
	if (state->pc - addr > state->distance)
		unwind_reader_fail(reader, -EINVAL);
	state->distance = state->pc - addr;
	return true;
}

/* Run one of the less common instructions that set a register's rule. */
static noinline void run_register_op(struct eh_frame_scratch *state, struct unwind_reader *reader,
				     u8 op)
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
	}
}

static noinline void change_ra_state(struct cfi_row *row, struct unwind_reader *reader, u8 op)
{
	if (op != DW_CFA_AARCH64_set_ra_state) {
		row->ra_signed = !row->ra_signed;
		return;
	}

	/* The PAC is only stripped, so the signing PC does not matter. */
	row->ra_signed = unwind_read_uleb128(reader);
	unwind_read_sleb128(reader);
}

/* Run one instruction. Return: as advance(). */
static __always_inline bool run_op(struct eh_frame_scratch *state, struct unwind_reader *reader)
{
	struct cfi_row *row = &state->now.row;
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
		set_cfa_offset(row, (u64)unwind_read_sleb128(reader) * state->func.data_align);
		break;
	case DW_CFA_def_cfa_register:
		set_cfa_reg(row, unwind_read_uleb128(reader));
		break;
	case DW_CFA_def_cfa_expression:
		set_cfa_expr(state, reader);
		break;
	case DW_CFA_remember_state:
		unwind_spend(reader->mem, 2 * WORK_PER_ROW);
		if (likely(state->now.depth < EH_FRAME_MAX_STATE_DEPTH))
			*remembered_row(state, state->now.depth++) = *row;
		else
			unwind_reader_fail(reader, -E2BIG);
		break;
	case DW_CFA_restore_state:
		if (likely(state->now.depth))
			*row = *remembered_row(state, --state->now.depth);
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
		run_register_op(state, reader, op);
		break;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		set_loc_expr(state, reader, op == DW_CFA_val_expression);
		break;
	case DW_CFA_GNU_args_size:
		unwind_read_uleb128(reader);
		break;
	case DW_CFA_AARCH64_set_ra_state:
	case DW_CFA_AARCH64_negate_ra_state:
	case DW_CFA_AARCH64_negate_ra_state_with_pc:
		if (state->func.abi->signs_ra) {
			change_ra_state(row, reader, op);
			break;
		}
		fallthrough;
	default:
		unwind_reader_fail(reader, -EOPNOTSUPP);
	}
	return true;
}

/* Run the instructions that start before @stop. Return: as advance(). */
static bool run_up_to(struct eh_frame_scratch *state, struct unwind_reader *reader, u32 stop)
{
	u32 start = reader->pos;
	bool more = true;

	while (more && reader->pos < min(stop, reader->end))
		more = run_op(state, reader);

	if (!reader->err && unwind_spend(reader->mem, (long)(reader->pos - start) * WORK_PER_BYTE))
		unwind_reader_fail(reader, -E2BIG);
	return more;
}

/*
 * Checkpoint N of an FDE is from the first instruction that starts N gaps or more after
 * the FDE's first. Checkpoint 0 says only that some lookup has stored all the others.
 */
static u64 checkpoint_key(u32 first_pos, u32 number)
{
	return (u64)first_pos << 32 | number;
}

static bool load_checkpoint(struct eh_frame_scratch *state, u32 first_pos, u32 number)
{
	unwind_spend(state->func.fde.mem, WORK_PER_CHECKPOINT);
	return state->cache->load_checkpoint(state, checkpoint_key(first_pos, number),
					     &state->loaded);
}

static void store_checkpoint(struct eh_frame_scratch *state, u32 first_pos, u32 number)
{
	if (state->depends_on_pc)
		return;

	unwind_spend(state->func.fde.mem, WORK_PER_CHECKPOINT);
	state->now.code_offset = state->pc - state->distance - state->func.start;
	state->now.pos = state->func.fde.pos;
	state->cache->store_checkpoint(state, checkpoint_key(first_pos, number), &state->now);
}

/* Resume at the last checkpoint before the wanted row. A missing one counts as past it. */
static void skip_to_checkpoint(struct eh_frame_scratch *state)
{
	struct unwind_reader *reader = &state->func.fde;
	unsigned long wanted = state->pc - state->func.start;
	u32 first_pos = reader->pos, low = 0;
	u32 high = (reader->end - first_pos - 1) / EH_FRAME_CHECKPOINT_GAP;

	state->wants_checkpoints = !load_checkpoint(state, first_pos, 0);

	while (low < high) {
		u32 middle = (low + high + 1) / 2;

		if (!load_checkpoint(state, first_pos, middle) ||
		    state->loaded.code_offset > wanted) {
			high = middle - 1;
			continue;
		}
		memcpy(&state->now, &state->loaded, eh_frame_checkpoint_size(state->loaded.depth));
		state->distance = wanted - state->now.code_offset;
		reader->pos = state->now.pos;
		low = middle;
	}
}

/* Run a record's instructions in chunks, checking the budget. Return: as advance(). */
static bool run_record(struct eh_frame_scratch *state, struct unwind_reader *reader)
{
	u32 first_pos = reader->pos, size = reader->end - first_pos;
	bool use_checkpoints = state->cache && reader == &state->func.fde &&
			       size > 4 * EH_FRAME_CHECKPOINT_GAP;
	bool more = true;

	if (use_checkpoints)
		skip_to_checkpoint(state);

	while (more && reader->pos < reader->end) {
		u32 next = (reader->pos - first_pos) / EH_FRAME_CHECKPOINT_GAP + 1;

		more = run_up_to(state, reader,
				 first_pos + min(size, next * EH_FRAME_CHECKPOINT_GAP));
		if (use_checkpoints && more && reader->pos < reader->end)
			store_checkpoint(state, first_pos, next);
	}

	/* The row that ends the function comes after every checkpoint that can be of use. */
	if (state->wants_checkpoints && !reader->err &&
	    state->pc + state->left == state->func.start + state->func.size) {
		store_checkpoint(state, first_pos, 0);
		state->wants_checkpoints = false;
	}
	return more;
}

/* Both readers of the function must be at their instructions. Return: as eh_frame_find(). */
int eh_frame_run_cfi(struct eh_frame_scratch *state, unsigned long pc, struct unwind_row *row)
{
	struct eh_frame_func *func = &state->func;
	const struct unwind_abi *abi = func->abi;

	/* The return address column must not alias another tracked register. */
	if (func->ra_column == abi->sp || func->ra_column == abi->fp || func->ra_column == abi->aux)
		return -EOPNOTSUPP;

	state->pc = pc;
	state->distance = pc - func->start;
	state->left = func->size - state->distance;
	state->depends_on_pc = false;
	state->now.depth = 0;
	state->now.row = (struct cfi_row) {};
	memset(state->initial, 0, sizeof(state->initial));

	if (run_record(state, &func->cie) && !func->cie.err) {
		memcpy(state->initial, state->now.row.columns, sizeof(state->initial));
		run_record(state, &func->fde);
	}

	row->func_start = func->start;
	row->start = state->depends_on_pc ? pc : pc - state->distance;
	row->end = state->depends_on_pc ? pc + 1 : pc + state->left;

	/* No lookup could store the checkpoints that this one could not. */
	if (state->depends_on_pc)
		state->wants_checkpoints = false;

	return func->cie.err ?: func->fde.err ?:
	       eh_frame_make_rule(func, &state->now.row, &row->rule);
}
