/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_STEP_H
#define _KERNEL_UNWIND_USER_STEP_H

#include <linux/unwind_user_arch.h>

enum unwind_user_outcome unwind_user_outcome_of(int err);
int unwind_user_load_interrupted(struct unwind_user_state *state);
int unwind_user_get_reg(const struct unwind_user_state *state, u8 reg, unsigned long *value);
enum unwind_user_outcome unwind_user_apply(struct unwind_user_state *state,
					   const struct unwind_rule *rule, bool other_stack);

#endif /* _KERNEL_UNWIND_USER_STEP_H */
