// SPDX-License-Identifier: GPL-2.0
/*
 * Traces whose tables are on a disk that is healthy, stopped or broken.
 */
#include <linux/cred.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/sched.h>
#include <linux/sched/cputime.h>
#include <linux/unwind_user_tracer.h>

#include "../user/io/fetch.h"
#include "../user/io/wait.h"
#include "../user/object/id.h"
#include "program.h"

/* A busy host can make a healthy disk overdue, but not every time. */
#define ATTEMPTS	20

static struct file *cold_file(struct kunit *test, struct unwind_test_disk *disk)
{
	return unwind_test_disk_file(test, disk, test->priv, PROGRAM_SIZE);
}

static struct unwind_test_disk *healthy_disk(struct kunit *test)
{
	struct unwind_test_disk *disk = unwind_test_disk(test);

	complete_all(&disk->spinning);
	return disk;
}

/* Return: whether the trace, which has to come up short, has slept. */
static bool sleeps_in_vain(struct kunit *test, struct unwind_test_trace *trace,
			   enum unwind_test_mode mode)
{
	enum unwind_user_outcome outcome;
	unsigned long switches;

	/* The first tracer of the machine sleeps to allocate. */
	unwind_user_prepare();

	switches = current->nvcsw;
	outcome = unwind_test_walk(trace, mode);
	switches = current->nvcsw - switches;

	KUNIT_EXPECT_EQ(test, outcome, UNWIND_USER_NOT_RESIDENT);
	KUNIT_EXPECT_EQ(test, trace->nr, 1);
	return switches;
}

static void immediate_trace_asks_and_goes_on(struct kunit *test)
{
	struct unwind_test_disk *disk = unwind_test_disk(test);
	struct unwind_test_trace *trace = run_program(test, cold_file(test, disk));

	KUNIT_EXPECT_FALSE(test, sleeps_in_vain(test, trace, IMMEDIATE));

	complete_all(&disk->spinning);
	KUNIT_ASSERT_TRUE(test, unwind_test_becomes_whole(trace));
	EXPECT_WHOLE(test, trace, IMMEDIATE);
}

static void deferred_trace_waits_for_a_healthy_disk(struct kunit *test)
{
	for (int i = 0; i < ATTEMPTS; i++) {
		struct file *file = cold_file(test, healthy_disk(test));
		struct unwind_test_trace *trace = run_program(test, file);

		if (unwind_test_walk(trace, DEFERRED) == UNWIND_USER_OUTERMOST) {
			KUNIT_EXPECT_EQ(test, trace->nr, PROGRAM_DEPTH);
			return;
		}
	}
	KUNIT_FAIL(test, "no first trace was whole");
}

static void stopped_disk_is_waited_for_once(struct kunit *test)
{
	struct unwind_test_disk *disk = unwind_test_disk(test);
	struct unwind_test_trace *trace = run_program(test, cold_file(test, disk));
	struct unwind_test_trace *other_file = run_program(test, cold_file(test, disk));

	KUNIT_EXPECT_TRUE(test, sleeps_in_vain(test, trace, DEFERRED));
	KUNIT_EXPECT_FALSE(test, sleeps_in_vain(test, trace, DEFERRED));
	KUNIT_EXPECT_FALSE(test, sleeps_in_vain(test, other_file, DEFERRED));

	trace = run_program(test, cold_file(test, healthy_disk(test)));
	KUNIT_EXPECT_TRUE(test, unwind_test_becomes_whole(trace));
}

static void real_time_task_never_waits(struct kunit *test)
{
	struct unwind_test_trace *trace =
		run_program(test, cold_file(test, unwind_test_disk(test)));

	sched_set_fifo_low(current);
	KUNIT_EXPECT_FALSE(test, sleeps_in_vain(test, trace, DEFERRED));
	sched_set_normal(current, 0);
}

static void exiting_task_never_waits(struct kunit *test)
{
	struct unwind_test_trace *trace =
		run_program(test, cold_file(test, unwind_test_disk(test)));

	current->flags |= PF_POSTCOREDUMP;
	KUNIT_EXPECT_FALSE(test, sleeps_in_vain(test, trace, DEFERRED));
	current->flags &= ~PF_POSTCOREDUMP;
}

/* Return: whether a trace has started a fetch, which on a stopped disk keeps the file. */
static bool starts_fetch(struct unwind_test_trace *trace, struct file *file)
{
	unsigned long before = file_count(file);

	unwind_test_walk(trace, IMMEDIATE);
	return file_count(file) > before;
}

static void same_page_is_fetched_once(struct kunit *test)
{
	struct file *file = cold_file(test, unwind_test_disk(test));
	struct unwind_test_trace *trace = run_program(test, file);

	KUNIT_EXPECT_TRUE(test, starts_fetch(trace, file));
	KUNIT_EXPECT_FALSE(test, starts_fetch(trace, file));
}

/* Deferred traces would otherwise ask again at once, and wait each time. */
static void failed_file_is_left_alone_for_a_while(struct kunit *test)
{
	struct unwind_test_disk *disk = healthy_disk(test);
	struct unwind_test_trace *trace = run_program(test, cold_file(test, disk));
	int attempts = 0;

	disk->err = -EIO;
	KUNIT_EXPECT_EQ(test, unwind_test_walk(trace, DEFERRED), UNWIND_USER_NOT_RESIDENT);
	while (attempts < ATTEMPTS && sleeps_in_vain(test, trace, DEFERRED))
		attempts++;
	KUNIT_EXPECT_LT(test, attempts, ATTEMPTS);

	disk->err = 0;
	KUNIT_EXPECT_TRUE(test, unwind_test_becomes_whole(trace));
}

/* Return: how many fetches @user gets on a stopped disk, out of more than the limit. */
static int count_fetches(struct kunit *test, struct unwind_test_disk *disk, uid_t user)
{
	int count = 0;

	for (int i = 0; i <= UNWIND_MAX_FETCHES_PER_FS_AND_USER; i++) {
		struct file *file = cold_file(test, disk);
		struct unwind_test_trace *trace = run_program(test, file);
		struct cred *cred = prepare_creds();

		KUNIT_ASSERT_NOT_NULL(test, cred);
		cred->uid = KUIDT_INIT(user);
		scoped_with_creds(cred)
			count += starts_fetch(trace, file);
		put_cred(cred);
	}
	return count;
}

static void limits_for_a_file_system(struct kunit *test)
{
	struct unwind_test_disk *disk = unwind_test_disk(test);
	int count = count_fetches(test, disk, 1);

	KUNIT_EXPECT_EQ(test, count, UNWIND_MAX_FETCHES_PER_FS_AND_USER);

	for (uid_t user = 2; user <= UNWIND_MAX_FETCHES_PER_FS; user++)
		count += count_fetches(test, disk, user);
	KUNIT_EXPECT_EQ(test, count, UNWIND_MAX_FETCHES_PER_FS);

	KUNIT_EXPECT_GT(test, count_fetches(test, unwind_test_disk(test), 1), 0);
}

static struct unwind_test_disk *stopped_fuse(struct kunit *test)
{
	struct unwind_test_disk *disk = unwind_test_disk(test);

	disk->mount->mnt_sb->s_magic = FUSE_SUPER_MAGIC;
	return disk;
}

static void limits_for_fuse(struct kunit *test)
{
	struct unwind_test_disk *disk;
	int count = 0, user = 1;

	for (int i = 0; i <= UNWIND_MAX_FUSE_FETCHES_PER_USER / UNWIND_MAX_FETCHES_PER_FS_AND_USER;
	     i++)
		count += count_fetches(test, stopped_fuse(test), user);
	KUNIT_EXPECT_EQ(test, count, UNWIND_MAX_FUSE_FETCHES_PER_USER);

	for (int i = 0; i < UNWIND_MAX_FUSE_FETCHES / UNWIND_MAX_FETCHES_PER_FS; i++) {
		disk = stopped_fuse(test);
		for (int j = 0; j < UNWIND_MAX_FETCHES_PER_FS / UNWIND_MAX_FETCHES_PER_FS_AND_USER;
		     j++)
			count += count_fetches(test, disk, ++user);
	}
	KUNIT_EXPECT_EQ(test, count, UNWIND_MAX_FUSE_FETCHES);

	KUNIT_EXPECT_GT(test, count_fetches(test, unwind_test_disk(test), 1), 0);
}

#define REBUILD_MS	100
#define MAX_REBUILDS	40

static atomic_t rebuilds;

static int rebuild(const struct unwind_job *job)
{
	u64 end = task_sched_runtime(current) + REBUILD_MS * NSEC_PER_MSEC;

	atomic_inc(&rebuilds);
	while (task_sched_runtime(current) < end)
		cond_resched();
	return 0;
}

/* Return: whether @user gets a worker to make again what it has made before. */
static bool gets_rebuild(struct kunit *test, uid_t user)
{
	static const struct unwind_job_type type = { .run = rebuild, .computes = true };
	const struct unwind_job job = { .type = &type, .key = UNWIND_ID_UNSHARED };
	unsigned long deadline = jiffies + HZ;
	int before = atomic_read(&rebuilds);
	struct cred *cred = prepare_creds();
	struct unwind_waiter waiter;
	struct unwind_io io;

	KUNIT_ASSERT_NOT_NULL(test, cred);
	cred->uid = KUIDT_INIT(user);

	while (atomic_read(&rebuilds) == before && time_before(jiffies, deadline)) {
		unwind_io_init(&io, NATIVE_ABI, &waiter, NULL, UNWIND_DEFERRED_BUDGET);
		scoped_with_creds(cred)
			unwind_fetch_start(&io, &job, true);
		schedule_timeout_uninterruptible(1);
	}
	put_cred(cred);
	return atomic_read(&rebuilds) > before;
}

/* As with more indexes in use than are kept. See throttle_test.c for the rates. */
static void endless_rebuilds_are_refused(struct kunit *test)
{
	int count = 0;

	unwind_user_prepare();
	while (count < MAX_REBUILDS && gets_rebuild(test, 1))
		count++;

	KUNIT_EXPECT_LT(test, count, MAX_REBUILDS);
	KUNIT_EXPECT_TRUE(test, gets_rebuild(test, 2));
}

static int fetch_init(struct kunit *test)
{
	test->priv = make_program(test, PROGRAM_FRAME_SIZE);
	return 0;
}

static struct kunit_case fetch_cases[] = {
	KUNIT_CASE(immediate_trace_asks_and_goes_on),
	KUNIT_CASE(deferred_trace_waits_for_a_healthy_disk),
	KUNIT_CASE(stopped_disk_is_waited_for_once),
	KUNIT_CASE(real_time_task_never_waits),
	KUNIT_CASE(exiting_task_never_waits),
	KUNIT_CASE(same_page_is_fetched_once),
	KUNIT_CASE_SLOW(failed_file_is_left_alone_for_a_while),
	KUNIT_CASE(limits_for_a_file_system),
	KUNIT_CASE(limits_for_fuse),
	KUNIT_CASE_SLOW(endless_rebuilds_are_refused),
	{}
};

static struct kunit_suite fetch_suite = {
	.name		= "unwind_io_fetch",
	.init		= fetch_init,
	.test_cases	= fetch_cases,
};

kunit_test_suite(fetch_suite);
