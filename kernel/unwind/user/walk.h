/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_H
#define _KERNEL_UNWIND_USER_H

#include <linux/unwind_user_arch.h>
#include <linux/unwind_user_types.h>

#define UNWIND_USER_MAX_SIGNALS		64

/* How often frame pointers may lead to a lower stack, and how far away that must be. */
#define UNWIND_USER_MAX_SWITCHES	2
#define UNWIND_USER_MIN_SWITCH		4096

enum unwind_user_outcome unwind_user_from(const struct unwind_user_state *top,
					  struct unwind_stacktrace *trace, unsigned int max_entries,
					  struct unwind_user_stats *stats);

#endif /* _KERNEL_UNWIND_USER_H */
