// SPDX-License-Identifier: GPL-2.0
/*
 * The fast loop, over the cached rules of every method.
 *
 * It is only an accelerator. It takes the steps that unwind_step() is sure to take too, and leaves
 * all others to that: it accepts a caller only if the cache knows that its address follows a call,
 * which is more than any check asks for.
 */
#include "../rules/cache.h"
#include "check.h"
#include "fast.h"
#include "uprobe.h"

/**
 * struct view - what the loop needs of the object that it is in
 * @first_ip: its lowest return address
 * @size: its size
 * @origin: as in its backing
 * @id: what the rules of its return addresses are cached under
 * @by_fp: the frame pointer's rule, or zero if that cannot be used here as it is
 * @only_fp: every frame in it has that rule, and the cache is not asked
 */
struct view {
	unsigned long		first_ip;
	unsigned long		size;
	unsigned long		origin;
	u64			id;
	union unwind_fast_rule	by_fp;
	bool			only_fp;
};

static __always_inline union unwind_fast_rule fast_fp_rule(const struct unwind_abi *abi)
{
	union unwind_fast_rule rule = unwind_make_fast(abi, &abi->fp_rule);

	rule.method = UNWIND_USER_FP;
	rule.flags |= FAST_AFTER_CALL;
	return rule;
}

/* Return: whether the loop can work in the object at @pc. */
static __always_inline bool enter(const struct unwind_abi *abi, struct unwind_walk *walk,
				  unsigned long pc, struct view *view)
{
	const struct unwind_object *object = unwind_object_at(&walk->io, &walk->objects, pc);

	/* If something was missing when the object was identified, that may be mistaken. */
	if (IS_ERR(object) || unlikely(walk->io.retry && walk->io.waiter))
		return false;

	view->first_ip = object->start + 1;
	view->size = object->size;
	view->origin = object->backing.origin;
	view->id = unwind_rule_id(object->id, abi, walk->methods, false);
	view->only_fp = object->kind >= UNWIND_OBJECT_JIT;

	view->by_fp.word = 0;
	if ((walk->methods & BIT(UNWIND_USER_FP)) && object->kind != UNWIND_OBJECT_VDSO)
		view->by_fp = fast_fp_rule(abi);

	/* The trampoline of uretprobes is no ELF file either. */
	return !view->only_fp || !unwind_utask(&walk->io);
}

static __always_inline union unwind_fast_rule rule_at(const struct view *view, u64 id,
						      unsigned long ip)
{
	if (unlikely(view->only_fp))
		return view->by_fp;
	return unwind_cache_fast_rule(unwind_rule_cache, unwind_slot_key(id, ip - view->origin));
}

/* As check_guess(), for a caller whose address is going to be tested. */
static __always_inline bool check_guess_fast(const struct unwind_abi *abi,
					     const struct unwind_walk *walk,
					     const struct unwind_user_frame *frame,
					     struct unwind_user_frame *caller, unsigned long ra_slot)
{
	unsigned long link = frame->fp;
	bool agrees;

	if (unwind_has_back_chain(abi) && !unwind_try_word(frame->sp, abi->word_size, &link))
		return false;

	agrees = ra_slot == unwind_cfa_of_link(abi, link) + abi->fp_rule.ra.offset;
	caller->method = unwind_method_of_guess(walk, agrees);
	return agrees || !unwind_guess_overruns_chain(frame, caller->fp);
}

static __always_inline bool step_fast(const struct unwind_abi *abi, const struct unwind_walk *walk,
				      const struct view *view, union unwind_fast_rule rule,
				      const struct unwind_user_frame *frame,
				      struct unwind_user_frame *caller)
{
	unsigned long ra_slot;

	/* Without SP such a guess goes unused, and fall_back() takes the frame pointer. */
	if (abi->can_lose_sp && frame->sp_lost && rule.method == UNWIND_USER_CODE &&
	    (rule.flags & FAST_FROM_SP))
		rule = view->by_fp;

	return unwind_apply_fast(abi, rule, frame, caller, &ra_slot) &&
	       (likely(rule.method != UNWIND_USER_CODE) ||
		check_guess_fast(abi, walk, frame, caller, ra_slot));
}

/*
 * Step to callers and record them, for as long as they are in the view. This calls nothing, and
 * works on copies that can stay in registers.
 *
 * Return: whether it has found a @caller outside. If not, @rule is left as that of the cursor.
 */
static __always_inline bool advance_in_view(const struct unwind_abi *abi, struct unwind_walk *walk,
					    const struct view *view, union unwind_fast_rule *rule,
					    struct unwind_user_frame *caller)
{
	struct unwind_user_frame frame = walk->state.frame;
	unsigned long *entry = walk->next_entry;
	bool has_left = false;

	while (likely(step_fast(abi, walk, view, *rule, &frame, caller))) {
		union unwind_fast_rule next;

		has_left = caller->ip - view->first_ip >= view->size;
		if (unlikely(has_left || entry == walk->end_entry)) {
			has_left = true;
			break;
		}

		next = rule_at(view, view->id, caller->ip);
		if (unlikely(!(next.flags & FAST_AFTER_CALL)))
			break;

		*entry++ = caller->ip;
		walk->stats.frames[caller->method]++;
		frame = *caller;
		*rule = next;
	}

	walk->state.frame = frame;
	walk->state.depth += entry - walk->next_entry;
	walk->next_entry = entry;
	return has_left;
}

static __always_inline enum unwind_user_outcome advance_fast(const struct unwind_abi *abi,
							     struct unwind_walk *walk)
{
	struct unwind_user_state *state = &walk->state;
	struct unwind_user_frame caller;
	union unwind_fast_rule rule;
	struct view view;
	u64 id;

	/* Every step leaves SP aligned, but an interrupted frame can have any. */
	if (!IS_ALIGNED(state->sp, abi->word_size) || !enter(abi, walk, unwind_pc(state), &view))
		return UNWIND_USER_STEPPED;
	if (view.only_fp && !(state->depth && (walk->objects.any_unexamined || state->in_jit_chain)))
		return UNWIND_USER_STEPPED;

	id = view.id;
	if (!state->depth)
		id |= UNWIND_KEY_INTERRUPTED | UNWIND_KEY_METHODS(unwind_methods_for(walk, true));
	rule = rule_at(&view, id, state->ip);

	while (advance_in_view(abi, walk, &view, &rule, &caller)) {
		bool was_only_fp = view.only_fp;

		if (!enter(abi, walk, caller.ip - 1, &view) || view.only_fp > was_only_fp)
			return UNWIND_USER_STEPPED;

		rule = rule_at(&view, view.id, caller.ip);
		if (!(rule.flags & FAST_AFTER_CALL))
			return UNWIND_USER_STEPPED;
		if (!unwind_record(walk, &caller))
			return UNWIND_USER_DEPTH;

		state->frame = caller;
		state->depth++;
	}
	return rule.flags & FAST_OUTERMOST ? UNWIND_USER_OUTERMOST : UNWIND_USER_STEPPED;
}

/**
 * unwind_advance_fast - move the cursor on, and record frames, for as long as that is easy
 * @walk: the trace
 *
 * Return: %UNWIND_USER_STEPPED if it is up to unwind_step() to go on, or else the trace's outcome.
 */
enum unwind_user_outcome unwind_advance_fast(struct unwind_walk *walk)
{
	const struct unwind_io *io = &walk->io;

	/* The loop reads the current task's memory directly, and does not pay for a fault. */
	if (unlikely(io->expects_faults) && (io->remote || !unwind_is_over_budget(io)))
		return UNWIND_USER_STEPPED;

	if (ARCH_UNWIND_USER_COMPAT_ABI != ARCH_UNWIND_USER_NATIVE_ABI &&
	    unlikely(io->abi->word_size != sizeof(long)))
		return advance_fast(ARCH_UNWIND_USER_COMPAT_ABI, walk);
	return advance_fast(ARCH_UNWIND_USER_NATIVE_ABI, walk);
}
