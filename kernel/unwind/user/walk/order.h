/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_ORDER_H
#define _KERNEL_UNWIND_USER_ORDER_H

#include "../rules/lookup.h"
#include "walk.h"

/**
 * struct unwind_order - which methods a step tries in one kind of object
 * @preferred: the first of these that has a rule gives it, and that rule is cached
 * @fallbacks: if the step by that rule fails, each of these gets its turn
 */
struct unwind_order {
	const struct unwind_method *const	*preferred;
	const struct unwind_method *const	*fallbacks;
};

extern const struct unwind_order unwind_orders[NR_UNWIND_OBJECT_KINDS];

/* Every method that is built in, in the order for an ELF file. */
extern const struct unwind_method *const unwind_all_methods[];

int unwind_query_begin(struct unwind_query *query, struct unwind_walk *walk,
		       const struct unwind_user_state *state);

#endif /* _KERNEL_UNWIND_USER_ORDER_H */
