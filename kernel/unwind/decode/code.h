/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rules from instructions, for code that has no tables.
 *
 * It takes code*.o and the architecture's unwind_code.o. x86's needs
 * CONFIG_INSTRUCTION_DECODER.
 */
#ifndef _KERNEL_UNWIND_CODE_H
#define _KERNEL_UNWIND_CODE_H

#include <linux/unwind_code_arch.h>

#include "memory.h"

/* The work after which a scan gives up, apart from what &unwind_memory.read spends. */
#define UNWIND_CODE_MAX_WORK	120000

#define UNWIND_CODE_NR_PATHS	12

/*
 * All of the frame's registers are known. If not, its address is a return address, and the rule
 * uses only SP, FP and the aux register.
 */
#define UNWIND_CODE_INTERRUPTED	BIT(0)
/* The code is a JIT's, so it keeps to neither the ABI nor the habits of a linker. */
#define UNWIND_CODE_GENERATED	BIT(1)
/* If FP points to the frame's record, the word below that is not the caller's SP. */
#define UNWIND_CODE_NO_SAVED_SP	BIT(2)
/* The code is read from a file, so -EFAULT means a damaged page and not an unmapped one. */
#define UNWIND_CODE_FROM_FILE	BIT(3)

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
 * struct unwind_code_findings - what a scan has learnt besides a rule
 * @anchor: with a rule, the instruction that gives the frame's size, or 0
 * @run_end: the code runs straight from the frame's address to here, and leaves its frame alone
 * @resume: without a rule, where a search that ran out of budget had got to, or 0. The frame is
 *	    the same there, so a later scan can go on from there.
 * @changed: a bit for each of FP, the aux and the link register that may change on those two ways
 * @exit: without a rule, the target of a side exit that leaves the text, or 0; see note_exit()
 * @exit_sp: how far SP has moved by then
 */
struct unwind_code_findings {
	unsigned long	anchor;
	unsigned long	run_end;
	unsigned long	resume;
	u32		changed;
	s32		exit_sp;
	unsigned long	exit;
};

struct unwind_code_scratch;

/**
 * struct unwind_epilogue_store - keeps the epilogues that scans have found; see code_epilogue.c
 * @load: returns an epilogue that was saved for the method at @addr, or 0. The scan checks that
 *	  it still is one.
 * @save: notes that the method of the last @load has @epilogue
 *
 * @load may overwrite &unwind_code_scratch.peeked.
 */
struct unwind_epilogue_store {
	unsigned long	(*load)(struct unwind_code_scratch *scan, unsigned long addr);
	void		(*save)(struct unwind_code_scratch *scan, unsigned long epilogue);
};

/**
 * struct unwind_code_scratch - the state of a scan. Only the first member needs initialisation.
 * @epilogues: for generated code, or NULL
 * @found: is valid after unwind_code_find(), whatever that returns
 * @mem: the code
 * @abi: its ABI
 * @generated: it is a JIT's
 * @may_be_interpreter: it may be HotSpot's interpreter
 * @from_file: %UNWIND_CODE_FROM_FILE was given
 * @err: the first error from @mem, which ends the scan
 * @work_left: what remains of %UNWIND_CODE_MAX_WORK
 * @reserve: how much of @work_left this search has to leave
 * @searches: how many have been started. The first is from the frame's address to a return.
 * @skip_at: the @work_left below which a path may skip to an epilogue
 * @uses_locals: a path of this search has used a word just below the first FP
 * @may_be_stub: one has ended as a stub does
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
	const struct unwind_epilogue_store *epilogues;
	struct unwind_code_findings found;
	struct unwind_memory	*mem;
	const struct unwind_abi	*abi;
	bool			generated;
	bool			may_be_interpreter;
	bool			from_file;
	int			err;
	int			work_left;
	int			reserve;
	int			searches;
	int			skip_at;
	bool			uses_locals;
	bool			may_be_stub;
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
		     unsigned int flags, struct unwind_rule *rule,
		     struct unwind_code_scratch *scratch);

#endif /* _KERNEL_UNWIND_CODE_H */
