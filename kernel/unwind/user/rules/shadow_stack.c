// SPDX-License-Identifier: GPL-2.0
/*
 * The hardware's shadow stack, on which a task's return addresses already are an array.
 *
 * A process may be allowed to write it, so no word is trusted further than one on its stack.
 */
#include <linux/auxvec.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "../io/task_memory.h"
#include "method.h"

/* How far into a program's entry point its first call can end. */
#define MAX_ENTRY_CODE	128

/* No read goes beyond this alignment, since the shadow stack may end there. */
#define CHUNK_SIZE	SZ_4K

/*
 * A thread or a context is born with its shadow stack. But a program turns its own on, and the
 * calls that are under way by then are not on it. The dynamic linker does so before the entry point
 * runs.
 */
static bool starts_at_entry_point(const struct mm_struct *mm, unsigned long first_caller)
{
	for (int i = 0; i + 1 < AT_VECTOR_SIZE && mm->saved_auxv[i] != AT_NULL; i += 2) {
		if (mm->saved_auxv[i] == AT_ENTRY)
			return first_caller - mm->saved_auxv[i + 1] <= MAX_ENTRY_CODE;
	}
	return false;
}

/*
 * Return: how many of the @nr words from @addr on are return addresses, before any that is not. The
 * tokens of a switch of stacks are misaligned.
 */
static unsigned int count_callers(const unsigned long *words, unsigned int nr, unsigned long addr)
{
	const unsigned long *word = words;

	while (word < words + nr && *word - PAGE_SIZE < TASK_SIZE_MAX - PAGE_SIZE &&
	       IS_ALIGNED(*word, ARCH_UNWIND_USER_NATIVE_ABI->insn_alignment) &&
	       !arch_unwind_user_is_shadow_token(*word, addr))
		word++;
	return word - words;
}

/* Copy the callers into the trace. Return: 0 with the word after them in @next, or an error. */
static int copy_callers(struct unwind_io *io, struct unwind_callers *callers, unsigned long *next)
{
	while (callers->nr < callers->room) {
		unsigned long *words = callers->entries + callers->nr, addr = callers->position;
		unsigned int nr = umin(callers->room - callers->nr,
				       (CHUNK_SIZE - addr % CHUNK_SIZE) / sizeof(*words));
		int err = unwind_task_read(io, words, addr, nr * sizeof(*words));
		unsigned int found = err ? 0 : count_callers(words, nr, addr);

		callers->nr += found;
		callers->position += found * sizeof(*words);
		if (found < nr) {
			*next = words[found];
			/* Some consumers take all entries up to the first zero. */
			memset(words + found, 0, (nr - found) * sizeof(*words));
			return err;
		}
	}
	return unwind_task_read(io, next, callers->position, sizeof(*next));
}

static enum unwind_user_outcome read_shadow_stack(struct unwind_io *io,
						  struct unwind_callers *callers)
{
	struct task_struct *task = unwind_io_task(io);
	bool is_own;
	unsigned long next;

	/* A child of vfork() runs on its parent's shadow stack, but not in its parent's calls. */
	if (READ_ONCE(task->vfork_done))
		return UNWIND_USER_NO_INFO;

	if (callers->position == UNWIND_CALLERS_START)
		callers->position = arch_unwind_user_shadow_stack(task);
	if (!callers->position || !IS_ALIGNED(callers->position, sizeof(next)))
		return UNWIND_USER_NO_INFO;

	is_own = arch_unwind_user_is_own_shadow_stack(task, callers->position);
	if (copy_callers(io, callers, &next))
		return UNWIND_USER_NO_INFO;

	/* The interrupted address is not here, but in the signal frame, which only SP leads to. */
	if (next && arch_unwind_user_is_shadow_token(next, callers->position)) {
		callers->position += sizeof(next);
		return UNWIND_USER_INTERRUPTED;
	}
	if (next)
		return count_callers(&next, 1, callers->position) ? UNWIND_USER_DEPTH :
								     UNWIND_USER_NO_INFO;

	/* sigreturn clears the token before it pops it, so an empty stack proves nothing. */
	if (!callers->nr)
		return UNWIND_USER_NO_INFO;

	if (is_own && thread_group_leader(task) &&
	    !starts_at_entry_point(io->mm, callers->entries[callers->nr - 1]))
		return UNWIND_USER_NO_INFO;
	return UNWIND_USER_OUTERMOST;
}

const struct unwind_method unwind_shadow_stack_method = {
	.id		= UNWIND_USER_SHADOW_STACK,
	.name		= "shadow_stack",
	.find_callers	= read_shadow_stack,
};
