// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include <linux/kernel.h>

#include "tests.h"
#include "util/debug.h"
#include "util/deferred-queue.h"
#include "util/event.h"
#include "util/sample.h"

#define EVENT_SIZE	32
#define NO_LIMIT	SIZE_MAX

/*
 * An event's file offset is its number. A sample's body is the one frame that
 * it should get, or 0 for none.
 */
struct run {
	struct deferred_queue *queue;
	u64 added, delivered, errors;
	bool has_no_time;
};

static int check_event(const struct deferred_event *event, void *data)
{
	const struct ip_callchain *callchain = event->user_callchain;
	struct run *run = data;
	u64 expected = 0;

	if (event->event->header.type == PERF_RECORD_SAMPLE)
		expected = event->event->sample.array[0];

	run->errors += event->file_offset != run->delivered++;
	run->errors += (callchain ? callchain->ips[0] : 0) != expected;
	return 0;
}

static void add(struct run *run, u32 type, u32 tid, u64 cookie, u64 frame)
{
	/* As with a pipe, the next event overwrites this one. */
	static union perf_event event;
	struct perf_sample sample = {
		.tid = tid,
		.time = run->has_no_time ? -1ULL : run->added + 1,
		.deferred_cookie = cookie,
		.deferred_callchain = type == PERF_RECORD_SAMPLE && cookie,
		.file_offset = run->added,
	};

	run->added++;
	event.header = (struct perf_event_header) { .type = type, .size = EVENT_SIZE };
	if (type == PERF_RECORD_CALLCHAIN_DEFERRED) {
		event.callchain_deferred.cookie = cookie;
		event.callchain_deferred.nr = 1;
		event.callchain_deferred.ips[0] = frame;
	} else {
		event.sample.array[0] = frame;
	}
	run->errors += deferred_queue__add(run->queue, &event, &sample, NULL) != 0;
}

static void add_sample(struct run *run, u32 tid, u64 cookie, u64 expected_frame)
{
	add(run, PERF_RECORD_SAMPLE, tid, cookie, expected_frame);
}

static void add_stack(struct run *run, u32 tid, u64 cookie, u64 frame)
{
	add(run, PERF_RECORD_CALLCHAIN_DEFERRED, tid, cookie, frame);
}

static bool start_queue(struct run *run, size_t max_copied, bool is_sorted)
{
	*run = (struct run) {};
	run->queue = deferred_queue__new(check_event, run, max_copied, is_sorted);
	return run->queue;
}

static bool start(struct run *run, size_t max_copied)
{
	return start_queue(run, max_copied, /*is_sorted=*/true);
}

static int finish(struct run *run, u64 given_up)
{
	run->errors += deferred_queue__flush(run->queue) != 0;
	run->errors += deferred_queue__nr_given_up(run->queue) != given_up;
	deferred_queue__delete(run->queue);

	TEST_ASSERT_VAL("wrong order or callchain", !run->errors);
	TEST_ASSERT_VAL("events were lost", run->delivered == run->added);
	return TEST_OK;
}

static int test__order(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct run run;

	TEST_ASSERT_VAL("no memory", start(&run, NO_LIMIT));
	add_sample(&run, 1, 10, 0x100);
	add_sample(&run, 2, 20, 0x200);
	add_sample(&run, 1, 10, 0x100);
	add_sample(&run, 3, 0, 0);
	add(&run, PERF_RECORD_COMM, 2, 0, 0);
	add_stack(&run, 2, 20, 0x200);
	run.errors += run.delivered != 0;
	add_stack(&run, 1, 10, 0x100);
	run.errors += run.delivered != run.added;

	/* The kernel repeats the record for a sample that comes after it. */
	add_sample(&run, 1, 10, 0x101);
	add_stack(&run, 1, 10, 0x101);
	return finish(&run, 0);
}

static int test__missing(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct run run;

	TEST_ASSERT_VAL("no memory", start(&run, NO_LIMIT));
	add_sample(&run, 1, 10, 0);
	add_stack(&run, 2, 10, 0x200);
	add_sample(&run, 1, 11, 0x100);
	add_stack(&run, 1, 11, 0x100);
	return finish(&run, 0);
}

static int test__lost(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct run run;

	TEST_ASSERT_VAL("no memory", start(&run, NO_LIMIT));

	/* None of these says that thread 1 has left the kernel. */
	add_sample(&run, 1, 10, 0);
	add_sample(&run, 1, 10, 0);
	add_sample(&run, 1, 0, 0);
	add(&run, PERF_RECORD_SWITCH, 1, 0, 0);
	add_stack(&run, 2, 20, 0x200);
	add(&run, PERF_RECORD_EXIT, 2, 0, 0);
	TEST_ASSERT_VAL("a sample did not wait", run.delivered == 0);

	add_sample(&run, 1, 11, 0);
	TEST_ASSERT_VAL("held after the next sample", run.delivered == run.added - 1);
	add_stack(&run, 1, 12, 0x100);
	TEST_ASSERT_VAL("held after the next stack", run.delivered == run.added);
	add_sample(&run, 1, 13, 0);
	add(&run, PERF_RECORD_EXIT, 1, 0, 0);
	TEST_ASSERT_VAL("held after the exit", run.delivered == run.added);
	return finish(&run, 0);
}

/* Both stacks come after both samples. */
static int overtake(struct run *run, u32 tid)
{
	add_sample(run, tid, 10, 0x100);
	add_sample(run, tid, 11, 0x101);
	add_stack(run, tid, 10, 0x100);
	add_stack(run, tid, 11, 0x101);
	return finish(run, 0);
}

static int test__late(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct run run;

	TEST_ASSERT_VAL("no memory", start_queue(&run, NO_LIMIT, /*is_sorted=*/false));
	TEST_ASSERT_VAL("unsorted events", overtake(&run, 1) == TEST_OK);

	TEST_ASSERT_VAL("no memory", start(&run, NO_LIMIT));
	run.has_no_time = true;
	TEST_ASSERT_VAL("no time stamps", overtake(&run, 1) == TEST_OK);

	TEST_ASSERT_VAL("no memory", start(&run, NO_LIMIT));
	TEST_ASSERT_VAL("another PID namespace", overtake(&run, 0) == TEST_OK);

	TEST_ASSERT_VAL("no memory", start(&run, NO_LIMIT));
	TEST_ASSERT_VAL("no thread IDs", overtake(&run, -1U) == TEST_OK);
	return TEST_OK;
}

static int test__limit(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct run run;

	TEST_ASSERT_VAL("no memory", start(&run, 3 * EVENT_SIZE));
	add_sample(&run, 1, 10, 0);
	add_sample(&run, 2, 20, 0x200);
	add_sample(&run, 1, 10, 0x100);
	add_sample(&run, 3, 0, 0);
	run.errors += run.delivered != 1;
	add_stack(&run, 2, 20, 0x200);
	add_stack(&run, 1, 10, 0x100);
	return finish(&run, 1);
}

/* If each record looked at all the waiting samples, there would be 2 * 10^10 steps. */
static int test__sleepers(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const u64 threads = 200000;
	struct run run;

	TEST_ASSERT_VAL("no memory", start(&run, NO_LIMIT));
	for (u64 tid = 1; tid <= threads; tid++)
		add_sample(&run, tid, tid << 33 | 1, tid);
	for (u64 tid = threads; tid; tid--)
		add_stack(&run, tid, tid << 33 | 1, tid);
	return finish(&run, 0);
}

static struct test_case tests__deferred_queue[] = {
	TEST_CASE("Events keep their order", order),
	TEST_CASE("A callchain that never comes", missing),
	TEST_CASE("A thread's next cookie ends the wait", lost),
	TEST_CASE("A callchain that may only be late", late),
	TEST_CASE("The limit on copies", limit),
	TEST_CASE("Many sleeping threads", sleepers),
	{ .name = NULL, }
};

struct test_suite suite__deferred_queue = {
	.desc = "Deferred callchains: the queue",
	.test_cases = tests__deferred_queue,
};
