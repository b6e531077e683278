/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_RECOVER_H
#define _KERNEL_UNWIND_USER_RECOVER_H

#include "walk.h"

/* The cache is of no help in a replay, so each frame costs a lookup. */
#define UNWIND_MAX_REPLAYED_FRAMES	16

enum unwind_user_outcome unwind_apply_with_recovery(struct unwind_walk *walk,
						    const struct unwind_user_state *state,
						    struct unwind_step *step);
const struct unwind_user_state *unwind_recover_caller_of_top(struct unwind_walk *walk,
							     const struct unwind_user_state *state);

#endif /* _KERNEL_UNWIND_USER_RECOVER_H */
