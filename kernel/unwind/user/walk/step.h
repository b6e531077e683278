/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_STEP_H
#define _KERNEL_UNWIND_USER_STEP_H

#include "walk.h"

enum unwind_user_outcome unwind_step(struct unwind_walk *walk,
				     const struct unwind_user_state *state,
				     struct unwind_step *step);

#endif /* _KERNEL_UNWIND_USER_STEP_H */
