/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rules from instructions, for code that has no tables.
 *
 * It takes code.o, code_path.o, code_prologue.o, code_rule.o and code_search.o, and the
 * architecture's unwind_code.o. x86's needs CONFIG_INSTRUCTION_DECODER.
 */
#ifndef _KERNEL_UNWIND_CODE_H
#define _KERNEL_UNWIND_CODE_H

#include <linux/unwind_code_arch.h>

#include "memory.h"

/* The work after which a scan gives up, apart from what &unwind_memory.read spends. */
#define UNWIND_CODE_MAX_WORK	135000

#define UNWIND_CODE_NR_PATHS	12

/**
 * struct unwind_call - what a path had done when it came to a call
 * @sp: its SP, which is unknown if there was no such path
 * @saves_link: it had saved the link register, so it had started in or before a prologue
 */
struct unwind_call {
	struct unwind_value	sp;
	bool			saves_link;
};

/**
 * struct unwind_code_scratch - the state of a scan. It needs no initialisation.
 * @mem: the code
 * @abi: its ABI
 * @err: the first error from @mem, which ends the scan
 * @work_left: what remains of %UNWIND_CODE_MAX_WORK
 * @reserve: how much of @work_left this search has to leave
 * @goal: the address that the search is for, or 0 if it is for a return
 * @first_call: the first call that the search came to
 * @other_rule: the rule that the prologue gives
 * @live: bit n is set if @paths[n] is yet to be followed
 * @turn: counts the paths
 * @path: the path that is being followed
 * @text_addr: the address that @text was filled from
 * @text_size: how much of @text is valid
 * @text: a copy of the code around the instruction
 * @peeked: what unwind_code_peek() returns
 * @insn: the instruction
 * @seen: a cache of the branches that a path has already taken
 * @paths: the paths
 */
struct unwind_code_scratch {
	struct unwind_memory	*mem;
	const struct unwind_abi	*abi;
	int			err;
	int			work_left;
	int			reserve;
	unsigned long		goal;
	struct unwind_call	first_call;
	struct unwind_rule	other_rule;
	u16			live;
	u16			turn;
	u32			text_size;
	unsigned long		text_addr;
	struct unwind_path	*path;
	u8			text[128];
	u8			peeked[UNWIND_CODE_MAX_PEEK];
	struct unwind_insn	insn;
	u16			seen[128];
	struct unwind_path	paths[UNWIND_CODE_NR_PATHS];
};

int unwind_code_find(struct unwind_memory *mem, const struct unwind_abi *abi, unsigned long ip,
		     bool interrupted, struct unwind_rule *rule,
		     struct unwind_code_scratch *scratch);

#endif /* _KERNEL_UNWIND_CODE_H */
