/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ring buffer entries of deferred user stack traces. They end up in stored
 * traces, so a field keeps its name and its meaning for good. The format files
 * in trace_user_unwind_output.c list the same fields in the same order.
 */
#ifndef _TRACE_USER_UNWIND_ENTRIES_H
#define _TRACE_USER_UNWIND_ENTRIES_H

#include <linux/trace_events.h>

struct user_unwind_cookie_entry {
	struct trace_entry	ent;
	u64			cookie;
};

struct user_unwind_stack_entry {
	struct trace_entry	ent;
	u64			cookie;
	pid_t			tgid;
	u32			stack_loc;
	unsigned long		data[];
};

struct user_unwind_map_entry {
	struct trace_entry	ent;
	u64			cookie;
	u64			start;
	u64			end;
	u64			offset;
	u32			build_id_loc;
	u32			path_loc;
	char			data[];
};

/* A __data_loc field tells where in its entry an array is. */
static inline u32 user_unwind_data_loc(const void *entry, const void *array, u16 size)
{
	return (u32)size << 16 | (array - entry);
}

#endif /* _TRACE_USER_UNWIND_ENTRIES_H */
