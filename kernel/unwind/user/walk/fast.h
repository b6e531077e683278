/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_FAST_H
#define _KERNEL_UNWIND_USER_FAST_H

#include "../io/task_memory.h"
#include "../rules/fast_rule.h"
#include "walk.h"

static_assert(U8_MAX + sizeof(long) <= UNWIND_MAX_PAIR_SIZE);

/* The loop reads the task's memory directly, or with @paged, through that trace's held pages. */
static __always_inline bool unwind_fast_word(struct unwind_io *paged, enum unwind_held_kind kind,
					     unsigned long addr, u8 word_size, unsigned long *word)
{
	return paged ? unwind_held_word(paged, kind, addr, word) :
		       unwind_try_word(addr, word_size, word);
}

static __always_inline bool unwind_fast_pair(struct unwind_io *paged, enum unwind_held_kind kind,
					     unsigned long addr, unsigned long gap, u8 word_size,
					     unsigned long *low, unsigned long *high)
{
	if (!paged)
		return unwind_try_pair(addr, gap, word_size, low, high);
	return unwind_held_word(paged, kind, addr, low) &&
	       unwind_held_word(paged, kind, addr + gap, high);
}

/**
 * unwind_apply_fast - as unwind_apply(), if all goes well
 * @abi: the task's. If it is a constant, what does not apply to it folds away.
 * @paged: as for unwind_fast_word()
 * @rule: the rule
 * @frame: a frame of the current task, whose SP is aligned. It becomes its caller, or is spoilt.
 * @ra_slot: receives the place of the return address
 *
 * Return: false to leave the step to unwind_apply(), which finds out why.
 */
static __always_inline bool unwind_apply_fast(const struct unwind_abi *abi,
					      struct unwind_io *paged, struct unwind_fast_rule rule,
					      struct unwind_user_frame *frame,
					      unsigned long *ra_slot)
{
	unsigned long sp, slot, ra, fp = frame->fp;

	if (abi->can_lose_sp && unlikely(frame->sp_lost) && !(rule.flags & FAST_FROM_FP))
		return false;

	if (likely(rule.flags & FAST_FROM_SP)) {
		sp = frame->sp + rule.sp_offset;
		slot = sp;
		frame->sp_lost = false;
	} else {
		if (!(rule.flags & (FAST_FROM_FP | FAST_SP_LOADED)))
			return false;

		sp = (rule.flags & FAST_FROM_FP ? fp : frame->sp) + rule.sp_offset;
		slot = sp;
		if (rule.flags & FAST_SP_LOADED) {
			if (slot % abi->word_size ||
			    !unwind_fast_word(paged, UNWIND_HELD_STACK, slot, abi->word_size, &sp))
				return false;
			if (!(rule.flags & FAST_BESIDE_SP))
				slot = sp;
		}

		if (unlikely(sp <= frame->sp || sp % abi->word_size))
			return false;
		frame->sp_lost = abi->can_lose_sp && (rule.flags & FAST_CFA_BOUND);
	}

	slot += rule.slot_offset;
	if (rule.fp_gap) {
		if (!unwind_fast_pair(paged, UNWIND_HELD_STACK, slot, rule.fp_gap, abi->word_size,
				      &fp, &ra))
			return false;
	} else {
		if (!unwind_fast_word(paged, UNWIND_HELD_STACK, slot, abi->word_size, &ra))
			return false;
		if (unlikely(rule.flags & FAST_FP_LOST))
			fp = UNWIND_USER_FP_LOST;
	}

	*ra_slot = slot + rule.fp_gap;
	frame->ip = arch_unwind_user_strip(ra);
	frame->sp = sp;
	frame->fp = fp;
	frame->method = rule.method;

	/* Hardly any frame needs the register, so only note where it is. */
	if (abi->aux != UNWIND_REG_NONE && rule.aux_offset != FAST_AUX_SAME)
		frame->aux_slot = sp - abi->sp_offset + rule.aux_offset;
	return true;
}

enum unwind_user_outcome unwind_advance_fast(struct unwind_walk *walk);

#endif /* _KERNEL_UNWIND_USER_FAST_H */
