/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_QUERY_H
#define _KERNEL_UNWIND_USER_QUERY_H

#include <linux/unwind_user_arch.h>

#include "../object/handle.h"

struct unwind_method;

/**
 * struct unwind_query - the question for the rule of one frame
 * @io: the trace
 * @object: what the frame is in
 * @abi: the task's, or the same with another register as &unwind_abi.aux
 * @methods: the list of methods to ask, in order
 * @ip: the frame's address
 * @enabled: a bit for each &enum unwind_user_method that may answer
 * @interrupted: the frame can be at any instruction, and need not have made a call
 * @fp_is_own: the stack shows that the frame has a frame pointer. Only ever for JIT code, whose
 *	       rules no other process sees.
 * @lacks_saved_sp: likewise, it shows that the frame is not one of HotSpot's interpreter
 * @is_provisional: the answer does not follow from the object's own bytes alone, or may yet change
 * @may_be_pointer: the rule takes the address for a planted one, but it starts an ordinary function
 *		    or is the file's entry point
 * @is_miss: a table has been searched
 * @has_code: unwind_query_code() has filled in the next two
 * @code_err: why the code around @ip could not be read, or 0
 * @code: that code, or zeroes
 * @anchor: set by a method: the address of an instruction that its rule rests on, or 0
 * @exit: set by a method that has no rule: where the code jumps to, in another object; or 0
 * @exit_sp: how far SP has moved by then
 * @row: the result of unwind_decode_row() and unwind_find_row(), with the task's addresses
 * @handle: NULL until unwind_query_open_handle()
 *
 * The members from @fp_is_own on start as zero.
 */
struct unwind_query {
	struct unwind_io			*io;
	const struct unwind_object		*object;
	const struct unwind_abi			*abi;
	const struct unwind_method *const	*methods;
	unsigned long				ip;
	u16					enabled;
	bool					interrupted;
	bool					fp_is_own;
	bool					lacks_saved_sp;
	bool					is_provisional;
	bool					may_be_pointer;
	bool					is_miss;
	bool					has_code;
	s16					code_err;
	u8					code[2 * UNWIND_USER_CODE_REACH];
	unsigned long				anchor;
	unsigned long				exit;
	s32					exit_sp;
	struct unwind_row			row;
	struct unwind_handle			*handle;
};

/* Return: an address in the frame's function. A call can be the last instruction of that. */
static inline unsigned long unwind_query_pc(const struct unwind_query *query)
{
	return query->ip - !query->interrupted;
}

/* Return: whether the rule must follow a register that cached rules and some methods do not. */
static inline bool unwind_query_has_other_aux(const struct unwind_query *query)
{
	return query->abi != query->io->abi;
}

static inline bool unwind_query_may_use_cache(const struct unwind_query *query)
{
	return query->object->id != UNWIND_ID_UNSHARED && !unwind_query_has_other_aux(query);
}

int unwind_query_open_handle(struct unwind_query *query);
int unwind_query_read_code(struct unwind_query *query, void *dst, unsigned long addr, u32 len);
const u8 *unwind_query_code(struct unwind_query *query);
void unwind_query_end(struct unwind_query *query);

#endif /* _KERNEL_UNWIND_USER_QUERY_H */
