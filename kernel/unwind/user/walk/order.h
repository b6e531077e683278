/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_ORDER_H
#define _KERNEL_UNWIND_USER_ORDER_H

#include "../rules/lookup.h"
#include "walk.h"

/* The order for an ELF file. It has every method that has a name, or needs to be set up. */
extern const struct unwind_method *const unwind_all_methods[];

/* Placeholder for an unmapped PC. */
extern const struct unwind_object unwind_unmapped;

/* Return: the object that a frame is in, or an error pointer if its mapping keeps changing. */
static __always_inline const struct unwind_object *
unwind_object_of(struct unwind_walk *walk, const struct unwind_user_state *state)
{
	const struct unwind_object *object;

	object = unwind_object_at(&walk->io, &walk->objects, unwind_pc(state));
	return object == ERR_PTR(-ENOENT) ? &unwind_unmapped : object;
}

struct unwind_query *unwind_query_begin(struct unwind_walk *walk,
					const struct unwind_user_state *state,
					const struct unwind_object *object);
void unwind_query_examine_stack(struct unwind_query *query, const struct unwind_user_state *state);

#endif /* _KERNEL_UNWIND_USER_ORDER_H */
