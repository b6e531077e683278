/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_LOOKUP_H
#define _KERNEL_UNWIND_USER_LOOKUP_H

#include "../decode/code.h"
#include "shared.h"
#include "walk.h"

/* A task, a softirq, an interrupt and an NMI can each be in a lookup on one CPU. */
#define UNWIND_NESTED_LOOKUPS	4

/* The code around a frame's address. What could not be read is zero. */
struct code_window {
	u8	bytes[2 * UNWIND_USER_CODE_REACH];
} __aligned(sizeof(u32));

/**
 * struct unwind_lookup - the working memory for reading one object's tables or code
 * @source: the object's bytes
 * @abi: the task's, unless the caller puts one here that follows another &unwind_abi.aux
 * @budget: what the budget of @source was at the start
 * @job: what a worker should do for this object, besides fetching a page
 * @job_pc: for %UNWIND_JOB_CHECKPOINTS, the last address of the function
 * @must_wait: the lookup has failed for want of @job
 * @tables_key: whose @tables are, if they may serve the next lookup too, or else 0
 * @tables: where the object has its tables
 * @row: the result of unwind_lookup_row()
 * @window: for the caller
 * @eh_frame: for the .eh_frame decoder
 * @code: for the decoder of instructions
 */
struct unwind_lookup {
	struct unwind_source		source;
	const struct unwind_abi		*abi;
	long				budget;
	enum unwind_job_kind		job;
	unsigned long			job_pc;
	bool				must_wait;
	u64				tables_key;
	struct unwind_tables		tables;
	struct unwind_row		row;
	struct code_window		window;
	union {
		struct unwind_eh_frame_scratch	eh_frame;
#ifdef CONFIG_UNWIND_USER_CODE
		struct unwind_code_scratch	code;
#endif
	};
};

struct unwind_immediate {
	bool			is_walking;
	struct unwind_walk	walk;
};

/**
 * struct unwind_lookups - one CPU's working memory, which is too large for an NMI's stack
 * @in_use: how many of @nested are
 * @nested: for lookups, of both kinds of trace
 * @immediate: for the immediate trace of each interrupt_context_level()
 */
struct unwind_lookups {
	unsigned int		in_use;
	struct unwind_lookup	nested[UNWIND_NESTED_LOOKUPS];
	struct unwind_immediate	immediate[4];
};

void unwind_lookups_init(struct unwind_lookups __percpu *lookups);
struct unwind_lookup *unwind_lookup_begin(struct unwind_walk *walk,
					  const struct unwind_object *object);
void unwind_lookup_end(struct unwind_lookup *lookup);
int unwind_lookup_tables(struct unwind_lookup *lookup);
bool unwind_link_address(const struct unwind_lookup *lookup, unsigned long pc, unsigned long *addr);
int unwind_lookup_row(struct unwind_lookup *lookup, unsigned long pc);

#endif /* _KERNEL_UNWIND_USER_LOOKUP_H */
