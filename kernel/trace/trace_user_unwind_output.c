// SPDX-License-Identifier: GPL-2.0
/*
 * Format files and text output for the entries of deferred user stack traces.
 */
#include <linux/sched/mm.h>
#include <linux/stringify.h>

#include "trace_output.h"
#include "trace_user_unwind_entries.h"

/* An entry's text has to fit in a trace_seq, between a header and a last line. */
#define STACK_TEXT_MAX		(TRACE_SEQ_BUFFER_SIZE - 256)
#define PADDED_FRAMES_MAX	(STACK_TEXT_MAX / (sizeof(" =>  <>") + 2 * sizeof(long)))

/* A persistent buffer holds whatever the last boot left, so check the bounds. */
static const void *entry_array(struct trace_iterator *iter, u32 loc, int *size)
{
	int offset = loc & 0xffff;

	*size = loc >> 16;
	if (offset + *size > iter->ent_size)
		*size = 0;

	return (void *)iter->ent + offset;
}

static enum print_line_t print_cookie(struct trace_iterator *iter, int flags,
				      struct trace_event *event)
{
	struct user_unwind_cookie_entry *entry = (void *)iter->ent;

	trace_seq_printf(&iter->seq, "user_unwind_cookie: cookie=%llx\n", entry->cookie);
	return trace_handle_return(&iter->seq);
}

static struct mm_struct *get_process_mm(pid_t tgid)
{
	struct task_struct *task;

	guard(rcu)();
	task = find_task_by_pid_ns(tgid, &init_pid_ns);
	return task ? get_task_mm(task) : NULL;
}

static void print_frames(struct trace_seq *s, struct mm_struct *mm,
			 const unsigned long *stack, int nr, int flags)
{
	int start = trace_seq_used(s);

	for (int i = 0; i < nr && !trace_seq_has_overflowed(s); i++) {
		int line = trace_seq_used(s);

		trace_seq_puts(s, " => ");
		if (mm || nr <= PADDED_FRAMES_MAX)
			seq_print_user_ip(s, mm, stack[i], flags);
		else
			trace_seq_printf(s, "<%lx>", stack[i]);
		trace_seq_putc(s, '\n');

		if (trace_seq_used(s) - start > STACK_TEXT_MAX) {
			s->seq.len = line;
			trace_seq_printf(s, " [%d more frames]\n", nr - i);
			break;
		}
	}
}

static enum print_line_t print_stack(struct trace_iterator *iter, int flags,
				     struct trace_event *event)
{
	struct user_unwind_stack_entry *entry = (void *)iter->ent;
	struct mm_struct *mm = NULL;
	const unsigned long *stack;
	int size;

	trace_seq_printf(&iter->seq, "user_unwind_stack: cookie=%llx tgid=%d\n",
			 entry->cookie, entry->tgid);

	if (iter->tr->trace_flags & TRACE_ITER(SYM_USEROBJ))
		mm = get_process_mm(entry->tgid);

	stack = entry_array(iter, entry->stack_loc, &size);
	print_frames(&iter->seq, mm, stack, size / sizeof(*stack), flags);

	if (mm)
		mmput(mm);

	return trace_handle_return(&iter->seq);
}

static enum print_line_t print_map(struct trace_iterator *iter, int flags,
				   struct trace_event *event)
{
	struct user_unwind_map_entry *entry = (void *)iter->ent;
	struct trace_seq *s = &iter->seq;
	int build_id_size, path_size;
	const char *build_id, *path;

	build_id = entry_array(iter, entry->build_id_loc, &build_id_size);
	path = entry_array(iter, entry->path_loc, &path_size);

	trace_seq_printf(s, "user_unwind_map: cookie=%llx start=%llx end=%llx offset=%llx",
			 entry->cookie, entry->start, entry->end, entry->offset);
	trace_seq_printf(s, " build_id=%*phN path=%.*s\n",
			 build_id_size, build_id, path_size, path);
	return trace_handle_return(s);
}

#define FIELD(_type, _name)						\
	{ .type = #_type, .name = #_name, .size = sizeof(_type),	\
	  .align = __alignof__(_type), .is_signed = is_signed_type(_type) }

#define ARRAY_FIELD(_type, _name)					\
	{ .type = "__data_loc " #_type "[]", .name = #_name,		\
	  .size = sizeof(u32), .align = __alignof__(u32) }

static struct trace_event_fields cookie_fields[] = {
	FIELD(u64, cookie),
	{}
};

static struct trace_event_fields stack_fields[] = {
	FIELD(u64, cookie),
	FIELD(pid_t, tgid),
	ARRAY_FIELD(unsigned long, stack),
	{}
};

static struct trace_event_fields map_fields[] = {
	FIELD(u64, cookie),
	FIELD(u64, start),
	FIELD(u64, end),
	FIELD(u64, offset),
	ARRAY_FIELD(unsigned char, build_id),
	ARRAY_FIELD(char, path),
	{}
};

/* As FTRACE_ENTRY() does it, which has no way to describe a __data_loc field. */
#define USER_UNWIND_EVENT(_name, _type, _fmt, _args...)				\
	static struct trace_event_functions _name##_funcs = {			\
		.trace		= print_##_name,				\
	};									\
	static struct trace_event_class _name##_class = {			\
		.system		= "ftrace",					\
		.fields_array	= _name##_fields,				\
		.fields		= LIST_HEAD_INIT(_name##_class.fields),		\
		.raw_init	= trace_event_raw_init,				\
	};									\
	static struct trace_event_call _name##_call = {				\
		.class		= &_name##_class,				\
		.name		= "user_unwind_" #_name,			\
		.event		= { .type = _type, .funcs = &_name##_funcs },	\
		.print_fmt	= #_fmt ", " __stringify(_args),		\
		.flags		= TRACE_EVENT_FL_IGNORE_ENABLE,			\
	};									\
	static struct trace_event_call *_name##_call_ptr			\
		__used __section("_ftrace_events") = &_name##_call

USER_UNWIND_EVENT(cookie, TRACE_USER_UNWIND_COOKIE, "cookie=%llx", REC->cookie);

USER_UNWIND_EVENT(stack, TRACE_USER_UNWIND_STACK, "cookie=%llx tgid=%d stack=%s",
		  REC->cookie, REC->tgid,
		  __print_array(__get_dynamic_array(stack),
				__get_dynamic_array_len(stack) / __SIZEOF_LONG__, __SIZEOF_LONG__));

USER_UNWIND_EVENT(map, TRACE_USER_UNWIND_MAP,
		  "cookie=%llx start=%llx end=%llx offset=%llx build_id=%s path=%s",
		  REC->cookie, REC->start, REC->end, REC->offset,
		  __print_hex_str(__get_dynamic_array(build_id), __get_dynamic_array_len(build_id)),
		  __get_str(path));
