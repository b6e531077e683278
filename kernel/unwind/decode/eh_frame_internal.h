/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the .eh_frame decoder share.
 */
#ifndef _KERNEL_UNWIND_EH_FRAME_INTERNAL_H
#define _KERNEL_UNWIND_EH_FRAME_INTERNAL_H

#include "eh_frame.h"
#include "eh_frame_format.h"
#include "reader.h"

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

unsigned long eh_frame_read_address(struct unwind_reader *reader, const struct unwind_abi *abi,
				    u8 encoding);

int eh_frame_run_cfi(struct eh_frame_func *func, unsigned long pc, struct unwind_row *row);

int eh_frame_read_cfa_expr(struct unwind_reader *reader, const struct unwind_abi *abi,
			   unsigned long pc, struct unwind_cfa *cfa);
struct unwind_loc eh_frame_read_loc_expr(struct unwind_reader *reader, bool is_value);

#endif /* _KERNEL_UNWIND_EH_FRAME_INTERNAL_H */
