/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a tracer calls to set up user stack traces, and to take one at once.
 */
#ifndef _LINUX_UNWIND_USER_TRACER_H
#define _LINUX_UNWIND_USER_TRACER_H

#include <linux/compiler.h>
#include <linux/unwind_user_types.h>

struct perf_callchain_entry;
struct perf_event_attr;
struct pt_regs;

#ifdef CONFIG_UNWIND_USER
void unwind_user_prepare(void);
#else
static inline void unwind_user_prepare(void) {}
#endif

#ifdef CONFIG_UNWIND_USER_IMMEDIATE

extern int sysctl_unwind_user_immediate;

static __always_inline bool unwind_user_immediate_enabled(void)
{
	return READ_ONCE(sysctl_unwind_user_immediate);
}

bool unwind_user_immediate(struct pt_regs *regs, struct unwind_stacktrace *trace,
			   unsigned int max_entries);

/* For a tracer that takes only immediate traces. */
static inline void unwind_user_prepare_immediate(void)
{
	unwind_user_prepare();
}

#else

static inline bool unwind_user_immediate_enabled(void)
{
	return false;
}

static inline bool unwind_user_immediate(struct pt_regs *regs, struct unwind_stacktrace *trace,
					 unsigned int max_entries)
{
	return false;
}

/* A BPF program can trace another task, from a hook whose locks rule out preparing then. */
static inline void unwind_user_prepare_immediate(void)
{
	if (IS_ENABLED(CONFIG_UNWIND_USER_REMOTE))
		unwind_user_prepare();
}

#endif /* CONFIG_UNWIND_USER_IMMEDIATE */

#ifdef CONFIG_HAVE_UNWIND_USER_PERF_FIXUP
/* Adapt a finished callchain to what the perf tool does with it on this architecture. */
void arch_unwind_user_perf_fixup(const struct perf_event_attr *attr,
				 struct perf_callchain_entry *callchain);
#else
static inline void arch_unwind_user_perf_fixup(const struct perf_event_attr *attr,
					       struct perf_callchain_entry *callchain)
{
}
#endif

#endif /* _LINUX_UNWIND_USER_TRACER_H */
