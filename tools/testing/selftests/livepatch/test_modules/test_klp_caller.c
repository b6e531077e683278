// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel thread that calls one tiny function in a loop, and so spends much of its time
 * in ftrace once that function is patched. Each version of the function checks that it
 * is the one which the thread's patch state calls for. The original is version 0.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/livepatch.h>
#include <linux/module.h>
#include <linux/rcupdate.h>

#include "test_klp_caller.h"

static int patched_version;
module_param(patched_version, int, 0644);
MODULE_PARM_DESC(patched_version, "the version that patched tasks run in the next transition");

static int last_version;
module_param(last_version, int, 0444);
MODULE_PARM_DESC(last_version, "the version that was called last");

static unsigned int mismatches;
module_param(mismatches, uint, 0444);
MODULE_PARM_DESC(mismatches, "calls of a version that contradicts the patch state");

static bool park;
module_param(park, bool, 0644);
MODULE_PARM_DESC(park, "sleep in the original function");

static bool parked;
module_param(parked, bool, 0444);

static struct task_struct *caller;

void test_klp_caller_check(int version)
{
	int patched, state;

	/* If the thread is preempted here, the next transition may have begun. */
	do {
		patched = READ_ONCE(patched_version);
		smp_rmb(); /* The script sets the version, then starts the transition. */
		state = READ_ONCE(current->patch_state);
		smp_rmb(); /* As above. */
	} while (patched != READ_ONCE(patched_version));

	if (state != KLP_TRANSITION_IDLE &&
	    (state == KLP_TRANSITION_PATCHED) != (version == patched))
		mismatches++;
	WRITE_ONCE(last_version, version);
}
EXPORT_SYMBOL_GPL(test_klp_caller_check);

static noinline __noipa __used void test_klp_callee(void)
{
	test_klp_caller_check(0);

	while (READ_ONCE(park)) {
		WRITE_ONCE(parked, true);
		msleep(100);
	}
}

static int keep_calling(void *unused)
{
	while (!kthread_should_stop()) {
		test_klp_callee();

		/* Spend about as long outside the function, where the thread can be switched. */
		for (int i = 0; i < 32; i++)
			barrier();

		/* Unregistering from ftrace waits for a Tasks RCU grace period. */
		cond_resched_tasks_rcu_qs();
	}
	return 0;
}

static int test_klp_caller_init(void)
{
	caller = kthread_run(keep_calling, NULL, "klp_caller");
	return PTR_ERR_OR_ZERO(caller);
}
module_init(test_klp_caller_init);

static void test_klp_caller_exit(void)
{
	WRITE_ONCE(park, false);
	kthread_stop(caller);
}
module_exit(test_klp_caller_exit);

MODULE_DESCRIPTION("Livepatch test: a thread that keeps calling a patched function");
MODULE_LICENSE("GPL");
