// SPDX-License-Identifier: GPL-2.0
/*
 * Replace the leaf of the built-in spinner with one that does the same, so that its
 * thread spins inside a livepatch.
 */
#include <linux/livepatch.h>
#include <linux/module.h>

static void patched_leaf(bool *entered, const bool *stop)
{
	WRITE_ONCE(*entered, true);
	while (!READ_ONCE(*stop))
		barrier();
}

static struct klp_func funcs[] = { { .old_name = "spinner_leaf", .new_func = patched_leaf }, {} };
static struct klp_object objs[] = { { .funcs = funcs }, {} };
static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objs };

static int test_klp_spinner_leaf_init(void)
{
	return klp_enable_patch(&patch);
}
module_init(test_klp_spinner_leaf_init);

static void test_klp_spinner_leaf_exit(void)
{
}
module_exit(test_klp_spinner_leaf_exit);

MODULE_DESCRIPTION("Livepatch test: a replacement that never sleeps");
MODULE_LICENSE("GPL");
MODULE_INFO(livepatch, "Y");
