// SPDX-License-Identifier: GPL-2.0
/*
 * The fast loop, over the cached rules of every method.
 *
 * It is only an accelerator. It takes the steps that unwind_step() is sure to take too, and leaves
 * all others to that. In particular, it accepts a caller only if the cache knows the caller's
 * address as a return address, which is the most that any check asks for.
 */
#include "../rules/cache.h"
#include "../rules/witness.h"
#include "check.h"
#include "fast.h"
#include "uprobe.h"

/* Return: whether the cache has a rule for @ip, of the object with @id, whose witnesses hold. */
static __always_inline bool load_jit_rule(struct unwind_io *paged, struct unwind_rule_cache *cache,
					  u64 id, unsigned long ip, struct unwind_fast_rule *rule)
{
	unsigned long before, after, bytes;
	u32 anchor;

	if (!unwind_fast_pair(paged, UNWIND_HELD_CODE, ip - sizeof(before), sizeof(before),
			      sizeof(long), &before, &after) ||
	    !unwind_cache_fast_rule(cache, unwind_slot_key(id, ip + unwind_witness(before, after)),
				    rule, &anchor))
		return false;

	return !anchor ||
	       (unwind_fast_word(paged, UNWIND_HELD_CODE, ip + unwind_anchor_distance(anchor),
				 sizeof(long), &bytes) &&
		unwind_anchor(unwind_anchor_distance(anchor), bytes) == anchor);
}

static __always_inline bool load_fp_rule(const struct unwind_abi *abi,
					 const struct unwind_walk *walk,
					 struct unwind_fast_rule *rule)
{
	*rule = unwind_make_fast(abi, &abi->fp_rule);
	rule->method = UNWIND_USER_FP;
	rule->flags |= FAST_IS_RETURN;
	return walk->methods & BIT(UNWIND_USER_FP);
}

/* @bias is the position in the key of address 0, for an ELF file. */
static __always_inline bool load_rule(const struct unwind_abi *abi, struct unwind_io *paged,
				      const struct unwind_walk *walk,
				      struct unwind_rule_cache *cache, bool is_elf,
				      const struct unwind_object *object, u64 id, u64 bias,
				      unsigned long ip, struct unwind_fast_rule *rule)
{
	u32 unused;

	if (is_elf)
		return unwind_cache_fast_rule(cache,
					      (struct set_cache_key) {
							id, ip * GOLDEN_RATIO_64 + bias
					      },
					      rule, &unused);
	if (likely(object->kind == UNWIND_OBJECT_JIT))
		return load_jit_rule(paged, cache, id, ip, rule);

	/* The trampoline of uretprobes would pass for a caller here. */
	return object->kind == UNWIND_OBJECT_UNEXAMINED && !unwind_uprobe_is_pending(&walk->io) &&
	       load_fp_rule(abi, walk, rule);
}

/* As unwind_apply_fast(), with what check_guess() adds. */
static __always_inline bool step_by_guess(const struct unwind_abi *abi, struct unwind_io *paged,
					  const struct unwind_walk *walk, bool is_elf,
					  struct unwind_fast_rule rule,
					  struct unwind_user_frame *frame)
{
	const bool has_ended_chain = unwind_has_ended_chain(frame, !is_elf);
	unsigned long ra_slot, link = frame->fp;
	bool agrees;

	/* Without SP such a guess goes unused, and the frame pointer gets its turn. */
	if (abi->can_lose_sp && frame->sp_lost && (rule.flags & FAST_FROM_SP))
		return load_fp_rule(abi, walk, &rule) &&
		       unwind_apply_fast(abi, paged, rule, frame, &ra_slot);

	if ((unwind_has_back_chain(abi) &&
	     !unwind_fast_word(paged, UNWIND_HELD_STACK, frame->sp, abi->word_size, &link)) ||
	    !unwind_apply_fast(abi, paged, rule, frame, &ra_slot))
		return false;

	agrees = ra_slot == unwind_cfa_of_link(abi, link) + abi->fp_rule.ra.offset;
	frame->method = unwind_method_of_guess(walk, agrees);
	return agrees || !has_ended_chain || frame->fp;
}

static __always_inline bool step_by(const struct unwind_abi *abi, struct unwind_io *paged,
				    const struct unwind_walk *walk, bool is_elf,
				    struct unwind_fast_rule rule, unsigned int flags,
				    struct unwind_user_frame *frame)
{
	unsigned long ra_slot;

	rule.flags = flags;
	return flags & FAST_GUESS ? step_by_guess(abi, paged, walk, is_elf, rule, frame) :
				    unwind_apply_fast(abi, paged, rule, frame, &ra_slot);
}

/* By member, so that @from can stay in registers. The address and the method are left out. */
static __always_inline void store_frame(const struct unwind_abi *abi, struct unwind_user_frame *to,
					const struct unwind_user_frame *from)
{
	to->sp = from->sp;
	to->fp = from->fp;
	if (abi->aux != UNWIND_REG_NONE)
		to->aux_slot = from->aux_slot;
	if (abi->can_lose_sp)
		to->sp_lost = from->sp_lost;
}

/* Count the frames recorded before @entry, all by @method, and move the cursor to them. */
static __always_inline void count_frames(struct unwind_walk *walk, unsigned long *entry,
					 unsigned int method)
{
	if (entry == walk->next_entry)
		return;

	walk->state.ip = entry[-1];
	walk->state.method = method;
	walk->state.depth += entry - walk->next_entry;
	walk->stats.frames[method] += entry - walk->next_entry;
	walk->next_entry = entry;
}

enum run_end { RUN_STOPPED, RUN_LEFT, RUN_OUTERMOST };

/*
 * Record @caller, which is in @object, and its own callers for as long as they are there too. This
 * calls nothing unless it is @paged. After %RUN_LEFT, @caller is the next one, which is elsewhere
 * or has no room.
 */
static __always_inline enum run_end run(const struct unwind_abi *abi, struct unwind_io *paged,
					bool is_elf, struct unwind_walk *walk,
					const struct unwind_object *object,
					struct unwind_user_frame *caller)
{
	const unsigned int by_sp = FAST_FROM_SP | FAST_IS_RETURN;
	const unsigned int by_fp = unwind_make_fast(abi, &abi->fp_rule).flags | FAST_IS_RETURN;
	const u64 id = unwind_rule_id(object->id, abi, walk->methods, false);
	const u64 bias = unwind_slot_key(id, -object->backing.origin).pos;
	const unsigned long first_ip = object->start + 1, size = object->size;
	unsigned long *entry = walk->next_entry, *const end = walk->end_entry;
	struct unwind_rule_cache *cache = unwind_rule_cache;
	struct unwind_user_frame frame __uninitialized;
	struct unwind_fast_rule rule __uninitialized;
	enum run_end result = RUN_STOPPED;

	store_frame(abi, &frame, caller);
	frame.ip = caller->ip;
	frame.method = caller->method;

	while (likely(load_rule(abi, paged, walk, cache, is_elf, object, id, bias, frame.ip,
				&rule) && (rule.flags & FAST_IS_RETURN))) {
		const unsigned int method = frame.method;
		bool has_stepped;

		*entry++ = frame.ip;
		store_frame(abi, &walk->state.frame, &frame);

		/* For the two usual forms the flags are constants, so their tests fold away. */
		if (likely(rule.flags == by_sp))
			has_stepped = step_by(abi, paged, walk, is_elf, rule, by_sp, &frame);
		else if (likely(rule.flags == by_fp))
			has_stepped = step_by(abi, paged, walk, is_elf, rule, by_fp, &frame);
		else
			has_stepped = step_by(abi, paged, walk, is_elf, rule, rule.flags, &frame);

		if (unlikely(!has_stepped)) {
			count_frames(walk, entry, method);
			return rule.method == UNWIND_USER_END ? RUN_OUTERMOST : RUN_STOPPED;
		}

		/* Frames come in long runs by one method. */
		if (unlikely(frame.method != method))
			count_frames(walk, entry, method);

		if (unlikely(frame.ip - first_ip >= size || entry == end)) {
			store_frame(abi, caller, &frame);
			caller->ip = frame.ip;
			caller->method = frame.method;
			result = RUN_LEFT;
			break;
		}
	}

	count_frames(walk, entry, frame.method);
	return result;
}

static noinline enum run_end run_in_elf(struct unwind_walk *walk,
					const struct unwind_object *object,
					struct unwind_user_frame *caller)
{
	return run(ARCH_UNWIND_USER_NATIVE_ABI, NULL, true, walk, object, caller);
}

static noinline enum run_end run_in_jit(struct unwind_walk *walk,
					const struct unwind_object *object,
					struct unwind_user_frame *caller)
{
	return run(ARCH_UNWIND_USER_NATIVE_ABI, NULL, false, walk, object, caller);
}

static noinline enum run_end run_compat(struct unwind_walk *walk,
					const struct unwind_object *object,
					struct unwind_user_frame *caller)
{
	return run(ARCH_UNWIND_USER_COMPAT_ABI, NULL, unwind_object_is_elf(object), walk, object,
		   caller);
}

static noinline enum run_end run_paged(struct unwind_walk *walk, const struct unwind_object *object,
				       struct unwind_user_frame *caller)
{
	return run(ARCH_UNWIND_USER_NATIVE_ABI, &walk->io, unwind_object_is_elf(object), walk,
		   object, caller);
}

/* Return: the object at @pc, or NULL if the loop cannot work there. */
static __always_inline const struct unwind_object *enter(struct unwind_walk *walk, unsigned long pc)
{
	const struct unwind_object *object = unwind_object_at(&walk->io, &walk->objects, pc);

	/* If something was missing when the object was identified, that may be mistaken. */
	return IS_ERR(object) || unlikely(walk->io.retry && walk->io.waiter) ? NULL : object;
}

static __always_inline enum unwind_user_outcome advance_fast(const struct unwind_abi *abi,
							     struct unwind_io *paged,
							     struct unwind_walk *walk)
{
	const struct unwind_user_state *state = &walk->state;
	const struct unwind_object *object = enter(walk, unwind_pc(state));
	struct unwind_user_frame caller = state->frame;
	struct unwind_fast_rule rule;
	enum run_end end;
	u64 id;

	/* Every step leaves SP aligned, but an interrupted frame can have any. */
	if (!object || !IS_ALIGNED(state->sp, abi->word_size) ||
	    (!state->depth && object->kind == UNWIND_OBJECT_UNEXAMINED) ||
	    unlikely(walk->io.unreadable_code == (state->ip & PAGE_MASK)))
		return UNWIND_USER_STEPPED;

	id = unwind_rule_id(object->id, abi, unwind_methods_for(walk, !state->depth),
			    !state->depth);
	if (!load_rule(abi, paged, walk, unwind_rule_cache, unwind_object_is_elf(object), object,
		       id, unwind_slot_key(id, -object->backing.origin).pos, state->ip, &rule))
		return UNWIND_USER_STEPPED;
	if (!step_by(abi, paged, walk, unwind_object_is_elf(object), rule, rule.flags, &caller))
		return rule.method == UNWIND_USER_END ? UNWIND_USER_OUTERMOST : UNWIND_USER_STEPPED;

	/* See unwind_doubts_top(). */
	if (abi->has_link_register && state->depth == 1 && caller.ip == state->ip)
		return UNWIND_USER_STEPPED;

	do {
		if (!unwind_object_holds(object, caller.ip - 1))
			object = enter(walk, caller.ip - 1);

		/* Nothing is known of the addresses there; only a frame pointer can do without. */
		if (!object || walk->next_entry == walk->end_entry ||
		    (object->kind == UNWIND_OBJECT_UNEXAMINED && caller.method != UNWIND_USER_FP))
			return UNWIND_USER_STEPPED;

		if (paged)
			end = run_paged(walk, object, &caller);
		else if (abi != ARCH_UNWIND_USER_NATIVE_ABI)
			end = run_compat(walk, object, &caller);
		else if (unwind_object_is_elf(object))
			end = run_in_elf(walk, object, &caller);
		else
			end = run_in_jit(walk, object, &caller);
	} while (end == RUN_LEFT);

	return end == RUN_OUTERMOST ? UNWIND_USER_OUTERMOST : UNWIND_USER_STEPPED;
}

/*
 * Under NUMA balancing, the outer frames of a stack can fault in every trace for hours. Slow steps
 * would cost more than a task earns. Only immediate traces are that short of budget.
 */
static noinline enum unwind_user_outcome advance_paged(struct unwind_walk *walk)
{
	struct unwind_io *io = &walk->io;
	enum unwind_user_outcome outcome;

	if (!io->held || io->abi->word_size != sizeof(long))
		return UNWIND_USER_STEPPED;

	outcome = advance_fast(ARCH_UNWIND_USER_NATIVE_ABI, io, walk);
	unwind_held_pages_release(io->held);
	return outcome;
}

/**
 * unwind_advance_fast - move the cursor on, and record frames, for as long as that is easy
 * @walk: the trace
 *
 * Return: %UNWIND_USER_OUTERMOST, or %UNWIND_USER_STEPPED if it is up to unwind_step() to go on.
 */
enum unwind_user_outcome unwind_advance_fast(struct unwind_walk *walk)
{
	const struct unwind_io *io = &walk->io;

	/* The usual loop reads the current task's memory directly, and does not pay for a fault. */
	if (unlikely(io->expects_faults) && (io->remote || !unwind_is_over_budget(io)))
		return advance_paged(walk);

	if (ARCH_UNWIND_USER_COMPAT_ABI->word_size != sizeof(long) &&
	    unlikely(io->abi->word_size != sizeof(long)))
		return advance_fast(ARCH_UNWIND_USER_COMPAT_ABI, NULL, walk);
	return advance_fast(ARCH_UNWIND_USER_NATIVE_ABI, NULL, walk);
}
