// SPDX-License-Identifier: GPL-2.0
/*
 * ftrace's userstacktrace, and the end events of immediate traces as ftrace sees them.
 */
#include "compare.h"
#include "instance.h"
#include "known_syscall.h"

#define GETPPID_EVENT		"syscalls/sys_enter_getppid"
#define END_EVENT		"unwind/unwind_user_end"
#define END_ENTRY		"unwind_user_end: "
#define USER_STACK_ENTRY	"<user stack trace>"
#define USER_STACK_FRAMES	8

static void watch_ends(void)
{
	instance_create(0);
	instance_set(DELAY_OPTION, "0");
	instance_enable(END_EVENT, NULL);
}

/* Return: the frames of the one user stack in the instance. */
static struct trace trace_getppid(void)
{
	struct trace trace;
	const char *text;

	watch_ends();
	instance_set("options/userstacktrace", "1");
	instance_enable(GETPPID_EVENT, NULL);
	known_syscall_at_depth(USER_STACK_FRAMES);

	text = instance_text();
	require(count_in(text, USER_STACK_ENTRY) == 1);
	parse_frames(strstr(text, USER_STACK_ENTRY), &trace);
	return trace;
}

/* The instance has one end event, which is about @trace. */
static void expect_end(const struct trace *trace, const char *reason, int immediate)
{
	const char *text = instance_text();
	char start[128], end[64];

	require(count_in(text, END_ENTRY) == 1);
	snprintf(start, sizeof(start), END_ENTRY "reason=%s ip=%#llx frames=%u ", reason,
		 (unsigned long long)trace->ip[trace->nr - 1], trace->nr);
	snprintf(end, sizeof(end), " immediate=%d unchecked=0 code=0 shadow_stack=0", immediate);

	text = strstr(text, END_ENTRY);
	if (strncmp(text, start, strlen(start)) || !strstr(text, " fp=0 signal=0 misses=") ||
	    strncmp(strchrnul(text, '\n') - strlen(end), end, strlen(end)))
		fail("not \"%s...%s\": %.120s", start, end, text);
}

CASE(ftrace_userstacktrace)
{
	struct trace trace = trace_getppid();

	compare_frames(&trace, known_stack(&trace, 0), USER_STACK_FRAMES);
	expect_end(&trace, "depth", 1);
}

/* The program has no frame pointers, so the architecture's own walker gets nowhere. */
CASE(ftrace_userstacktrace_with_sysctl_off)
{
	struct trace trace;

	set_sysctl(SYSCTL_IMMEDIATE, "0");
	trace = trace_getppid();
	require(starts_in_syscall(&trace));
	require(right_frames(&trace, known_stack(&trace, 0)) < 3);
	require(!strstr(instance_text(), END_ENTRY));
}

static void expect_end_of_perf_trace(int immediate)
{
	struct capture capture;
	struct trace trace;

	watch_ends();
	(immediate ? capture_open_immediate : capture_open)(&capture,
							    tracepoint_event(GETPPID_EVENT),
							    NULL, 0);
	known_syscall_at_depth(3);

	require(capture_read(&capture, &trace));
	expect_known(&trace, 0);
	expect_end(&trace, "outermost", immediate);
}

CASE(ftrace_sees_end_of_immediate_trace)
{
	expect_end_of_perf_trace(1);
}

CASE(ftrace_sees_end_of_deferred_trace)
{
	expect_end_of_perf_trace(0);
}

/* The end event of perf's walk asks for ftrace's, whose own end event must not ask again. */
CASE(ftrace_userstacktrace_in_end_of_immediate_walk)
{
	struct capture capture;
	struct trace trace;
	const char *text;

	watch_ends();
	instance_set("options/userstacktrace", "1");
	capture_open_immediate(&capture, tracepoint_event(GETPPID_EVENT), NULL, 0);
	known_syscall_at_depth(USER_STACK_FRAMES);

	require(capture_read(&capture, &trace));
	expect_known(&trace, 0);

	text = instance_text();
	require(count_in(text, USER_STACK_ENTRY) == 1 && count_in(text, END_ENTRY) <= 2);
	parse_frames(strstr(text, USER_STACK_ENTRY), &trace);
	require(starts_in_syscall(&trace));
}

/* Programs that read the raw event have the offsets of its first fields built in. */
CASE(end_event_keeps_its_layout)
{
	static const char * const fields[] = {
		" ip;\toffset:8;\tsize:8;", " frames;\toffset:16;\tsize:2;",
		" sframe;\toffset:18;\tsize:2;", " eh_frame;\toffset:20;\tsize:2;",
		" fp;\toffset:22;\tsize:2;", " signal;\toffset:24;\tsize:2;",
		" misses;\toffset:26;\tsize:2;", " reason;\toffset:28;\tsize:1;",
		" immediate;\toffset:29;\tsize:1;",
		"{ 0, \"outermost\" }", "{ 7, \"no_memory\" }", "{ 8, \"not_resident\" }",
	};
	char format[4096];

	read_file(TRACEFS "/events/" END_EVENT "/format", format, sizeof(format));
	for (int i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!strstr(format, fields[i]))
			fail("the format lacks \"%s\"", fields[i]);
	}
}
