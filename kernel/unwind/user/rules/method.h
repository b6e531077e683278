/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A method finds the rule for an address. Each is one file here, and a row in walk/order.c.
 *
 * Other processes will use a rule that is cached. So a method sees the object and the address, but
 * never the task's registers or its stack.
 */
#ifndef _KERNEL_UNWIND_USER_METHOD_H
#define _KERNEL_UNWIND_USER_METHOD_H

#include "query.h"

#define UNWIND_CALLERS_START	ULONG_MAX

/**
 * struct unwind_callers - the callers of an interrupted frame, as an array
 * @entries: receives their addresses
 * @room: how many fit
 * @nr: how many the method has put there. It starts as 0.
 * @position: the method's own. It is %UNWIND_CALLERS_START for the top frame of a trace, and for
 *	      a later one as the method has left it.
 */
struct unwind_callers {
	unsigned long	*entries;
	unsigned int	room;
	unsigned int	nr;
	unsigned long	position;
};

/**
 * struct unwind_method - a way to find rules
 * @id: what its rules and frames are counted as
 * @name: its name in kernel.unwind_user_methods, or NULL if it has none of its own
 * @init: allocates what it needs, if anything. It may be called again, and then does nothing.
 * @find_rule: gives the rule for the frame that the query is about. @rule is zeroed.
 * @find_row: for a table, in place of @find_rule: gives the row that has the linker's address
 *	      @addr. The query's handle is open, with the tables loaded.
 * @find_callers: for a method that needs no rules, in place of both: gives all callers of an
 *		  interrupted frame at once, and returns %UNWIND_USER_OUTERMOST or
 *		  %UNWIND_USER_DEPTH. Or it leaves them to the other methods: up to the next signal
 *		  frame with %UNWIND_USER_INTERRUPTED, or for good with %UNWIND_USER_NO_INFO.
 *
 * @find_rule and @find_row return 0; -ENOENT to leave the address to the next method; -EAGAIN if
 * something is not in memory; -EINVAL for a malformed table; -E2BIG past a limit; or -EFAULT if
 * reading has failed.
 */
struct unwind_method {
	enum unwind_user_method	id;
	const char		*name;
	int			(*init)(void);
	int			(*find_rule)(struct unwind_query *query, struct unwind_rule *rule);
	int			(*find_row)(struct unwind_query *query, unsigned long addr,
					    struct unwind_row *row);
	enum unwind_user_outcome (*find_callers)(struct unwind_io *io,
						 struct unwind_callers *callers);
};

extern const struct unwind_method unwind_signal_method, unwind_thunk_method, unwind_sframe_method,
				  unwind_eh_frame_method, unwind_context_end_method,
				  unwind_code_method, unwind_entry_method, unwind_own_fp_method,
				  unwind_fp_method, unwind_shadow_stack_method;

static inline bool unwind_is_enabled(const struct unwind_query *query,
				     const struct unwind_method *method)
{
	return query->enabled & BIT(method->id);
}

/* A list of methods ends with NULL. */
#define for_each_unwind_method(method, list) \
	for (const struct unwind_method *const *__next = (list); (method = *__next); __next++)

#endif /* _KERNEL_UNWIND_USER_METHOD_H */
