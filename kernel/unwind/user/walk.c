// SPDX-License-Identifier: GPL-2.0
/*
 * The state machine that takes user stack traces.
 *
 * A stack is one or more runs of frames. A run starts with an interrupted frame,
 * which can be at any instruction: the top one, or one that a signal arrived in.
 * Its callers follow, up to a signal trampoline or to the outermost frame.
 */
#include <linux/err.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>
#include <linux/unwind_user.h>

#include "walk.h"
#include "rule.h"
#include "step.h"
#include "uprobe.h"

#define CREATE_TRACE_POINTS
#include <trace/events/unwind.h>

struct walk {
	struct unwind_user_state	state;
	unsigned long			*next_entry;
	unsigned long			*end_entry;
	unsigned int			switches;
	struct unwind_user_stats	stats;
	struct unwind_memory		mem;
	struct unwind_user_rules	rules;
};

static enum unwind_user_outcome step_from_interrupted(struct walk *walk)
{
	struct unwind_user_state *state = &walk->state;
	const struct unwind_rule *rule;
	int uprobe_err, err;

	uprobe_err = unwind_uprobe_fix_interrupted(state);

	/* Consumers take 0 for the end, and perf the topmost values for markers. */
	if (!state->ip || IS_ERR_VALUE(state->ip))
		return UNWIND_USER_BAD_FRAME;
	if (walk->next_entry == walk->end_entry)
		return UNWIND_USER_DEPTH;

	*walk->next_entry++ = state->ip;
	walk->stats.frames[state->method]++;

	if (uprobe_err)
		return unwind_user_outcome_of(uprobe_err);
	if (!walk->rules.umm)
		return UNWIND_USER_NO_MEMORY;

	if (state->regs)
		state->ip -= arch_unwind_user_in_sigreturn(state->regs);

	/* After a jump into the void, the frame pointer still leads somewhere. */
	err = unwind_user_enter_object(&walk->rules, state, state->ip);
	if (err && err != -ENOENT)
		return unwind_user_outcome_of(err);

	rule = unwind_user_interrupted_rule(&walk->rules, state);
	if (IS_ERR(rule))
		return unwind_user_outcome_of(PTR_ERR(rule));

	return unwind_user_apply(state, rule);
}

/* The return address is outside the current object, so it may not be code at all. */
static enum unwind_user_outcome enter_callers_object(struct walk *walk)
{
	struct unwind_user_state *state = &walk->state;
	int err;

	if (unwind_uprobe_fix_return(state))
		return UNWIND_USER_NO_INFO;
	if (!state->ip)
		return UNWIND_USER_OUTERMOST;

	err = unwind_user_enter_object(&walk->rules, state, state->ip - 1);
	if (err == -ENOENT)
		return UNWIND_USER_BAD_FRAME;

	return err ? unwind_user_outcome_of(err) : UNWIND_USER_STEPPED;
}

/*
 * Go's run time calls on a stack of its own, and its frame pointers lead back to one
 * that may lie lower. That looks much like junk, so believe it only in the middle
 * of a chain of frame pointers, well clear of this stack, and within one object.
 */
static enum unwind_user_outcome step_to_lower_stack(struct walk *walk,
						    const struct unwind_rule *rule)
{
	struct unwind_user_state caller = walk->state;

	if (rule->method != UNWIND_USER_FP || caller.method != UNWIND_USER_FP ||
	    walk->switches++ >= UNWIND_USER_MAX_SWITCHES)
		return UNWIND_USER_BAD_FRAME;

	if (unwind_user_switch_stack(&caller, rule) != UNWIND_USER_STEPPED ||
	    (long)(walk->state.sp - caller.sp) < UNWIND_USER_MIN_SWITCH ||
	    !unwind_object_holds(&walk->rules.object, caller.ip - 1))
		return UNWIND_USER_BAD_FRAME;

	walk->state = caller;
	return UNWIND_USER_STEPPED;
}

/* @rule is what the cache has for the frame, or NULL. */
static enum unwind_user_outcome step_from_caller(struct walk *walk, const struct unwind_rule *rule)
{
	struct unwind_user_state *state = &walk->state;
	enum unwind_user_outcome outcome;
	int err;

	rule = rule ?: unwind_user_caller_rule(&walk->rules, state);
	if (IS_ERR(rule))
		return unwind_user_outcome_of(PTR_ERR(rule));

	outcome = unwind_user_apply(state, rule);
	if (outcome == UNWIND_USER_BAD_FRAME)
		return step_to_lower_stack(walk, rule);
	if (outcome != UNWIND_USER_NO_INFO || !state->sp_lost)
		return outcome;

	err = unwind_user_recover_sp(&walk->rules, state, rule);
	return err ? unwind_user_outcome_of(err) : unwind_user_apply(state, rule);
}

#define NOT_RECORDED	ERR_PTR(-EAGAIN)

/*
 * The hot loop: record frames and step out of them, for as long as they are in
 * the current object and have everyday rules in the cache. It calls nothing, and
 * works on copies that can stay in registers.
 *
 * Return: the cached rule or NULL for the last frame that it recorded, or
 * NOT_RECORDED if it has stepped out of that frame too.
 */
static noinline const struct unwind_rule *walk_warm(struct walk *walk)
{
	const unsigned long first_ip = walk->rules.object.id.start + 1;
	const unsigned long size = walk->rules.object.id.end - walk->rules.object.id.start;
	struct unwind_rule_cache *cache = &walk->rules.umm->cache;
	const struct unwind_keys keys = walk->rules.keys;
	struct unwind_user_frame frame = walk->state.frame;
	unsigned long *entry = walk->next_entry;
	const struct unwind_rule *last = NOT_RECORDED;

	while (likely(frame.ip - first_ip < size && entry != walk->end_entry)) {
		const struct unwind_rule *rule;

		*entry++ = frame.ip;
		walk->stats.frames[frame.method]++;

		rule = unwind_cache_lookup(cache, unwind_key(keys, frame.ip));
		/* Or gcc works the address out again for each field. */
		OPTIMIZER_HIDE_VAR(rule);

		if (unlikely(!rule ||
			     !unwind_user_try_apply(&frame, ARCH_UNWIND_USER_NATIVE_ABI, rule))) {
			last = rule;
			break;
		}
	}

	walk->state.frame = frame;
	walk->next_entry = entry;
	return last;
}

static enum unwind_user_outcome walk_run(struct walk *walk)
{
	enum unwind_user_outcome outcome = step_from_interrupted(walk);

	while (outcome == UNWIND_USER_STEPPED) {
		const struct unwind_rule *rule = walk_warm(walk);

		if (rule != NOT_RECORDED)
			outcome = step_from_caller(walk, rule);
		else if (!unwind_object_holds(&walk->rules.object, walk->state.ip - 1))
			outcome = enter_callers_object(walk);
		else
			outcome = UNWIND_USER_DEPTH;
	}
	return outcome;
}

/* What comes of a frame with no table, whatever the frame pointer happens to hold. */
static bool is_dead_end(enum unwind_user_outcome outcome)
{
	return outcome == UNWIND_USER_NO_INFO || outcome == UNWIND_USER_BAD_FRAME ||
	       outcome == UNWIND_USER_FAULT;
}

/* The entry points of ld.so and musl have no CFI, but leave SP where exec put it. */
static bool is_at_initial_sp(const struct unwind_user_state *state)
{
	const struct unwind_abi *abi = state->abi;
	unsigned long link;

	if (state->sp_lost || current->mm->start_stack - state->sp > -abi->sp_offset)
		return false;

	/* So does a function without a frame, but that has somewhere to return to. */
	return !abi->has_link_register || !unwind_user_has_regs(state) ||
	       (!arch_unwind_user_reg(state, abi->ra, &link) && !link);
}

static enum unwind_user_outcome walk_stack(struct walk *walk)
{
	enum unwind_user_outcome outcome;

	/* A signal frame can lead down the stack, and so round in a circle. */
	for (int signals = 0; signals <= UNWIND_USER_MAX_SIGNALS; signals++) {
		outcome = walk_run(walk);
		if (is_dead_end(outcome) && is_at_initial_sp(&walk->state))
			return UNWIND_USER_OUTERMOST;
		if (outcome != UNWIND_USER_INTERRUPTED)
			return outcome;
	}
	return UNWIND_USER_LIMIT;
}

/* Trace the current process's stack from @top on. Return: why the trace ended. */
enum unwind_user_outcome unwind_user_from(const struct unwind_user_state *top,
					  struct unwind_stacktrace *trace, unsigned int max_entries,
					  struct unwind_user_stats *stats)
{
	enum unwind_user_outcome outcome;
	struct walk walk;

	walk.state = *top;
	walk.state.mem = &walk.mem;
	walk.next_entry = trace->entries;
	walk.end_entry = trace->entries + max_entries;
	walk.switches = 0;
	walk.stats = (struct unwind_user_stats) {};
	walk.mem = (struct unwind_memory)UNWIND_USER_MEMORY_INIT;
	unwind_user_rules_init(&walk.rules);

	pagefault_disable();
	outcome = walk_stack(&walk);
	pagefault_enable();

	trace->nr = walk.next_entry - trace->entries;
	*stats = walk.stats;
	stats->misses = walk.rules.misses;
	return outcome;
}

/**
 * unwind_user_supported - can unwind_user() trace the current task?
 *
 * Context: Any, including NMI and the function tracer.
 * Return: false for a kind of task that the architecture has no hooks for.
 */
bool notrace unwind_user_supported(void)
{
	return arch_unwind_user_abi(task_pt_regs(current));
}

/**
 * unwind_user - take a stack trace of the current task's user stack
 * @trace: receives the task's address, and then those of its callers
 * @max_entries: the room in @trace
 *
 * The trace may be short; the unwind_user_end event tells why it ended.
 *
 * Context: Process context. May sleep, and takes the mmap lock for reading.
 * Return: 0, or -EINVAL if there is no room at all.
 */
int unwind_user(struct unwind_stacktrace *trace, unsigned int max_entries)
{
	struct unwind_user_state top = { .regs = task_pt_regs(current) };
	enum unwind_user_outcome outcome;
	struct unwind_user_stats stats;

	trace->nr = 0;

	if (!max_entries)
		return -EINVAL;

	if ((current->flags & PF_KTHREAD) || !current->mm || !user_mode(top.regs))
		return 0;

	might_fault();

	top.abi = arch_unwind_user_abi(top.regs);
	if (!top.abi || unwind_user_load_interrupted(&top))
		return 0;

	outcome = unwind_user_from(&top, trace, max_entries, &stats);
	trace_unwind_user_end(trace, &stats, outcome);
	return 0;
}
