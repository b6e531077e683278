// SPDX-License-Identifier: GPL-2.0
#include "late_tables.h"
#include "shape.h"

/* The kernel waits for 250 ms, which it counts in ticks. */
#define MIN_WAIT_MS	230

#define RETRY_US	(10 * 1000)
#define MAX_RETRIES	3000

static long long now_ms(void)
{
	struct timespec time;

	require(!clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec * 1000LL + time.tv_nsec / (1000 * 1000);
}

static unsigned int count_short_traces(void (*subject)(void))
{
	for (unsigned int count = 0; ; count++) {
		const struct trace *trace;

		subject();
		trace = trap_trace();
		compare_frames(trace, &trap_stack, trace->nr);
		if (trace->nr == trap_stack.nr)
			return count;

		if (trace->has_end && trace->end.reason != END_NOT_RESIDENT)
			mismatch(trace, &trap_stack, "wrong end reason");
		if (count == MAX_RETRIES)
			mismatch(trace, &trap_stack, "the tables never came");
		usleep(RETRY_US);
	}
}

void expect_deferred_to_wait(void (*subject)(void))
{
	const struct trace *trace;
	long long start;

	use_only_tables();
	trap_watch_deferred();

	start = now_ms();
	subject();
	trace = trap_trace();

	if (trace->end.reason == END_NOT_RESIDENT && now_ms() - start >= MIN_WAIT_MS) {
		compare_frames(trace, &trap_stack, trace->nr);
		count_short_traces(subject);
		return;
	}
	compare_frames(trace, &trap_stack, trap_stack.nr);
	require(trace->end.reason == END_OUTERMOST);
}

unsigned int expect_immediate_to_catch_up(void (*subject)(void))
{
	use_only_tables();
	trap_watch_immediate();
	return count_short_traces(subject);
}
