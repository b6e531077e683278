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

#include "rule.h"
#include "shared.h"
#include "step.h"
#include "uprobe.h"
#include "wait.h"

/* Where a task that has jumped into the void is. Its frame pointer still leads somewhere. */
static const struct unwind_object no_object = { .id = UNWIND_ID_NO_TABLES };

/* Make the object at @pc the current one. Return: as unwind_object_find(). */
static int enter_object(struct unwind_walk *walk, unsigned long pc)
{
	struct unwind_object *object;
	int err;

	for (object = walk->objects; object < walk->objects + UNWIND_WALK_OBJECTS; object++) {
		if (unwind_object_holds(object, pc)) {
			walk->object = object;
			return 0;
		}
	}

	object = &walk->objects[walk->next_object++ % UNWIND_WALK_OBJECTS];
	err = unwind_object_find(walk, pc, object);
	walk->object = err ? &no_object : object;
	return err;
}

/* A return address enters the trace only if it is executable. */
static __always_inline enum unwind_user_outcome enter_caller(struct unwind_walk *walk)
{
	struct unwind_user_state *state = &walk->state;
	int err;

	if (unlikely(unwind_uprobe_is_pending(walk)) && unwind_uprobe_fix_return(state))
		return UNWIND_USER_NO_INFO;
	if (!state->ip)
		return UNWIND_USER_OUTERMOST;

	err = enter_object(walk, state->ip - 1);
	if (likely(!err))
		return UNWIND_USER_STEPPED;
	return err == -ENOENT ? UNWIND_USER_BAD_FRAME : unwind_user_outcome_of(err);
}

/*
 * Fibers, Go's calls of C and run times that grow their stacks all make calls on another
 * stack, which may lie above the caller's. A table is believed when it says so. A frame
 * pointer that leads down looks much like junk, so it must lead well clear of this stack, and
 * to an address that a call has left or that goes on with a chain within one object.
 */
static noinline enum unwind_user_outcome step_to_lower_stack(struct unwind_walk *walk,
							     const struct unwind_rule *rule)
{
	struct unwind_user_state *state = &walk->state;
	unsigned long sp = state->sp;
	enum unwind_user_outcome outcome;
	bool in_chain = state->method == UNWIND_USER_FP;

	if (walk->switches == UNWIND_USER_MAX_SWITCHES ||
	    (rule->cfa.reg == state->abi->sp && !(rule->flags & UNWIND_RULE_CFA_LOADED)))
		return UNWIND_USER_BAD_FRAME;

	/* Frames that the trace has just been through would be a loop. */
	if (unwind_user_apply(state, rule, true) != UNWIND_USER_STEPPED ||
	    state->sp >= walk->run_sp || !state->ip)
		return UNWIND_USER_BAD_FRAME;

	in_chain &= unwind_object_holds(walk->object, state->ip - 1);
	outcome = enter_caller(walk);
	if (outcome != UNWIND_USER_STEPPED)
		return outcome;

	if (rule->method == UNWIND_USER_FP &&
	    (sp - state->sp < UNWIND_USER_MIN_SWITCH || !(in_chain || unwind_follows_call(walk))))
		return UNWIND_USER_BAD_FRAME;

	walk->switches++;
	walk->run_sp = state->sp;
	return UNWIND_USER_STEPPED;
}

static enum unwind_user_outcome follow_rule(struct unwind_walk *walk,
					    const struct unwind_rule *rule)
{
	struct unwind_user_state *state = &walk->state;
	enum unwind_user_outcome outcome = unwind_user_apply(state, rule, false);

	if (outcome == UNWIND_USER_NO_INFO && state->sp_lost) {
		int err = unwind_recover_sp(walk, rule);

		outcome = err ? unwind_user_outcome_of(err) : unwind_user_apply(state, rule, false);
	}

	if (outcome == UNWIND_USER_BAD_FRAME)
		return step_to_lower_stack(walk, rule);
	return outcome == UNWIND_USER_STEPPED ? enter_caller(walk) : outcome;
}

static bool is_dead_end(enum unwind_user_outcome outcome)
{
	return outcome != UNWIND_USER_STEPPED && outcome != UNWIND_USER_INTERRUPTED &&
	       outcome != UNWIND_USER_OUTERMOST && outcome != UNWIND_USER_DEPTH;
}

/* Go back to the callee, and into its object. Return: 0, or why that cannot be looked up now. */
static int restart_step(struct unwind_walk *walk, bool interrupted)
{
	int err;

	walk->state = walk->callee;
	err = enter_object(walk, walk->state.ip - !interrupted);
	return err == -ENOENT ? 0 : err;
}

/*
 * The frame's table is not in memory, is broken, leads nowhere or is beyond the budget. The
 * frame pointer may still be right, and a walk that knows nothing else would follow it.
 */
static noinline enum unwind_user_outcome fall_back(struct unwind_walk *walk, bool interrupted,
						   enum unwind_user_outcome failure)
{
	if (restart_step(walk, interrupted) ||
	    unwind_find_fp_rule(walk, interrupted, &walk->rule) ||
	    follow_rule(walk, &walk->rule) != UNWIND_USER_STEPPED)
		return failure;

	walk->excuse = failure;
	return UNWIND_USER_STEPPED;
}

/* Step from the callee by any rule. */
static enum unwind_user_outcome step_slowly(struct unwind_walk *walk, bool interrupted)
{
	struct unwind_rule *rule = &walk->rule;
	enum unwind_user_outcome outcome;
	int err;

	walk->work_left -= UNWIND_WORK_PER_SLOW_STEP;
	if (unlikely(walk->work_left < 0) && walk->object->id != UNWIND_ID_NO_TABLES)
		unwind_forget_objects(walk);

	err = restart_step(walk, interrupted) ?: unwind_find_rule(walk, interrupted, rule);
	outcome = err ? unwind_user_outcome_of(err) : follow_rule(walk, rule);

	if (!is_dead_end(outcome) || (!err && rule->method == UNWIND_USER_FP))
		return outcome;

	/*
	 * SP stays lost only in a function that has no frame record, so the frame pointer is sure
	 * to pass over its caller. Only an immediate trace goes on, as arm64's own walker does.
	 */
	if (!err && walk->callee.sp_lost && outcome == UNWIND_USER_NO_INFO && walk->waiter)
		return outcome;
	return fall_back(walk, interrupted, outcome);
}

static void start_job(struct unwind_walk *walk)
{
	if (likely(!walk->job.kind))
		return;

	unwind_fetch_start(walk, &walk->job, walk->lacks_job);
	walk->job.kind = UNWIND_JOB_NONE;
}

/* Step slowly, and again for as long as the trace can get what a step has lacked. */
static noinline enum unwind_user_outcome step_patiently(struct unwind_walk *walk, bool interrupted)
{
	const unsigned long run_sp = walk->run_sp;
	const u8 switches = walk->switches, excuse = walk->excuse;
	enum unwind_user_outcome outcome;

	walk->callee = walk->state;
	for (int repeats = 0; ; repeats++) {
		outcome = step_slowly(walk, interrupted);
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
	if (is_dead_end(outcome))
		walk->state = walk->callee;
	return outcome;
}

/* An assignment would copy the padding too, for which gcc keeps both frames in memory. */
static __always_inline void copy_frame(struct unwind_user_frame *to,
				       const struct unwind_user_frame *from)
{
	to->ip = from->ip;
	to->sp = from->sp;
	to->fp = from->fp;
	to->aux_slot = from->aux_slot;
	to->sp_lost = from->sp_lost;
	to->method = from->method;
}

/*
 * The hot loop: step to callers and record them, for as long as they are in the current object
 * and have quick rules in the cache. It calls nothing, and works on copies that can stay in
 * registers. The frame that it recorded last is left in the state.
 *
 * Return: %UNWIND_USER_STEPPED with the next frame in @caller, if that is in another object or
 * there is no room for it; %UNWIND_USER_OUTERMOST; or %UNWIND_USER_NO_INFO if the next step
 * is not a quick one.
 */
static __always_inline enum unwind_user_outcome
step_quickly(const struct unwind_abi *abi, struct unwind_walk *walk, bool interrupted,
	     struct unwind_user_frame *caller)
{
	const unsigned long first_ip = walk->object->start + 1, size = walk->object->size;
	struct unwind_rule_cache *cache = &walk->shared->rules;
	const struct unwind_keys keys = unwind_keys_of(walk);
	enum unwind_user_outcome outcome = UNWIND_USER_NO_INFO;
	struct unwind_key key = unwind_key(keys, walk->state.ip);
	struct unwind_user_frame frame __uninitialized;
	const struct unwind_cache_entry *cached;
	unsigned long *entry = walk->next_entry;
	u32 seq;

	copy_frame(&frame, &walk->state.frame);
	if (interrupted)
		key.id |= UNWIND_KEY_INTERRUPTED;

	while (likely(unwind_cache_find(cache, key, &cached, &seq))) {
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
			copy_frame(caller, &next);
			outcome = UNWIND_USER_STEPPED;
			break;
		}

		*entry++ = next.ip;
		walk->stats.frames[next.method]++;
		key = unwind_key(keys, next.ip);

		/* The address and the method are not needed again, so they take no register. */
		frame.sp = next.sp;
		frame.fp = next.fp;
		frame.sp_lost = next.sp_lost;
		frame.aux_slot = next.aux_slot;
		walk->state.method = next.method;
	}

	if (entry != walk->next_entry) {
		frame.ip = entry[-1];
		frame.method = walk->state.method;
		copy_frame(&walk->state.frame, &frame);
		walk->next_entry = entry;
	}
	return outcome;
}

static noinline enum unwind_user_outcome
step_quickly_native(struct unwind_walk *walk, bool interrupted, struct unwind_user_frame *caller)
{
	return step_quickly(ARCH_UNWIND_USER_NATIVE_ABI, walk, interrupted, caller);
}

static noinline enum unwind_user_outcome
step_quickly_compat(struct unwind_walk *walk, bool interrupted, struct unwind_user_frame *caller)
{
	return step_quickly(ARCH_UNWIND_USER_COMPAT_ABI, walk, interrupted, caller);
}

static __always_inline bool is_compat(const struct unwind_walk *walk)
{
	return ARCH_UNWIND_USER_COMPAT_ABI->word_size != sizeof(long) &&
	       unlikely(walk->key_bits & UNWIND_KEY_COMPAT);
}

/* Step from the last recorded frame, to one that is checked but not recorded yet. */
static __always_inline enum unwind_user_outcome step(struct unwind_walk *walk, bool interrupted)
{
	struct unwind_user_state *state = &walk->state;
	struct unwind_user_frame caller __uninitialized, callee __uninitialized;
	const unsigned long *entry = walk->next_entry;
	enum unwind_user_outcome outcome;

	/*
	 * If something was lacking when the object was identified, that may be mistaken. And the
	 * quick loop reads the current task's memory, so it is never for another task's stack.
	 */
	if (unlikely(walk->lack && walk->waiter) ||
	    (unlikely(walk->expects_faults) && (walk->work_left >= 0 || walk->remote)))
		return step_patiently(walk, interrupted);

	outcome = is_compat(walk) ? step_quickly_compat(walk, interrupted, &caller) :
				    step_quickly_native(walk, interrupted, &caller);
	if (walk->next_entry != entry) {
		interrupted = false;
		state->regs = NULL;
		state->sigcontext = 0;
	}

	if (outcome == UNWIND_USER_STEPPED) {
		callee = state->frame;
		state->frame = caller;
		outcome = enter_caller(walk);
		if (likely(outcome == UNWIND_USER_STEPPED)) {
			state->regs = NULL;
			state->sigcontext = 0;
			return outcome;
		}
		state->frame = callee;
	}

	return outcome == UNWIND_USER_OUTERMOST ? outcome : step_patiently(walk, interrupted);
}

static __always_inline bool record(struct unwind_walk *walk)
{
	if (walk->next_entry == walk->end_entry)
		return false;

	*walk->next_entry++ = walk->state.ip;
	walk->stats.frames[walk->state.method]++;
	return true;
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
	if (!record(walk))
		return UNWIND_USER_DEPTH;

	if (err)
		return unwind_user_outcome_of(err);
	if (!walk->shared)
		return UNWIND_USER_NO_MEMORY;

	if (state->regs)
		state->ip -= arch_unwind_user_in_sigreturn(unwind_walk_task(walk), state->regs);
	walk->run_sp = state->sp;

	/* If this fails, the first step is a slow one, which finds out why. */
	enter_object(walk, state->ip);

	while ((outcome = step(walk, interrupted)) == UNWIND_USER_STEPPED) {
		if (!record(walk))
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
	return is_dead_end(outcome) && is_at_initial_sp(walk) ? UNWIND_USER_OUTERMOST : outcome;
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
	enum unwind_user_outcome outcome;

	walk->state.regs = regs;
	walk->state.sigcontext = 0;
	walk->state.method = UNWIND_USER_NONE;
	walk->state.abi = abi;
	walk->state.walk = walk;
	walk->switches = 0;
	walk->excuse = UNWIND_USER_STEPPED;
	walk->lack = UNWIND_LACKS_NOTHING;
	walk->job.kind = UNWIND_JOB_NONE;
	walk->next_object = 0;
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
	outcome = unwind_user_load_interrupted(&walk->state) ? UNWIND_USER_FAULT : walk_stack(walk);
	start_job(walk);
	rcu_read_unlock();
	pagefault_enable();

	trace->nr = walk->next_entry - trace->entries;
	return outcome;
}
