// SPDX-License-Identifier: GPL-2.0
/*
 * What workers get of a CPU, on a clock that the test moves.
 */
#include "../user/io/throttle.h"
#include "fixture.h"

#define HOUR	(3600 * HZ)
#define JOB_MS	50

static const struct unwind_job_type reading, computing = { .computes = true };

struct machine {
	struct unwind_throttle	throttle;
	unsigned long		now;
	u64			last_key;
};

/* A job is a repeat if its key has been used before. Return: whether it has run. */
static bool try_job(struct machine *machine, enum unwind_job_class class, uid_t user)
{
	const struct unwind_job job = {
		.type	= class == UNWIND_JOB_READ ? &reading : &computing,
		.key	= class == UNWIND_JOB_COMPUTE ? ++machine->last_key : 0,
	};

	if (!unwind_throttle_allows(&machine->throttle, &job, KUIDT_INIT(user), machine->now))
		return false;

	unwind_throttle_charge(&machine->throttle, &job, KUIDT_INIT(user), machine->now,
			       JOB_MS * NSEC_PER_MSEC);
	return true;
}

/* Return: the milliseconds that @users get in @time, if each asks every second. */
static unsigned long keep_asking(struct machine *machine, unsigned long classes, uid_t users,
				 unsigned long time)
{
	unsigned long ms = 0, class;

	for (; time; time -= HZ, machine->now += HZ) {
		for_each_set_bit(class, &classes, UNWIND_NR_JOB_CLASSES) {
			for (uid_t user = 1; user <= users; user++)
				ms += try_job(machine, class, user) * JOB_MS;
		}
		cond_resched();
	}
	return ms;
}

static void two_percent_in_a_steady_state(struct kunit *test)
{
	const unsigned long all = BIT(UNWIND_NR_JOB_CLASSES) - 1, percent = 36 * MSEC_PER_SEC;
	unsigned long ms;

	keep_asking(test->priv, all, 8, 4 * HOUR);
	ms = keep_asking(test->priv, all, 8, HOUR);
	KUNIT_EXPECT_LE(test, ms, 2 * percent);
	KUNIT_EXPECT_GE(test, ms, percent);
}

static void first_jobs_run_at_once(struct kunit *test)
{
	for (int ms = 0; ms < 20 * MSEC_PER_SEC; ms += JOB_MS) {
		KUNIT_ASSERT_TRUE(test, try_job(test->priv, UNWIND_JOB_READ, 1));
		KUNIT_ASSERT_TRUE(test, try_job(test->priv, UNWIND_JOB_COMPUTE, 1));
	}
}

static void thrashing_holds_up_nothing_else(struct kunit *test)
{
	KUNIT_EXPECT_LE(test, keep_asking(test->priv, BIT(UNWIND_JOB_RECOMPUTE), 1, 100 * HZ),
			2 * MSEC_PER_SEC);
	while (try_job(test->priv, UNWIND_JOB_RECOMPUTE, 1))
		cond_resched();

	KUNIT_EXPECT_TRUE(test, try_job(test->priv, UNWIND_JOB_READ, 1));
	KUNIT_EXPECT_TRUE(test, try_job(test->priv, UNWIND_JOB_COMPUTE, 1));
}

static void greedy_users_leave_room_for_another(struct kunit *test)
{
	const uid_t greedy = 4;

	keep_asking(test->priv, BIT(UNWIND_JOB_COMPUTE), greedy, 6 * HOUR);
	for (uid_t user = 1; user <= greedy; user++) {
		while (try_job(test->priv, UNWIND_JOB_COMPUTE, user))
			cond_resched();
	}

	for (int ms = 0; ms < MSEC_PER_SEC; ms += JOB_MS)
		KUNIT_ASSERT_TRUE(test, try_job(test->priv, UNWIND_JOB_COMPUTE, greedy + 1));
}

static int throttle_init(struct kunit *test)
{
	struct machine *machine = unwind_test_alloc(test, sizeof(*machine));

	/* So that the clock wraps in each test. */
	machine->now = -10UL * HZ;
	unwind_throttle_init(&machine->throttle, machine->now);
	test->priv = machine;
	return 0;
}

static struct kunit_case throttle_cases[] = {
	KUNIT_CASE(two_percent_in_a_steady_state),
	KUNIT_CASE(first_jobs_run_at_once),
	KUNIT_CASE(thrashing_holds_up_nothing_else),
	KUNIT_CASE(greedy_users_leave_room_for_another),
	{}
};

static struct kunit_suite throttle_suite = {
	.name		= "unwind_io_throttle",
	.init		= throttle_init,
	.test_cases	= throttle_cases,
};

kunit_test_suite(throttle_suite);
