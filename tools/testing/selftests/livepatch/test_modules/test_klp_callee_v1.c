// SPDX-License-Identifier: GPL-2.0
/*
 * Replace the function that test_klp_caller calls.
 */
#include <linux/livepatch.h>
#include <linux/module.h>

#include "test_klp_caller.h"

#ifndef CALLEE_VERSION
#define CALLEE_VERSION	1
#endif

static bool replace;
module_param(replace, bool, 0);
MODULE_PARM_DESC(replace, "replace all other livepatches");

static bool empty;
module_param(empty, bool, 0);
MODULE_PARM_DESC(empty, "patch no function");

static void patched_callee(void)
{
	test_klp_caller_check(CALLEE_VERSION);

	/* No tail call: this function has to be on the stack during the check. */
	barrier();
}

static struct klp_func funcs[] = {
	{ .old_name = "test_klp_callee", .new_func = patched_callee },
	{}
};

static struct klp_object objs[] = { { .name = "test_klp_caller", .funcs = funcs }, {} };
static struct klp_patch patch = { .mod = THIS_MODULE };

static int test_klp_callee_init(void)
{
	patch.objs = empty ? &objs[1] : objs;
	patch.replace = replace;
	return klp_enable_patch(&patch);
}
module_init(test_klp_callee_init);

static void test_klp_callee_exit(void)
{
}
module_exit(test_klp_callee_exit);

MODULE_DESCRIPTION("Livepatch test: a version of a function that is in constant use");
MODULE_LICENSE("GPL");
MODULE_INFO(livepatch, "Y");
