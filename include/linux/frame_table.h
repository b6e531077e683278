/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Frame tables say, for each instruction of vmlinux and of the modules, whether
 * its function has stored a frame record, and where.
 *
 * See Documentation/unwind/arm64-reliable.rst.
 */
#ifndef _LINUX_FRAME_TABLE_H
#define _LINUX_FRAME_TABLE_H

#include <linux/elf.h>
#include <linux/types.h>

struct module;

/**
 * enum frame_kind - where a function keeps its return address and its caller's FP
 * @FRAME_UNKNOWN: somewhere else, or the CFI does not say
 * @FRAME_IN_REGS: in the link register and in FP. The function has taken
 *	&frame_row.offset bytes of stack.
 * @FRAME_RECORD_AT_SP: in a frame record at SP + &frame_row.offset
 * @FRAME_RECORD_AT_FP: in a frame record at FP + &frame_row.offset
 */
enum frame_kind {
	FRAME_UNKNOWN,
	FRAME_IN_REGS,
	FRAME_RECORD_AT_SP,
	FRAME_RECORD_AT_FP,
};

/**
 * struct frame_row - what a frame table says about one instruction
 * @func_start: the first address of the function around it
 * @kind: the state of that function's frame
 * @offset: as @kind says
 */
struct frame_row {
	unsigned long	func_start;
	enum frame_kind	kind;
	u32		offset;
};

#ifdef CONFIG_UNWIND_KERNEL_SFRAME
bool frame_table_find(unsigned long pc, struct frame_row *row);
void frame_table_add_module(struct module *mod, const struct elf_shdr *eh_frame);
void frame_table_remove_module(struct module *mod);
#else
static inline void frame_table_add_module(struct module *mod, const struct elf_shdr *eh_frame) {}
static inline void frame_table_remove_module(struct module *mod) {}
#endif

#endif /* _LINUX_FRAME_TABLE_H */
