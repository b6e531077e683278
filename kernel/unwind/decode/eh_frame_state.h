/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The working memory of an .eh_frame lookup. It is too large for the stack of an
 * interrupt, so the caller provides it.
 */
#ifndef _KERNEL_UNWIND_EH_FRAME_STATE_H
#define _KERNEL_UNWIND_EH_FRAME_STATE_H

#include <linux/sizes.h>

#include "reader.h"

/* Rows that DW_CFA_remember_state can hold at once. */
#define EH_FRAME_MAX_STATE_DEPTH	8

/* Bytes of call frame instructions from one checkpoint to the next. */
#define EH_FRAME_CHECKPOINT_GAP		SZ_256

/* A search of an index reads the entries in the file once no more than this many are left. */
#define EH_FRAME_PIVOT_GAP		256

/* One function in an index. */
struct eh_frame_entry {
	s32	func_start;
	s32	fde;
};

/* What LLD writes instead if a function or an FDE is more than 2 GiB from the index. */
struct eh_frame_wide_entry {
	s64	func_start;
	s64	fde;
};

/**
 * struct eh_frame_func - a function's FDE, and the CIE that it shares with others
 * @abi: the ABI of the table
 * @start: the function's address
 * @size: its size
 * @code_align: the unit of advances through the code
 * @data_align: the unit of most offsets
 * @ra_column: the register whose rule gives the return address
 * @encoding: how the FDE stores addresses
 * @has_augmentation: the FDE has augmentation data before its instructions
 * @is_signal: the function is a signal trampoline
 * @cie: reads the CIE
 * @fde: reads the FDE
 */
struct eh_frame_func {
	const struct unwind_abi	*abi;
	unsigned long		start;
	unsigned long		size;
	u32			code_align;
	s32			data_align;
	u8			ra_column;
	u8			encoding;
	bool			has_augmentation;
	bool			is_signal;
	struct unwind_reader	cie;
	struct unwind_reader	fde;
};

enum cfi_column { COLUMN_RA, COLUMN_FP, COLUMN_AUX, COLUMN_SP, NR_COLUMNS };

/* @cfa_reg and @cfa_offset survive an expression, as assemblers expect. */
struct cfi_row {
	s64			cfa_offset;
	struct unwind_cfa	cfa_expr;
	struct unwind_loc	columns[NR_COLUMNS];
	u8			cfa_kind;
	u8			cfa_reg;
	u8			cfa_expr_flags;
	bool			ra_signed;
};

/* The longest form in use has 9 letters. */
#define CFI_MAX_LETTERS	15

/**
 * struct cfi_expr - an expression as eh_frame_expr.c encodes it, and how much has been matched
 * @letters: its operations
 * @regs: the register of each "r"
 * @values: the offset of each "r", and the value of each "c"
 * @len: the number of letters
 * @matched: how many of them have been matched
 */
struct cfi_expr {
	char		letters[CFI_MAX_LETTERS + 1];
	u8		regs[CFI_MAX_LETTERS];
	s32		values[CFI_MAX_LETTERS];
	unsigned int	len;
	unsigned int	matched;
};

/**
 * struct eh_frame_checkpoint - the state of the CFI interpreter within an FDE
 * @code_offset: how far into the function the current row starts
 * @pos: the offset in the table of the next instruction
 * @depth: how many rows are in @remembered
 * @row: the current row
 * @remembered: the stack of DW_CFA_remember_state
 */
struct eh_frame_checkpoint {
	unsigned long	code_offset;
	u32		pos;
	u32		depth;
	struct cfi_row	row;
	struct cfi_row	remembered[EH_FRAME_MAX_STATE_DEPTH];
};

/* Return: how much of a checkpoint is in use at this depth. */
static inline size_t eh_frame_checkpoint_size(u32 depth)
{
	return offsetof(struct eh_frame_checkpoint, remembered) + depth * sizeof(struct cfi_row);
}

struct eh_frame_scratch;

/**
 * struct eh_frame_cache_ops - where the caller keeps what shortens later lookups in a table
 * @load_checkpoint: copies a checkpoint out, and returns false if it has none under @key. The
 *		     copy may then hold anything.
 * @store_checkpoint: offers a checkpoint, which the caller may drop at any time
 * @load_pivot: likewise for the function that an entry of the index has
 * @store_pivot: likewise
 *
 * The instructions of an FDE can only be run from their start, and those of a huge
 * function take long. With checkpoints, a lookup starts close to its row.
 */
struct eh_frame_cache_ops {
	bool (*load_checkpoint)(struct eh_frame_scratch *scratch, u64 key,
				struct eh_frame_checkpoint *copy);
	void (*store_checkpoint)(struct eh_frame_scratch *scratch, u64 key,
				 const struct eh_frame_checkpoint *checkpoint);
	bool (*load_pivot)(struct eh_frame_scratch *scratch, u32 number, s64 *func_start);
	void (*store_pivot)(struct eh_frame_scratch *scratch, u32 number, s64 func_start);
};

/**
 * struct eh_frame_scratch - the working memory of eh_frame_find()
 * @cache: set by the caller, or NULL
 * @wants_checkpoints: set by a lookup whose FDE is long, and lacks checkpoints further
 *		       on. A lookup of the last byte of @func would store them.
 * @entry: the one of the index that was found
 * @func: the function that was looked at
 * @pc: the address whose row is wanted
 * @distance: how far the current row starts before @pc
 * @left: how far it is known to reach after @pc
 * @depends_on_pc: an instruction has used @pc, so the rows hold for no other address
 * @initial: the columns as the CIE left them
 * @expr: the operand of the current instruction
 * @now: the interpreter's current state
 * @loaded: a checkpoint that is being considered
 */
struct eh_frame_scratch {
	const struct eh_frame_cache_ops		*cache;
	bool					wants_checkpoints;
	struct eh_frame_wide_entry		entry;
	struct eh_frame_func			func;
	unsigned long				pc;
	unsigned long				distance;
	unsigned long				left;
	bool					depends_on_pc;
	struct unwind_loc			initial[NR_COLUMNS];
	struct cfi_expr				expr;
	struct eh_frame_checkpoint		now;
	struct eh_frame_checkpoint		loaded;
};

#endif /* _KERNEL_UNWIND_EH_FRAME_STATE_H */
