// SPDX-License-Identifier: GPL-2.0
/*
 * The loop that takes every user stack trace.
 *
 * A stack is one or more runs of frames. A run starts with an interrupted frame, which can
 * be at any instruction: the top one, or one that a signal arrived in. Its callers follow,
 * up to a signal trampoline or to the outermost frame.
 *
 * Nothing here sleeps, allocates, takes a lock or lets a page fault be handled, except for
 * the call of unwind_wait() in a trace whose caller allows it.
 */
#include <linux/rcupdate.h>

#include "../io/fetch.h"
#include "../io/wait.h"
#include "../rules/method.h"
#include "apply.h"
#include "check.h"
#include "fast.h"
#include "step.h"
#include "uprobe.h"

/* The sysctl cannot turn these off. */
#define UNNAMED_METHODS \
	(BIT(UNWIND_USER_SIGNAL) | BIT(UNWIND_USER_END) | BIT(UNWIND_USER_CHECKED_FP))

unsigned int unwind_user_methods __read_mostly;
bool unwind_user_is_prepared __read_mostly;

/* Take a step, and again for as long as the trace can wait for what it was missing. */
static enum unwind_user_outcome step_with_retry(struct unwind_walk *walk)
{
	struct unwind_io *io = &walk->io;

	if (unwind_yield(io))
		unwind_objects_forget(&walk->objects);

	for (int retries = 0; ; retries++) {
		enum unwind_user_outcome outcome = unwind_step(walk, &walk->state, &walk->step);
		bool retry;

		unwind_start_requested_job(io);
		retry = io->retry && io->waiter && retries < UNWIND_MAX_RETRIES && unwind_wait(io);
		io->retry = UNWIND_RETRY_NONE;
		if (!retry)
			return outcome;

		unwind_objects_forget(&walk->objects);
	}
}

/* Move the cursor on by one frame, if there is one. */
static enum unwind_user_outcome advance(struct unwind_walk *walk)
{
	enum unwind_user_outcome outcome = step_with_retry(walk);

	if (walk->step.degraded_reason != UNWIND_USER_STEPPED)
		walk->degraded_reason = walk->step.degraded_reason;

	/*
	 * A trace that cannot afford to read more code goes on as if the sysctl had turned that
	 * method off. Its further rules are then cached, under other keys, and none is sought
	 * twice.
	 */
	if (walk->io.skipped_code)
		walk->methods &= ~BIT(UNWIND_USER_CODE);

	if (outcome != UNWIND_USER_STEPPED && outcome != UNWIND_USER_INTERRUPTED)
		return outcome;

	walk->state = walk->step.caller;
	if (outcome == UNWIND_USER_STEPPED && !unwind_record(walk, &walk->state.frame))
		return UNWIND_USER_DEPTH;
	return outcome;
}

/* Return: the trace's outcome, or %UNWIND_USER_STEPPED if it is up to rules to find the callers. */
static noinline enum unwind_user_outcome record_all_callers(struct unwind_walk *walk)
{
	struct unwind_callers callers = {
		walk->next_entry, walk->end_entry - walk->next_entry, .position = walk->position
	};
	const struct unwind_method *method = &unwind_shadow_stack_method;
	enum unwind_user_outcome outcome = UNWIND_USER_NO_INFO;

	/* Only SP tells which call a uretprobe has taken the return address of. */
	if ((walk->methods & BIT(method->id)) && !unwind_uprobe_is_pending(&walk->io))
		outcome = method->find_callers(&walk->io, &callers);
	walk->position = outcome == UNWIND_USER_INTERRUPTED ? callers.position : 0;
	walk->io.retry = UNWIND_RETRY_NONE;

	if (outcome != UNWIND_USER_OUTERMOST && outcome != UNWIND_USER_DEPTH) {
		memset(callers.entries, 0, callers.nr * sizeof(*callers.entries));
		return UNWIND_USER_STEPPED;
	}

	walk->next_entry += callers.nr;
	walk->stats.frames[method->id] += callers.nr;
	return outcome;
}

/* Record the interrupted frame at the cursor, and its callers. */
static enum unwind_user_outcome walk_run(struct unwind_walk *walk)
{
	struct unwind_user_state *state = &walk->state;
	int err = unwind_uprobe_fix_interrupted(state);
	bool is_recordable = unwind_is_recordable(state->ip);
	enum unwind_user_outcome outcome;

	/* After a call through a null pointer, the trace starts with the caller. */
	if (is_recordable && !unwind_record(walk, &state->frame))
		return UNWIND_USER_DEPTH;

	if (err)
		return unwind_outcome_of(err);
	if (!unwind_is_prepared())
		return UNWIND_USER_NO_MEMORY;

	if (unlikely(arch_unwind_user_has_shadow_stack(unwind_io_task(&walk->io)))) {
		outcome = record_all_callers(walk);
		if (outcome != UNWIND_USER_STEPPED)
			return outcome;
	}

	if (state->regs)
		state->ip -= arch_unwind_user_in_sigreturn(unwind_io_task(&walk->io), state->regs);
	state->stack_low = state->sp;

	do {
		outcome = is_recordable ? unwind_advance_fast(walk) : UNWIND_USER_STEPPED;
		if (outcome == UNWIND_USER_STEPPED)
			outcome = advance(walk);

		if (unlikely(!is_recordable) && outcome != UNWIND_USER_INTERRUPTED) {
			if (outcome != UNWIND_USER_DEPTH && unwind_is_dead_end(outcome))
				return UNWIND_USER_BAD_FRAME;

			/* No replay can start from a frame that is not in the trace. */
			state->regs = NULL;
			state->signal_regs = 0;
			is_recordable = true;
		}
	} while (outcome == UNWIND_USER_STEPPED);
	return outcome;
}

static enum unwind_user_outcome walk_stack(struct unwind_walk *walk)
{
	enum unwind_user_outcome outcome = UNWIND_USER_INTERRUPTED;

	if (unwind_is_between_programs(&walk->io))
		return UNWIND_USER_NO_INFO;

	/* A signal frame can lead down the stack, and so round in a circle. */
	for (int signals = 0; outcome == UNWIND_USER_INTERRUPTED; signals++) {
		if (signals > UNWIND_USER_MAX_SIGNALS)
			return UNWIND_USER_LIMIT;
		outcome = walk_run(walk);
	}
	return unwind_check_end(walk, outcome);
}

/**
 * unwind_walk - trace a task's user stack
 * @walk: its state, with &unwind_walk.io initialised. &unwind_walk.objects are those of an earlier
 *	  trace, or empty. It keeps the statistics.
 * @regs: the task's user registers
 * @trace: receives the addresses
 * @max_entries: the room in @trace
 *
 * Context: Any in which user memory can be read and RCU is watching, if the trace has no waiter.
 * Return: why the trace ended.
 */
enum unwind_user_outcome unwind_walk(struct unwind_walk *walk, struct pt_regs *regs,
				     struct unwind_stacktrace *trace, unsigned int max_entries)
{
	enum unwind_user_outcome outcome = UNWIND_USER_FAULT;

	walk->state = (struct unwind_user_state) {
		.regs = regs, .abi = walk->io.abi, .io = &walk->io,
	};
	walk->first_entry = trace->entries;
	walk->next_entry = trace->entries;
	walk->end_entry = trace->entries + max_entries;
	walk->position = UNWIND_CALLERS_START;
	walk->methods = READ_ONCE(unwind_user_methods) | UNNAMED_METHODS;
	walk->degraded_reason = UNWIND_USER_STEPPED;
	walk->stats = (struct unwind_user_stats) {};

	pagefault_disable();
	rcu_read_lock();
	unwind_objects_revalidate(&walk->io, &walk->objects);
	if (!unwind_load_interrupted(&walk->state))
		outcome = walk_stack(walk);
	unwind_start_requested_job(&walk->io);
	rcu_read_unlock();
	pagefault_enable();

	walk->stats.misses = walk->io.misses;
	trace->nr = walk->next_entry - trace->entries;
	return outcome;
}
