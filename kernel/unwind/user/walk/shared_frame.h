/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_SHARED_FRAME_H
#define _KERNEL_UNWIND_USER_SHARED_FRAME_H

#include "order.h"

int unwind_find_shared_frame(struct unwind_walk *walk, const struct unwind_user_state *state,
			     struct unwind_rule *rule);

#endif /* _KERNEL_UNWIND_USER_SHARED_FRAME_H */
