/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_APPLY_H
#define _KERNEL_UNWIND_USER_APPLY_H

#include <linux/unwind_user_arch.h>

enum unwind_user_outcome unwind_outcome_of(int err);
int unwind_load_interrupted(struct unwind_user_state *state);
int unwind_get_reg(const struct unwind_user_state *state, u8 reg, unsigned long *value);
enum unwind_user_outcome unwind_apply(const struct unwind_user_state *state,
				      const struct unwind_rule *rule,
				      struct unwind_user_state *caller);

#endif /* _KERNEL_UNWIND_USER_APPLY_H */
