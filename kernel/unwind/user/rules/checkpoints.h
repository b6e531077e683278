/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_CHECKPOINTS_H
#define _KERNEL_UNWIND_USER_CHECKPOINTS_H

#include "../../decode/eh_frame_state.h"
#include "../lib/set_cache.h"

#define UNWIND_CHECKPOINT_SET_BITS	9
#define UNWIND_CHECKPOINT_WAYS		4

#define UNWIND_PIVOT_SET_BITS		11
#define UNWIND_PIVOT_WAYS		2

struct unwind_checkpoint_entry {
	struct set_cache_tag		tag;
	struct eh_frame_checkpoint	checkpoint;
};

struct unwind_pivot_entry {
	struct set_cache_tag	tag;
	s64			func_start;
};

struct unwind_checkpoints {
	struct unwind_checkpoint_entry
		sets[BIT(UNWIND_CHECKPOINT_SET_BITS)][UNWIND_CHECKPOINT_WAYS];
	struct unwind_pivot_entry pivots[BIT(UNWIND_PIVOT_SET_BITS)][UNWIND_PIVOT_WAYS];
};

/* The decoder's working memory, and where the checkpoints of its file are. */
struct unwind_eh_frame_scratch {
	struct eh_frame_scratch		decoder;
	struct unwind_checkpoints	*checkpoints;
	u64				file_key;
};

/* The machine's. */
extern struct unwind_checkpoints *unwind_checkpoints;
extern const struct eh_frame_cache_ops unwind_eh_frame_cache_ops;

#endif /* _KERNEL_UNWIND_USER_CHECKPOINTS_H */
