// SPDX-License-Identifier: GPL-2.0
#include "instance.h"
#include "tracer.h"

static struct capture capture;

static void perf_watch(const char *event, const char *filter, pid_t tid)
{
	if (capture.ring)
		capture_add(&capture, tracepoint_event(event), filter, tid);
	else
		capture_open(&capture, tracepoint_event(event), filter, tid);
}

static bool perf_read(struct trace *trace)
{
	return capture_read(&capture, trace);
}

const struct tracer perf_tracer = { perf_watch, perf_read };

static void ftrace_watch(const char *event, const char *filter, pid_t tid)
{
	static bool created;

	if (!created)
		instance_create(tid);
	created = true;
	instance_enable(event, filter);
}

static bool ftrace_read(struct trace *trace)
{
	static const char *text, *unread;
	uint64_t cookie;

	if (!text) {
		instance_set("events/enable", "0");
		text = instance_text();
		unread = text;
	}

	cookie = next_cookie(&unread, COOKIE_ENTRY);
	if (cookie && !find_stack(text, cookie, trace))
		fail("cookie %llx has no stack", (unsigned long long)cookie);
	return cookie;
}

const struct tracer ftrace_tracer = { ftrace_watch, ftrace_read };

void watch_syscall(const struct tracer *tracer, long nr, pid_t tid)
{
	char filter[32];

	snprintf(filter, sizeof(filter), "id == %ld", nr);
	tracer->watch("raw_syscalls/sys_enter", filter, tid);
}
