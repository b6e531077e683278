/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the unwind_user_end event tells about a user stack trace.
 */
#ifndef _LINUX_UNWIND_USER_STATS_H
#define _LINUX_UNWIND_USER_STATS_H

#include <linux/bits.h>
#include <linux/types.h>

/*
 * Where a rule comes from. kernel/unwind/user/walk/order.c has the order.
 * %UNWIND_USER_CHECKED_FP is the frame pointer, where the code or the stack shows that it passes
 * over no frame. %UNWIND_USER_END finds no frames, but only the bottom of a stack.
 */
enum unwind_user_method {
	UNWIND_USER_NONE,
	UNWIND_USER_SFRAME,
	UNWIND_USER_EH_FRAME,
	UNWIND_USER_CODE,
	UNWIND_USER_FP,
	UNWIND_USER_CHECKED_FP,
	UNWIND_USER_SIGNAL,
	UNWIND_USER_END,
	UNWIND_USER_SHADOW_STACK,
	NR_UNWIND_USER_METHODS,
};

#define UNWIND_USER_TABLES	(BIT(UNWIND_USER_SFRAME) | BIT(UNWIND_USER_EH_FRAME))

static inline bool unwind_user_is_table(enum unwind_user_method method)
{
	return BIT(method) & UNWIND_USER_TABLES;
}

static inline bool unwind_user_is_fp(enum unwind_user_method method)
{
	return method == UNWIND_USER_FP || method == UNWIND_USER_CHECKED_FP;
}

/**
 * enum unwind_user_outcome - how a step turned out
 * @UNWIND_USER_OUTERMOST: the frame has no caller
 * @UNWIND_USER_NO_INFO: nothing says where the caller is
 * @UNWIND_USER_BAD_TABLE: a table is malformed
 * @UNWIND_USER_BAD_FRAME: the caller's SP or address is impossible
 * @UNWIND_USER_FAULT: the stack, a table or code could not be read
 * @UNWIND_USER_DEPTH: the trace has no room for the caller
 * @UNWIND_USER_LIMIT: the trace has spent one of its budgets
 * @UNWIND_USER_NO_MEMORY: the shared caches could not be allocated
 * @UNWIND_USER_NOT_RESIDENT: a page of a table, or an index, was not in memory
 * @UNWIND_USER_STEPPED: on to a caller
 * @UNWIND_USER_INTERRUPTED: on to a frame that a signal interrupted
 *
 * All but the last two end the trace, and the unwind_user_end event shows them.
 */
enum unwind_user_outcome {
	UNWIND_USER_OUTERMOST,
	UNWIND_USER_NO_INFO,
	UNWIND_USER_BAD_TABLE,
	UNWIND_USER_BAD_FRAME,
	UNWIND_USER_FAULT,
	UNWIND_USER_DEPTH,
	UNWIND_USER_LIMIT,
	UNWIND_USER_NO_MEMORY,
	UNWIND_USER_NOT_RESIDENT,
	UNWIND_USER_STEPPED,
	UNWIND_USER_INTERRUPTED,
};

/**
 * struct unwind_user_stats - what went into one trace
 * @frames: how many frames each method found; the top one is %UNWIND_USER_NONE's
 * @misses: how many addresses had to be looked up in tables
 */
struct unwind_user_stats {
	unsigned int	frames[NR_UNWIND_USER_METHODS];
	unsigned int	misses;
};

static inline unsigned int unwind_user_fp_frames(const struct unwind_user_stats *stats)
{
	return stats->frames[UNWIND_USER_FP] + stats->frames[UNWIND_USER_CHECKED_FP];
}

#endif /* _LINUX_UNWIND_USER_STATS_H */
