/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much a trace may do, and what each thing costs. The unit is about one instruction.
 */
#ifndef _KERNEL_UNWIND_USER_BUDGET_H
#define _KERNEL_UNWIND_USER_BUDGET_H

/* For a whole trace. After that, only frame pointers are followed. */
#define UNWIND_IMMEDIATE_BUDGET		200000
#define UNWIND_DEFERRED_BUDGET		16000000

/*
 * A task earns its immediate traces' budget, which bounds their mean cost whatever it does. It gets
 * so much for each trace, and one for so much time on a CPU. Its savings pay for a burst of misses,
 * as when a JIT has replaced its hot code.
 */
#define UNWIND_MAX_SAVINGS		(4 * UNWIND_IMMEDIATE_BUDGET)
#define UNWIND_EARNED_PER_TRACE		20000
#define UNWIND_NSEC_PER_EARNED		128

/* How much further a trace may go while it still checks that return addresses are code. */
#define UNWIND_OVERDRAFT		30000

/* For one use of a handle, during which the task cannot be preempted. */
#define UNWIND_HANDLE_BUDGET		200000

/*
 * What reading code must leave over, so that it never costs a trace the tables further down. The
 * rest must cover the longest search with its reads: one that is cut off caches nothing.
 */
#define UNWIND_TABLES_RESERVE		50000

/* Each kind of work is charged in one place. The decoders have their own prices. */
#define UNWIND_WORK_PER_MAPPING		100	/* unwind_find_mapping() */
#define UNWIND_WORK_PER_VMA_DOUBLING	90	/* likewise */
#define UNWIND_WORK_PER_RULE		900	/* unwind_apply() */
#define UNWIND_WORK_PER_HANDLE		300	/* unwind_handle_open() */
#define UNWIND_WORK_PER_BLOCK_HASH	450	/* get_key() in code_run.c */
#define UNWIND_WORK_PER_FOLIO		320	/* peek_folio() */
#define UNWIND_WORK_PER_WORD		40	/* unwind_user_read_word() */
#define UNWIND_WORK_PER_TASK_READ	80	/* __unwind_task_read() */
#define UNWIND_WORK_PER_PAGE_WALK	300	/* start_page_walk() */
#define UNWIND_WORK_PER_FAULT		4000	/* read_after_fault() */
#define UNWIND_WORK_PER_FETCH		5000	/* unwind_fetch_start() */

/* Only in a worker. This bounds what one job can read into the page cache. */
#define UNWIND_WORK_PER_FETCHED_PAGE	(4 * PAGE_SIZE)

#endif /* _KERNEL_UNWIND_USER_BUDGET_H */
