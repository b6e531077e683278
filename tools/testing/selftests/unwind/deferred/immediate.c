// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include "immediate.h"
#include "known_syscall.h"

/* Enough for a timer to fire during the action even on a fast machine. */
#define MAX_ROUNDS	20000

static struct capture capture;

static void switch_event(unsigned long request)
{
	require(!ioctl(capture.fd, request, 0));
}

void immediate_watch(struct perf_event_attr attr, const char *filter)
{
	capture_open_immediate(&capture, attr, filter, 0);
	switch_event(PERF_EVENT_IOC_DISABLE);

	/* Some of the events are so frequent that they fill the buffer. */
	capture.among_others = true;
}

void expect_immediate(void (*action)(void), unsigned int count)
{
	struct trace trace;

	while (capture_read(&capture, &trace))
		;

	for (unsigned int seen = 0, round = 0; seen < count; round++) {
		if (round == MAX_ROUNDS)
			fail("the event came only %u times", seen);

		switch_event(PERF_EVENT_IOC_ENABLE);
		action();
		switch_event(PERF_EVENT_IOC_DISABLE);

		while (capture_read(&capture, &trace)) {
			if (!starts_in_syscall(&trace))
				continue;
			expect_known(&trace, 0);
			seen++;
		}
	}
}
