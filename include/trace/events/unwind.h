/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM unwind

#if !defined(_TRACE_UNWIND_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_UNWIND_H

#include <linux/tracepoint.h>
#include <linux/unwind_user_stats.h>
#include <linux/unwind_user_types.h>

TRACE_DEFINE_ENUM(UNWIND_USER_OUTERMOST);
TRACE_DEFINE_ENUM(UNWIND_USER_NO_INFO);
TRACE_DEFINE_ENUM(UNWIND_USER_BAD_TABLE);
TRACE_DEFINE_ENUM(UNWIND_USER_BAD_FRAME);
TRACE_DEFINE_ENUM(UNWIND_USER_FAULT);
TRACE_DEFINE_ENUM(UNWIND_USER_DEPTH);
TRACE_DEFINE_ENUM(UNWIND_USER_LIMIT);
TRACE_DEFINE_ENUM(UNWIND_USER_NO_MEMORY);
TRACE_DEFINE_ENUM(UNWIND_USER_NOT_RESIDENT);

TRACE_EVENT(unwind_user_end,

	TP_PROTO(const struct unwind_stacktrace *trace,
		 const struct unwind_user_stats *stats,
		 enum unwind_user_outcome reason, bool immediate),

	TP_ARGS(trace, stats, reason, immediate),

	TP_STRUCT__entry(
		__field(unsigned long,	ip)
		__field(u16,		frames)
		__field(u16,		sframe)
		__field(u16,		eh_frame)
		__field(u16,		fp)
		__field(u16,		signal)
		__field(u16,		misses)
		__field(u8,		reason)
		__field(u8,		immediate)
		__field(u16,		unchecked)
		__field(u16,		code)
		__field(u16,		shadow_stack)
	),

	TP_fast_assign(
		__entry->ip		= trace->nr ? trace->entries[trace->nr - 1] : 0;
		__entry->frames		= trace->nr;
		__entry->sframe		= stats->frames[UNWIND_USER_SFRAME];
		__entry->eh_frame	= stats->frames[UNWIND_USER_EH_FRAME];
		__entry->fp		= unwind_user_fp_frames(stats);
		__entry->signal		= stats->frames[UNWIND_USER_SIGNAL];
		__entry->misses		= stats->misses;
		__entry->reason		= reason;
		__entry->immediate	= immediate;
		__entry->unchecked	= stats->frames[UNWIND_USER_FP];
		__entry->code		= stats->frames[UNWIND_USER_CODE];
		__entry->shadow_stack	= stats->frames[UNWIND_USER_SHADOW_STACK];
	),

	TP_printk("reason=%s ip=0x%lx frames=%u sframe=%u eh_frame=%u fp=%u signal=%u misses=%u immediate=%u unchecked=%u code=%u shadow_stack=%u",
		  __print_symbolic(__entry->reason,
				   { UNWIND_USER_OUTERMOST,	"outermost" },
				   { UNWIND_USER_NO_INFO,	"no_info" },
				   { UNWIND_USER_BAD_TABLE,	"bad_table" },
				   { UNWIND_USER_BAD_FRAME,	"bad_frame" },
				   { UNWIND_USER_FAULT,		"fault" },
				   { UNWIND_USER_DEPTH,		"depth" },
				   { UNWIND_USER_LIMIT,		"limit" },
				   { UNWIND_USER_NO_MEMORY,	"no_memory" },
				   { UNWIND_USER_NOT_RESIDENT,	"not_resident" }),
		  __entry->ip, __entry->frames, __entry->sframe, __entry->eh_frame,
		  __entry->fp, __entry->signal, __entry->misses, __entry->immediate,
		  __entry->unchecked, __entry->code, __entry->shadow_stack)
);

#endif /* _TRACE_UNWIND_H */

#include <trace/define_trace.h>
