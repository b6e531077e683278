/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of one user stack trace.
 */
#ifndef _KERNEL_UNWIND_USER_WALK_H
#define _KERNEL_UNWIND_USER_WALK_H

#include <linux/sched.h>
#include <linux/unwind_user_arch.h>
#include <linux/unwind_user_types.h>

#include "budget.h"
#include "job.h"
#include <linux/vma_snapshot.h>
#include "remote.h"

#define UNWIND_USER_MAX_SIGNALS		64

/* How often a trace may go on to a lower stack, and how far away that must be. */
#define UNWIND_USER_MAX_SWITCHES	64
#define UNWIND_USER_MIN_SWITCH		4096

/* A stack goes back and forth between a program and a few libraries. */
#define UNWIND_WALK_OBJECTS		4

struct unwind_fetch;
struct unwind_shared;
struct unwind_waiter;

/**
 * enum unwind_lack - what a step had to do without, and a trace that may wait can get
 * @UNWIND_LACKS_NOTHING: waiting would not help
 * @UNWIND_LACKS_TIME: something was in use just then
 * @UNWIND_LACKS_FETCH: a fetch has been asked for
 * @UNWIND_LACKS_TASK_PAGE: a page of the task's memory is not accessible
 */
enum unwind_lack {
	UNWIND_LACKS_NOTHING,
	UNWIND_LACKS_TIME,
	UNWIND_LACKS_FETCH,
	UNWIND_LACKS_TASK_PAGE,
};

/* Names one use of a &struct unwind_fetch, or with NULL, whichever ends next. */
struct unwind_ticket {
	struct unwind_fetch	*fetch;
	unsigned int		state;
};

/**
 * struct unwind_walk - one trace
 * @state: the frame that was recorded last
 * @run_regs: what &unwind_user_state.regs was in the last interrupted frame
 * @run_sigcontext: likewise
 * @run_entry: where that frame's address was recorded
 * @run_sp: the SP at which the trace came to the stack that it is on
 * @switches: how often it has gone on to a lower stack
 * @excuse: why tables last failed a frame, or %UNWIND_USER_STEPPED if they never did
 * @lack: what the current step has lacked
 * @expects_faults: the stack has pages that can be read only by a detour, as all of
 *		    another task's are
 * @in_jit_chain: the last step was from JIT code, by its frame pointer
 * @spared_code: some code was not read, for want of budget
 * @methods: the value of kernel.unwind_user_methods for this trace
 * @key_bits: what the methods and the ABI add to a file's ID
 * @nr_objects: how many have been put in @objects, where each replaces the oldest
 * @object: the one of @objects that the frame is in
 * @work_left: the budget, which can go below zero; see budget.h
 * @next_entry: where the next address goes
 * @end_entry: the end of the room for addresses
 * @stats: for the unwind_user_end event
 * @mm: the process
 * @remote: the traced task, or NULL if that is the current one
 * @utask: the traced task's uprobe state, or NULL
 * @shared: the machine's caches
 * @waiter: the state of a trace that may wait, or NULL
 * @readable_page: the last page whose VMA was seen to be readable
 * @lacking_addr: the address whose page is lacking
 * @ticket: the fetch that is lacking
 * @lacks_job: the current step has failed for want of @job
 * @job: what the current step has for a worker to do, unless its kind is %UNWIND_JOB_NONE
 * @objects: the last objects that the trace was in
 * @code_mapping: that of the object which is being identified
 * @neighbour: one near that
 * @data_mapping: that of @readable_page
 * @callee: @state as it was before the current slow step
 * @rule: the rule of that step
 * @replayed_rule: that of an earlier step, which is being taken again
 *
 * The members from @code_mapping on could be local variables, but an NMI has little stack.
 */
struct unwind_walk {
	struct unwind_user_state	state;
	struct pt_regs			*run_regs;
	unsigned long			run_sigcontext;
	const unsigned long		*run_entry;
	unsigned long			run_sp;
	u8				switches;
	u8				excuse;
	u8				lack;
	bool				expects_faults;
	bool				in_jit_chain;
	bool				spared_code;
	u8				methods;
	u16				key_bits;
	unsigned int			nr_objects;
	const struct unwind_object	*object;
	long				work_left;
	unsigned long			*next_entry;
	unsigned long			*end_entry;
	struct unwind_user_stats	stats;
	struct mm_struct		*mm;
	const struct unwind_remote	*remote;
	const struct uprobe_task	*utask;
	struct unwind_shared		*shared;
	struct unwind_waiter		*waiter;
	unsigned long			readable_page;
	unsigned long			lacking_addr;
	struct unwind_ticket		ticket;
	bool				lacks_job;
	struct unwind_job		job;
	struct unwind_object		objects[UNWIND_WALK_OBJECTS];
	struct vma_snapshot		code_mapping;
	struct vma_snapshot		neighbour;
	struct vma_snapshot		data_mapping;
	struct unwind_user_state	callee;
	struct unwind_rule		rule;
	struct unwind_rule		replayed_rule;
};

static inline struct task_struct *unwind_walk_task(const struct unwind_walk *walk)
{
	return walk->remote ? walk->remote->task : current;
}

/* Return: whether this is the step's first lack, whose details the caller then fills in. */
static inline bool unwind_note_lack(struct unwind_walk *walk, enum unwind_lack lack)
{
	if (walk->lack)
		return false;

	walk->lack = lack;
	return true;
}

/* The tree of VMAs deepens with their number. Return: what is left of the budget. */
static inline long unwind_spend_on_mapping(struct unwind_walk *walk)
{
	walk->work_left -= UNWIND_WORK_PER_MAPPING +
			   UNWIND_WORK_PER_VMA_DOUBLING * __fls(READ_ONCE(walk->mm->map_count) | 1);
	return walk->work_left;
}

static inline void unwind_forget_objects(struct unwind_walk *walk)
{
	walk->nr_objects = 0;
	walk->objects[0].size = 0;
	walk->object = walk->objects;
	walk->readable_page = ULONG_MAX;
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

static __always_inline bool unwind_is_compat(const struct unwind_walk *walk)
{
	return ARCH_UNWIND_USER_COMPAT_ABI->word_size != sizeof(long) &&
	       unlikely(walk->key_bits & UNWIND_KEY_COMPAT);
}

enum unwind_user_outcome unwind_walk(struct unwind_walk *walk, struct pt_regs *regs,
				     const struct unwind_abi *abi, struct unwind_waiter *waiter,
				     struct unwind_stacktrace *trace, unsigned int max_entries);

#endif /* _KERNEL_UNWIND_USER_WALK_H */
