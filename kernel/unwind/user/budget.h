/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much a trace may do, and what each thing costs. The unit is about one instruction.
 */
#ifndef _KERNEL_UNWIND_USER_BUDGET_H
#define _KERNEL_UNWIND_USER_BUDGET_H

/* For a whole trace. After that, only frame pointers are followed. */
#define UNWIND_IMMEDIATE_BUDGET		200000
#define UNWIND_DEFERRED_BUDGET		16000000

/* How much further a trace may go while it still checks that return addresses are code. */
#define UNWIND_OVERDRAFT		30000

/* For one lookup in a table, during which the task cannot be preempted. */
#define UNWIND_LOOKUP_BUDGET		200000

/* For SFrame, before .eh_frame is tried: about 250 rows. */
#define UNWIND_SFRAME_FIRST_BUDGET	24000

/* What reading code must leave over, so that it never costs a trace the tables further down. */
#define UNWIND_TABLES_RESERVE		50000

#define UNWIND_WORK_PER_MAPPING		100
#define UNWIND_WORK_PER_VMA_DOUBLING	90
#define UNWIND_WORK_PER_SLOW_STEP	600
#define UNWIND_WORK_PER_LOOKUP		300
#define UNWIND_WORK_PER_FOLIO		200
#define UNWIND_WORK_PER_TASK_READ	80
#define UNWIND_WORK_PER_OLD_PAGE	300
#define UNWIND_WORK_PER_FAULT		4000
#define UNWIND_WORK_PER_FETCH		5000

/* Only in a worker. This bounds what one job can read into the page cache. */
#define UNWIND_WORK_PER_FETCHED_PAGE	(4 * PAGE_SIZE)

#endif /* _KERNEL_UNWIND_USER_BUDGET_H */
