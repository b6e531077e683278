// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "instance.h"
#include "tracer.h"

static struct capture capture;

int open_perf_event(struct perf_event_attr attr, pid_t tid)
{
	attr.size = sizeof(attr);
	attr.sample_period = attr.sample_period ?: 1;
	return syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static void perf_watch(const char *event, const char *filter, pid_t tid)
{
	struct perf_event_attr attr = tracepoint_event(event);
	int fd;

	if (!capture.ring) {
		capture_open(&capture, attr, filter, tid);
		return;
	}

	attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	attr.defer_callchain = 1;
	fd = open_perf_event(attr, tid);
	require(fd >= 0);
	require(!filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
	require(!ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, capture.fd));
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
