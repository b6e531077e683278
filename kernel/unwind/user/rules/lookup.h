/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_LOOKUP_H
#define _KERNEL_UNWIND_USER_LOOKUP_H

#include "method.h"

/**
 * enum unwind_origin - what has put an address where a return address belongs
 * @UNWIND_LEFT_BY_CALL: a call can have, the delivery of a signal, or makecontext()
 * @UNWIND_LEFT_BY_OTHER: none of them has. It is junk, or a run time has started a stack with it.
 * @UNWIND_ORIGIN_UNKNOWN: the code cannot be read
 */
enum unwind_origin {
	UNWIND_LEFT_BY_CALL,
	UNWIND_LEFT_BY_OTHER,
	UNWIND_ORIGIN_UNKNOWN,
};

int unwind_decode_row(struct unwind_query *query, const struct unwind_method *table,
		      unsigned long pc);

/* As unwind_decode_row(), for the first of the query's tables that has such a row. */
static inline int unwind_find_row(struct unwind_query *query, unsigned long pc)
{
	const struct unwind_method *method;

	for_each_unwind_method(method, query->methods) {
		int err = -ENOENT;

		if (method->find_row && unwind_is_enabled(query, method))
			err = unwind_decode_row(query, method, pc);
		if (err != -ENOENT)
			return err;
	}
	return -ENOENT;
}

int unwind_ask_methods(struct unwind_query *query, struct unwind_rule *rule);
bool unwind_load_rule(struct unwind_query *query, struct unwind_rule *rule);
void unwind_store_rule(struct unwind_query *query, const struct unwind_rule *rule);
int unwind_make_rule(struct unwind_query *query, struct unwind_rule *rule);
enum unwind_origin unwind_find_origin(struct unwind_query *query);

#endif /* _KERNEL_UNWIND_USER_LOOKUP_H */
