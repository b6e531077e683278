/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of one user stack trace.
 */
#ifndef _KERNEL_UNWIND_USER_WALK_H
#define _KERNEL_UNWIND_USER_WALK_H

#include <linux/unwind_user_arch.h>
#include <linux/unwind_user_types.h>

#include "../rules/query.h"

#define UNWIND_USER_MAX_SIGNALS		64

/**
 * struct unwind_step - the result of a step
 * @caller: the frame that it has found
 * @rule: the rule that it went by
 * @doubtful_slot: where an earlier method has found a return address that is zero or follows
 *		   no call, or else 0
 * @kind: the &enum unwind_object_kind of the frame that it starts from
 * @degraded_reason: why a better method has failed, or %UNWIND_USER_STEPPED if none has
 * @is_replayed: @rule rests on a register that earlier steps were replayed for
 */
struct unwind_step {
	struct unwind_user_state	caller;
	struct unwind_rule		rule;
	unsigned long			doubtful_slot;
	u8				kind;
	u8				degraded_reason;
	bool				is_replayed;
};

/**
 * struct unwind_walk - one trace
 * @state: the cursor, at the frame that was recorded last
 * @first_entry: the start of the room for addresses
 * @next_entry: where the next address goes
 * @end_entry: its end
 * @position: for &unwind_callers.position
 * @methods: a bit for each &enum unwind_user_method that this trace may use
 * @degraded_reason: that of the last step which had one
 * @stats: for the unwind_user_end event
 * @io: what the lower layers get
 * @objects: the last objects that the trace was in
 * @step: the current step
 * @query: its current query
 * @recovery: for recover.c, and for second opinions in check.c
 *
 * The members from @step on could be local variables, but an NMI has little stack.
 */
struct unwind_walk {
	struct unwind_user_state	state;
	unsigned long			*first_entry;
	unsigned long			*next_entry;
	unsigned long			*end_entry;
	unsigned long			position;
	u16				methods;
	u8				degraded_reason;
	struct unwind_user_stats	stats;
	struct unwind_io		io;
	struct unwind_objects		objects;
	struct unwind_step		step;
	struct unwind_query		query;
	struct {
		struct unwind_user_state	state;
		struct unwind_user_state	caller;
		struct unwind_abi		abi;
		struct unwind_row		row;
	} recovery;
};

/* kernel.unwind_user_methods */
extern unsigned int unwind_user_methods;

/* Set once all that traces share is allocated. */
extern bool unwind_user_is_prepared;

/* Pairs with the release in unwind_user_prepare(). */
#define unwind_is_prepared()	smp_load_acquire(&unwind_user_is_prepared)

/* Return: an address in the frame's function. A call can be the last instruction of that. */
static inline unsigned long unwind_pc(const struct unwind_user_state *state)
{
	return state->ip - !!state->depth;
}

/*
 * In a prologue, an epilogue or a stub, the frame pointer is not the frame's own. So its method
 * has the code of an interrupted frame read too.
 */
static inline unsigned int unwind_methods_for(const struct unwind_walk *walk, bool interrupted)
{
	if (interrupted && (walk->methods & BIT(UNWIND_USER_FP)))
		return walk->methods | BIT(UNWIND_USER_CODE);
	return walk->methods;
}

/* Return: whether there was room for @frame. */
static __always_inline bool unwind_record(struct unwind_walk *walk,
					  const struct unwind_user_frame *frame)
{
	if (walk->next_entry == walk->end_entry)
		return false;

	*walk->next_entry++ = frame->ip;
	walk->stats.frames[frame->method]++;
	return true;
}

enum unwind_user_outcome unwind_walk(struct unwind_walk *walk, struct pt_regs *regs,
				     struct unwind_stacktrace *trace, unsigned int max_entries);

#endif /* _KERNEL_UNWIND_USER_WALK_H */
