// SPDX-License-Identifier: GPL-2.0
#include "late_tables.h"
#include "shape.h"

/* The kernel waits for 250 ms, which it counts in ticks. */
#define MIN_WAIT_MS	230

/* How a trace ends that has not waited for the worker. A long FDE is beyond its budget. */
#define TOO_EARLY	(END_NOT_RESIDENT | END_LIMIT)

#define RETRY_US	(10 * 1000)
#define MAX_RETRIES	3000

static long long now_ms(void)
{
	struct timespec time;

	require(!clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec * 1000LL + time.tv_nsec / (1000 * 1000);
}

static void repeat_until_whole(void (*subject)(void))
{
	for (unsigned int count = 0; ; count++) {
		const struct trace *trace;

		subject();
		trace = trap_trace();
		compare_frames(trace, &trap_stack, trace->nr);
		if (trace->nr == trap_stack.nr)
			return;

		if (trace->has_end && !(trace->end.reason & TOO_EARLY))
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

	if (trace->end.reason & TOO_EARLY && now_ms() - start >= MIN_WAIT_MS) {
		compare_frames(trace, &trap_stack, trace->nr);
		repeat_until_whole(subject);
		return;
	}
	compare_frames(trace, &trap_stack, trap_stack.nr);
	require(trace->end.reason == END_OUTERMOST);
}

void expect_immediate_to_catch_up(void (*subject)(void))
{
	use_only_tables();
	trap_watch_immediate();
	repeat_until_whole(subject);
}
