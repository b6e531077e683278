// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <sys/ioctl.h>

#include "capture.h"
#include "runner.h"
#include "tally.h"

void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	require(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

struct tally tally_open(const char *filter)
{
	struct perf_event_attr event = tracepoint_event("syscalls/sys_enter_getpgid");
	struct perf_event_attr ends = tracepoint_event("unwind/unwind_user_end");
	struct tally tally;

	event.sample_type = PERF_SAMPLE_CALLCHAIN;
	event.exclude_callchain_kernel = 1;
	event.defer_callchain = 1;
	event.defer_output = 1;
	event.disabled = 1;
	event.inherit = 1;
	ends.inherit = 1;

	stay_on_this_cpu();
	tally.event = open_event(event, 0);
	tally.ends = open_event(ends, 0);
	require(!ioctl(tally.ends, PERF_EVENT_IOC_SET_FILTER, filter));
	return tally;
}

void tally_start(struct tally tally)
{
	require(!ioctl(tally.event, PERF_EVENT_IOC_ENABLE, 0));
}

unsigned long tally_close(struct tally tally)
{
	uint64_t count;

	require(!ioctl(tally.event, PERF_EVENT_IOC_DISABLE, 0));
	require(read(tally.ends, &count, sizeof(count)) == sizeof(count));
	close(tally.event);
	close(tally.ends);
	return count;
}
