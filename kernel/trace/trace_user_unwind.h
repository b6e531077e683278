/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TRACE_USER_UNWIND_H
#define _TRACE_USER_UNWIND_H

#include "trace.h"

#ifdef CONFIG_UNWIND_USER

struct unwind_stacktrace;

int trace_user_unwind_set(struct trace_array *tr, bool enable);
void trace_user_unwind_remove(struct trace_array *tr);
void __trace_user_unwind_cookie(struct trace_array *tr, struct trace_buffer *buffer,
				unsigned int trace_ctx);
void trace_user_unwind_maps(struct trace_array *tr, const struct unwind_stacktrace *trace,
			    u64 cookie);

/* Follow the entry just written with a cookie for the current user stack. */
static inline void trace_user_unwind_cookie(struct trace_array *tr, struct trace_buffer *buffer,
					    unsigned int trace_ctx)
{
	if (tr->trace_flags & TRACE_ITER(USERSTACKTRACE_DELAY))
		__trace_user_unwind_cookie(tr, buffer, trace_ctx);
}

#else

static inline int trace_user_unwind_set(struct trace_array *tr, bool enable)
{
	return -EOPNOTSUPP;
}

static inline void trace_user_unwind_remove(struct trace_array *tr)
{
}

static inline void trace_user_unwind_cookie(struct trace_array *tr, struct trace_buffer *buffer,
					    unsigned int trace_ctx)
{
}

#endif /* CONFIG_UNWIND_USER */

#endif /* _TRACE_USER_UNWIND_H */
