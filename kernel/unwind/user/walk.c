// SPDX-License-Identifier: GPL-2.0
/*
 * The state machine that takes every user stack trace.
 *
 * A stack is one or more runs of frames. A run starts with an interrupted frame, which can
 * be at any instruction: the top one, or one that a signal arrived in. Its callers follow,
 * up to a signal trampoline or to the outermost frame.
 *
 * Nothing here sleeps, allocates, takes a lock or lets a page fault be handled, except for
 * the call of unwind_wait() in a trace whose caller allows it.
 */
#include <linux/err.h>
#include <linux/mm_types.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>

#include "guess.h"
#include "rule.h"
#include "shared.h"
#include "slow.h"
#include "step.h"
#include "wait.h"

static void start_job(struct unwind_walk *walk)
{
	if (likely(!walk->job.kind))
		return;

	unwind_fetch_start(walk, &walk->job, walk->lacks_job);
	walk->job.kind = UNWIND_JOB_NONE;
}

/* Step slowly, and again for as long as the trace can get what a step has lacked. */
static enum unwind_user_outcome step_patiently(struct unwind_walk *walk, bool interrupted)
{
	const unsigned long run_sp = walk->run_sp;
	const u8 switches = walk->switches, excuse = walk->excuse;
	const bool in_jit_code = unwind_is_in_jit_code(walk);
	enum unwind_user_outcome outcome;

	walk->callee = walk->state;
	for (int repeats = 0; ; repeats++) {
		outcome = unwind_step_slowly(walk, interrupted);
		start_job(walk);
		if (likely(!walk->lack) || !walk->waiter || repeats == UNWIND_MAX_REPEATS ||
		    !unwind_wait(walk))
			break;

		walk->lack = UNWIND_LACKS_NOTHING;
		walk->run_sp = run_sp;
		walk->switches = switches;
		walk->excuse = excuse;
	}

	walk->lack = UNWIND_LACKS_NOTHING;
	walk->in_jit_chain = in_jit_code && unwind_user_is_fp(walk->state.method);
	if (unwind_is_dead_end(outcome))
		walk->state = walk->callee;
	return outcome;
}

/* An assignment would copy the padding too, for which gcc keeps both frames in memory. */
static __always_inline void copy_frame(const struct unwind_abi *abi, struct unwind_user_frame *to,
				       const struct unwind_user_frame *from)
{
	to->ip = from->ip;
	to->sp = from->sp;
	to->fp = from->fp;
	to->aux_slot = abi->aux != UNWIND_REG_NONE ? from->aux_slot : 0;
	to->sp_lost = abi->can_lose_sp && from->sp_lost;
	to->method = from->method;
}

/* Frames come in long runs by one method, so the loop below counts a run at a time. */
static __always_inline void count_frames(struct unwind_walk *walk, unsigned long *entry)
{
	walk->stats.frames[walk->state.method] += entry - walk->next_entry;
	walk->next_entry = entry;
}

/* Complete the frame that the loop below has recorded last, before @entry, and put it in @to. */
static __always_inline void stop_at(const struct unwind_abi *abi, struct unwind_walk *walk,
				    struct unwind_user_frame *frame, unsigned long *entry,
				    struct unwind_user_frame *to)
{
	frame->ip = entry == walk->next_entry ? walk->state.ip : entry[-1];
	frame->method = walk->state.method;
	copy_frame(abi, to, frame);
	count_frames(walk, entry);
}

/*
 * The hot loop: step to callers and record them, for as long as they are in the current object
 * and have quick rules in the cache. It calls nothing, and works on copies that can stay in
 * registers.
 *
 * Return: %UNWIND_USER_STEPPED if the next frame is in another object or there is no room for
 * it. That frame is then in the state, and the last recorded one in &unwind_walk.callee.
 * Otherwise the last recorded one is in the state, and the result is %UNWIND_USER_OUTERMOST, or
 * %UNWIND_USER_NO_INFO if the next step is not a quick one.
 */
static __always_inline enum unwind_user_outcome
step_quickly(const struct unwind_abi *abi, struct unwind_walk *walk, bool interrupted)
{
	const unsigned long first_ip = walk->object->start + 1, size = walk->object->size;
	struct unwind_rule_cache *cache = &walk->shared->rules;
	const struct unwind_keys keys = unwind_keys_of(walk);
	enum unwind_user_outcome outcome = UNWIND_USER_NO_INFO;
	struct unwind_key key = unwind_key(keys, walk->state.ip);
	struct unwind_user_frame frame __uninitialized;
	const struct unwind_cache_entry *cached;
	unsigned long *entry = walk->next_entry;
	u32 method = walk->state.method;
	bool found;
	u32 seq;

	copy_frame(abi, &frame, &walk->state.frame);
	if (interrupted)
		key.id |= UNWIND_KEY_INTERRUPTED;

	for (found = unwind_cache_find(cache, key, &cached, &seq); likely(found);) {
		struct unwind_user_frame next __uninitialized;

		if (unlikely(!seqslot_racy(unwind_quick_step(abi, &cached->quick,
							     &frame, &next)))) {
			if ((READ_ONCE(cached->quick.flags) & QUICK_OUTERMOST) &&
			    seqslot_read_end(&cached->seq, seq))
				outcome = UNWIND_USER_OUTERMOST;
			break;
		}
		if (unlikely(!seqslot_read_end(&cached->seq, seq)))
			break;

		if (unlikely(next.ip - first_ip >= size || entry == walk->end_entry)) {
			stop_at(abi, walk, &frame, entry, &walk->callee.frame);
			copy_frame(abi, &walk->state.frame, &next);
			return UNWIND_USER_STEPPED;
		}

		if (unlikely(next.method != method)) {
			count_frames(walk, entry);
			walk->state.method = next.method;
			method = next.method;
		}
		*entry++ = next.ip;
		found = unwind_cache_find(cache, unwind_key(keys, next.ip), &cached, &seq);

		/* The address is not needed again, so it takes no register. */
		frame.sp = next.sp;
		frame.fp = next.fp;
		frame.sp_lost = next.sp_lost;
		frame.aux_slot = next.aux_slot;
	}

	stop_at(abi, walk, &frame, entry, &walk->state.frame);
	return outcome;
}

static noinline enum unwind_user_outcome step_quickly_native(struct unwind_walk *walk,
							     bool interrupted)
{
	return step_quickly(ARCH_UNWIND_USER_NATIVE_ABI, walk, interrupted);
}

static noinline enum unwind_user_outcome step_quickly_compat(struct unwind_walk *walk,
							     bool interrupted)
{
	return step_quickly(ARCH_UNWIND_USER_COMPAT_ABI, walk, interrupted);
}

/*
 * The rules of JIT code cannot be cached, and reading it for each frame would cost a hundred
 * times what a frame pointer does. So a slow step examines the frame by which a trace enters
 * such code. If that keeps a frame pointer, the loop over frames takes its callers to do so too.
 */
static __always_inline bool enters_jit_code(struct unwind_walk *walk)
{
	if (likely(!unwind_is_in_jit_code(walk))) {
		walk->in_jit_chain = false;
		return false;
	}
	return !walk->in_jit_chain && (walk->methods & BIT(UNWIND_USER_CODE)) &&
	       unwind_can_afford_guess(walk);
}

/* Every step leaves SP aligned, but an interrupted frame can have any. */
static __always_inline bool is_aligned(const struct unwind_walk *walk)
{
	return IS_ALIGNED(walk->state.sp, unwind_is_compat(walk) ? sizeof(u32) : sizeof(long));
}

/* Step from the last recorded frame, to one that is checked but not recorded yet. */
static __always_inline enum unwind_user_outcome step(struct unwind_walk *walk, bool interrupted)
{
	struct unwind_user_state *state = &walk->state;
	const unsigned long *entry = walk->next_entry;
	enum unwind_user_outcome outcome;

	/*
	 * If something was lacking when the object was identified, that may be mistaken. And the
	 * quick loop reads the current task's memory, so it is never for another task's stack.
	 */
	if (enters_jit_code(walk) || unlikely(walk->lack && walk->waiter) ||
	    (unlikely(walk->expects_faults) && (walk->work_left >= 0 || walk->remote)) ||
	    (interrupted && unlikely(!is_aligned(walk))))
		goto slowly;

	outcome = unwind_is_compat(walk) ? step_quickly_compat(walk, interrupted) :
					   step_quickly_native(walk, interrupted);
	if (walk->next_entry != entry) {
		interrupted = false;
		state->regs = NULL;
		state->sigcontext = 0;
	}

	if (outcome == UNWIND_USER_STEPPED) {
		outcome = unwind_enter_caller(walk);
		if (likely(outcome == UNWIND_USER_STEPPED)) {
			state->regs = NULL;
			state->sigcontext = 0;
			return outcome;
		}
		state->frame = walk->callee.frame;
	} else if (outcome == UNWIND_USER_OUTERMOST) {
		return outcome;
	} else if (unwind_step_by_guesses(walk, interrupted)) {
		return UNWIND_USER_STEPPED;
	}
slowly:
	/* With only one call it is inlined, which saves a frame of the stack. */
	return step_patiently(walk, interrupted);
}

static enum unwind_user_outcome walk_run(struct unwind_walk *walk)
{
	struct unwind_user_state *state = &walk->state;
	enum unwind_user_outcome outcome;
	bool interrupted = true;
	int err = 0;

	if (unlikely(unwind_uprobe_is_possible(walk)))
		err = unwind_uprobe_fix_interrupted(state);

	/* Consumers take 0 for the end, and perf the topmost values for markers. */
	if (!state->ip || IS_ERR_VALUE(state->ip))
		return UNWIND_USER_BAD_FRAME;
	if (!unwind_record(walk, &state->frame))
		return UNWIND_USER_DEPTH;

	if (err)
		return unwind_user_outcome_of(err);
	if (!walk->shared)
		return UNWIND_USER_NO_MEMORY;

	if (state->regs)
		state->ip -= arch_unwind_user_in_sigreturn(unwind_walk_task(walk), state->regs);
	walk->run_regs = state->regs;
	walk->run_sigcontext = state->sigcontext;
	walk->run_entry = walk->next_entry - 1;
	walk->run_sp = state->sp;
	walk->in_jit_chain = false;

	/* If this fails, the first step is a slow one, which finds out why. */
	unwind_enter_object(walk, state->ip);

	while ((outcome = step(walk, interrupted)) == UNWIND_USER_STEPPED) {
		if (!unwind_record(walk, &state->frame))
			return UNWIND_USER_DEPTH;
		interrupted = false;
	}
	return outcome;
}

/* The entry points of ld.so and musl have no CFI, but leave SP where exec put it. */
static bool is_at_initial_sp(const struct unwind_walk *walk)
{
	const struct unwind_user_state *state = &walk->state;
	const struct unwind_abi *abi = state->abi;
	unsigned long link;

	if (state->sp_lost || walk->mm->start_stack - state->sp > -abi->sp_offset)
		return false;

	/* So does a function without a frame, but that has somewhere to return to. */
	return !abi->has_link_register || !unwind_user_has_regs(state) ||
	       (!arch_unwind_user_reg(state, abi->ra, &link) && !link);
}

/*
 * From the point of no return in execve() until the program is loaded, the registers are still
 * those of the old program, and the address space is that of the new one. Even the top
 * address would name the wrong code.
 */
static bool is_between_programs(const struct unwind_walk *walk)
{
	return !READ_ONCE(walk->mm->end_code) && unwind_walk_task(walk)->in_execve;
}

static enum unwind_user_outcome walk_stack(struct unwind_walk *walk)
{
	enum unwind_user_outcome outcome = UNWIND_USER_INTERRUPTED;

	if (is_between_programs(walk))
		return UNWIND_USER_NO_INFO;

	/* A signal frame can lead down the stack, and so round in a circle. */
	for (int signals = 0; outcome == UNWIND_USER_INTERRUPTED; signals++) {
		if (signals > UNWIND_USER_MAX_SIGNALS)
			return UNWIND_USER_LIMIT;
		outcome = walk_run(walk);
	}

	if (outcome == UNWIND_USER_DEPTH || outcome == UNWIND_USER_NO_MEMORY)
		return outcome;

	/*
	 * A frame pointer that took over from a table may have passed over callers, even if it
	 * led to the end. The table is the cause.
	 */
	if (walk->excuse != UNWIND_USER_STEPPED)
		return walk->excuse;
	if (!unwind_is_dead_end(outcome) || is_at_initial_sp(walk))
		return UNWIND_USER_OUTERMOST;
	return walk->spared_code ? UNWIND_USER_LIMIT : outcome;
}

static __always_inline void set_task(struct unwind_walk *walk, const struct unwind_remote *remote)
{
	walk->remote = remote;
	walk->expects_faults = remote;
	walk->mm = remote ? remote->mm : current->mm;
	walk->utask = remote ? remote->utask : unwind_current_utask();
}

/**
 * unwind_walk - trace a task's user stack
 * @walk: memory for its state, which need not be initialised. It keeps the statistics.
 * @regs: the task's user registers
 * @abi: its calling convention
 * @waiter: allows the trace to sleep, or NULL. The task is the current one unless this
 *	    names another.
 * @trace: receives the addresses
 * @max_entries: the room in @trace
 *
 * Context: Any in which user memory can be read and RCU is watching, if @waiter is NULL.
 * Return: why the trace ended.
 */
enum unwind_user_outcome unwind_walk(struct unwind_walk *walk, struct pt_regs *regs,
				     const struct unwind_abi *abi, struct unwind_waiter *waiter,
				     struct unwind_stacktrace *trace, unsigned int max_entries)
{
	enum unwind_user_outcome outcome = UNWIND_USER_FAULT;

	walk->state.regs = regs;
	walk->state.sigcontext = 0;
	walk->state.method = UNWIND_USER_NONE;
	walk->state.sp_lost = false;
	walk->state.aux_slot = 0;
	walk->state.abi = abi;
	walk->state.walk = walk;
	walk->switches = 0;
	walk->spared_code = false;
	walk->excuse = UNWIND_USER_STEPPED;
	walk->lack = UNWIND_LACKS_NOTHING;
	walk->job.kind = UNWIND_JOB_NONE;
	walk->methods = READ_ONCE(unwind_user_methods);
	walk->key_bits = unwind_file_key(UNWIND_KEY_METHODS(walk->methods), abi);
	walk->work_left = waiter ? UNWIND_DEFERRED_BUDGET : UNWIND_IMMEDIATE_BUDGET;
	walk->next_entry = trace->entries;
	walk->end_entry = trace->entries + max_entries;
	walk->stats = (struct unwind_user_stats) {};
	set_task(walk, waiter ? waiter->remote : NULL);
	walk->shared = unwind_get_shared();
	walk->waiter = waiter;
	unwind_forget_objects(walk);

	pagefault_disable();
	rcu_read_lock();
	if (arch_unwind_user_load_top(&walk->state) || !unwind_user_load_interrupted(&walk->state))
		outcome = walk_stack(walk);
	start_job(walk);
	rcu_read_unlock();
	pagefault_enable();

	trace->nr = walk->next_entry - trace->entries;
	return outcome;
}
