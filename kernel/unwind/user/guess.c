// SPDX-License-Identifier: GPL-2.0
/*
 * Steps by rules that were read from code.
 *
 * Such a rule is a guess: the path that it comes from may be one that the function never
 * takes. So a step by it stands only if the frame pointer leads to the same caller, or if the
 * address that it finds is one that a call has left.
 */
#include <linux/err.h>
#include <linux/mm.h>

#include "guess.h"
#include "lookup.h"
#include <linux/vma_snapshot.h>
#include "rule.h"
#include "step.h"

/* How many words of a frame unwind_frame_pointer_is_own() reads, and mappings it looks up. */
#define MAX_LOCALS	32
#define MAX_MAPPINGS	3

/* Derive a rule from the instructions at @ip in the task. Return: as unwind_lookup_row(). */
static int read_code(struct unwind_lookup *lookup, unsigned long ip, bool interrupted,
		     struct unwind_rule *rule)
{
	struct unwind_source *source = &lookup->source;
	const struct unwind_elf *elf = NULL;
	int err;

	lookup->budget = min(lookup->budget, source->walk->work_left - UNWIND_TABLES_RESERVE);
	source->mem.work_left = lookup->budget;

	if (!unwind_object_is_in_task(source->object)) {
		err = unwind_lookup_tables(lookup);
		if (err)
			return err;
		if (!unwind_link_address(lookup, ip, &ip))
			return -ENOENT;
		elf = &lookup->tables.elf;
	}

	err = unwind_code_find(unwind_source_text(source, elf), lookup->abi, ip, interrupted, rule,
			       &lookup->code);
	rule->method = UNWIND_USER_CODE;
	return err;
}

/**
 * unwind_guess_rule - read the rule for the current frame from its code
 * @walk: the trace
 * @abi: the task's, or the same with another &unwind_abi.aux
 * @interrupted: the frame can be at any instruction, and need not have made a call
 * @rule: the result
 *
 * In a prologue, an epilogue or a stub, the frame pointer is not the frame's own. So its
 * method has the code of an interrupted frame read too.
 *
 * Return: as unwind_lookup_row().
 */
int unwind_guess_rule(struct unwind_walk *walk, const struct unwind_abi *abi, bool interrupted,
		      struct unwind_rule *rule)
{
	struct unwind_lookup *lookup;
	int err;

	if (!(walk->methods & (BIT(UNWIND_USER_CODE) | (interrupted ? BIT(UNWIND_USER_FP) : 0))))
		return -ENOENT;
	if (!unwind_can_afford_guess(walk)) {
		walk->spared_code = true;
		return -E2BIG;
	}

	lookup = unwind_lookup_begin(walk, walk->object);
	if (IS_ERR(lookup))
		return PTR_ERR(lookup);

	lookup->abi = abi;
	err = read_code(lookup, walk->state.ip, interrupted, rule);
	unwind_lookup_end(lookup);

	walk->spared_code |= err == -E2BIG;
	return err;
}

/* Return: whether the frame is a child that has just come out of clone(), and has no caller. */
bool unwind_is_new_thread(const struct unwind_user_state *state, const struct unwind_rule *rule)
{
	unsigned long result;

	return (rule->flags & UNWIND_RULE_AFTER_CLONE) && unwind_user_has_regs(state) &&
	       !arch_unwind_user_reg(state, state->abi->result, &result) && !result;
}

/*
 * Return: where the frame pointer's own rule finds the return address. In a frame record, that
 * is above the word that the frame pointer names. With a back chain, it is the link register's
 * place in the caller's save area.
 */
static __always_inline unsigned long ra_slot_of_link(const struct unwind_abi *abi,
						     unsigned long link)
{
	return link + (abi->sp_offset ? abi->ra : 1) * abi->word_size;
}

/* Return: whether the frame pointer leads to the same caller as @rule has. */
bool unwind_frame_pointer_agrees(const struct unwind_user_state *frame,
				 const struct unwind_rule *rule, unsigned long caller_sp)
{
	const struct unwind_abi *abi = frame->abi;
	unsigned long base, link = frame->fp;

	if (rule->ra.how == UNWIND_AT_CFA)
		base = caller_sp - abi->sp_offset;
	else if (rule->ra.how != UNWIND_AT_REG || unwind_user_get_reg(frame, rule->ra.reg, &base))
		return false;

	if (abi->sp_offset && unwind_user_read_word(frame, frame->sp, &link))
		return false;
	return base + rule->ra.offset == ra_slot_of_link(abi, link);
}

/*
 * A function saves SP in its caller's save area, where the word thus tells its own address.
 * Return: whether the lowest such area above the frame's own is the one that its back chain names.
 */
static bool is_own_back_chain(struct unwind_walk *walk)
{
	const struct unwind_user_state *state = &walk->state;
	const struct unwind_abi *abi = state->abi;
	unsigned long area = state->sp - abi->sp_offset, link, saved_sp;

	/* The caller of a leaf may have no frame; see step_in_place(). */
	if (state->sp == walk->run_sp || unwind_user_read_word(state, state->sp, &link) ||
	    link - area > MAX_LOCALS * abi->word_size)
		return false;

	for (; area <= link; area += abi->word_size) {
		walk->work_left -= UNWIND_WORK_PER_TASK_READ;
		if (unwind_user_read_word(state, area + abi->sp * abi->word_size, &saved_sp))
			return false;
		if (saved_sp == area)
			break;
	}
	return area == link;
}

/* If the record were a caller's, a return address would lie between SP and it. */
static bool is_own_frame_record(struct unwind_walk *walk)
{
	const struct unwind_user_state *state = &walk->state;
	const struct unwind_abi *abi = state->abi;
	struct vma_snapshot data = {};
	int mappings = 0;

	if (state->fp - state->sp > MAX_LOCALS * abi->word_size)
		return false;

	for (unsigned long slot = state->sp; slot < state->fp; slot += abi->word_size) {
		unsigned long word;
		int err;

		walk->work_left -= UNWIND_WORK_PER_TASK_READ;
		if (unwind_user_read_word(state, slot, &word))
			return false;

		word = arch_unwind_user_strip(word);
		if (word < PAGE_SIZE || word - data.start < data.end - data.start)
			continue;
		if (mappings++ == MAX_MAPPINGS)
			return false;

		unwind_spend_on_mapping(walk);
		err = vma_snapshot_take(walk->mm, word, &data);
		if (err ? err != -ENOENT : data.flags & VM_EXEC)
			return false;
	}
	return true;
}

/*
 * Return: whether the stack shows that the frame pointer is the current frame's own. Most frames
 * are small, so this is much cheaper than reading their code.
 */
bool unwind_frame_pointer_is_own(struct unwind_walk *walk, bool interrupted)
{
	const struct unwind_abi *abi = walk->state.abi;

	if ((interrupted && abi->has_link_register) || walk->state.sp_lost ||
	    !unwind_can_afford_guess(walk))
		return false;
	return abi->sp_offset ? is_own_back_chain(walk) : is_own_frame_record(walk);
}

/* As unwind_frame_pointer_agrees(). */
static __always_inline bool agrees_quickly(const struct unwind_abi *abi,
					   const struct unwind_user_frame *frame,
					   unsigned long ra_slot)
{
	unsigned long link = frame->fp;

	if (abi->sp_offset && !unwind_try_word(frame->sp, abi->word_size, &link))
		return false;
	return ra_slot == ra_slot_of_link(abi, link);
}

static __always_inline bool is_saved_after(const struct unwind_abi *abi, unsigned long ra_slot,
					   unsigned long sp)
{
	unsigned long saved;

	return unwind_try_word(ra_slot + abi->word_size, abi->word_size, &saved) && saved == sp;
}

static noinline union unwind_quick_rule quick_fp_rule(struct unwind_walk *walk)
{
	struct unwind_rule rule;

	if (unwind_find_fp_rule(walk, &rule))
		return (union unwind_quick_rule) { .word = 0 };
	return unwind_make_quick(walk->state.abi, &rule);
}

/* This loop is apart from the one in walk.c, so that steps by tables do not pay for the checks. */
static __always_inline bool step_by_guesses(const struct unwind_abi *abi, struct unwind_walk *walk,
					    bool interrupted)
{
	const u8 if_agreed = unwind_method_of_guess(walk, true);
	const u8 if_not = unwind_method_of_guess(walk, false);
	struct unwind_rule_cache *cache = &walk->shared->rules;
	const struct unwind_keys keys = unwind_keys_of(walk);
	struct unwind_user_frame frame = walk->state.frame;
	union unwind_quick_rule rule, by_fp = { .word = 0 };
	struct unwind_key key = unwind_key(keys, frame.ip);
	bool has_stepped = false;

	if (interrupted)
		key.id |= UNWIND_KEY_INTERRUPTED;

	for (rule = unwind_cache_quick(cache, key); rule.flags & QUICK_GUESS; has_stepped = true) {
		struct unwind_user_frame next;
		bool is_in_doubt = false;
		unsigned long ra_slot;

		rule.flags = rule.guess_flags;
		if (abi->can_lose_sp && frame.sp_lost && (rule.flags & QUICK_FROM_SP)) {
			if (!by_fp.word)
				by_fp = quick_fp_rule(walk);
			if (!unwind_quick_step(abi, &by_fp, &frame, &next))
				break;
		} else {
			if (!unwind_quick_step(abi, &rule, &frame, &next))
				break;

			ra_slot = next.sp + rule.ra_offset;
			if (abi->sp_offset && (rule.flags & QUICK_SP_SAVED) &&
			    !is_saved_after(abi, ra_slot, next.sp))
				break;
			is_in_doubt = !agrees_quickly(abi, &frame, ra_slot);
			next.method = is_in_doubt ? if_not : if_agreed;
		}
		if (!unwind_object_holds(walk->object, next.ip - 1))
			break;

		rule = unwind_cache_quick(cache, unwind_key(keys, next.ip));
		if (is_in_doubt && (!(rule.flags & QUICK_AFTER_CALL) ||
				    unwind_guess_overruns_chain(&frame, next.fp)))
			break;
		if (has_stepped && !unwind_record(walk, &frame))
			break;
		frame = next;
	}

	if (has_stepped) {
		walk->state.frame = frame;
		walk->state.regs = NULL;
		walk->state.sigcontext = 0;
	}
	return has_stepped;
}

/**
 * unwind_step_by_guesses - step for as long as the cache has guesses, and what checks them
 * @walk: the trace, which must be of the current task
 * @interrupted: the current frame can be at any instruction
 *
 * All callers are in the current object. The last is left in the state, and is not recorded yet.
 *
 * Return: whether there was any step.
 */
bool unwind_step_by_guesses(struct unwind_walk *walk, bool interrupted)
{
	if (unwind_is_compat(walk))
		return step_by_guesses(ARCH_UNWIND_USER_COMPAT_ABI, walk, interrupted);
	return step_by_guesses(ARCH_UNWIND_USER_NATIVE_ABI, walk, interrupted);
}
