/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the kernel's unwinder needs in order to cross an exception.
 */
#ifndef __ASM_STACKTRACE_EXCEPTION_H
#define __ASM_STACKTRACE_EXCEPTION_H

#include <linux/types.h>

struct pt_regs;
struct task_struct;
struct unwind_state;

/**
 * struct kunwind_exception - the last exception that an unwind has met
 * @met: there has been one
 * @understood: it is known where the interrupted function returns to
 * @skipped_caller: that address, if x29 does not lead to it; otherwise 0
 */
struct kunwind_exception {
	bool		met;
	bool		understood;
	unsigned long	skipped_caller;
};

#ifdef CONFIG_UNWIND_KERNEL_SFRAME
struct kunwind_exception kunwind_examine_exception(const struct unwind_state *state,
						   struct task_struct *task,
						   const struct pt_regs *regs);
bool kunwind_caller_is_reliable(const struct unwind_state *state, bool past_exception);
#else
static __always_inline struct kunwind_exception
kunwind_examine_exception(const struct unwind_state *state, struct task_struct *task,
			  const struct pt_regs *regs)
{
	return (struct kunwind_exception) { .met = true };
}

static __always_inline bool
kunwind_caller_is_reliable(const struct unwind_state *state, bool past_exception)
{
	return !past_exception;
}
#endif

#endif /* __ASM_STACKTRACE_EXCEPTION_H */
