// SPDX-License-Identifier: GPL-2.0
/*
 * Patch one function of the spinner. The tests call only the replacement of
 * spinner_unrelated(); for the other functions, the transition is what counts.
 */
#include <linux/livepatch.h>
#include <linux/module.h>
#include <linux/sysfs.h>

static char *object;
module_param(object, charp, 0);
MODULE_PARM_DESC(object, "the module to patch (default: vmlinux)");

static char *function = "spinner_unrelated";
module_param(function, charp, 0);
MODULE_PARM_DESC(function, "the function to patch");

static int patched_unrelated(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "patched\n");
}

static void patched_other(void)
{
}

static struct klp_func funcs[2];
static struct klp_object objs[2] = { { .funcs = funcs } };
static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objs };

static int test_klp_spinner_patch_init(void)
{
	objs[0].name = object;
	funcs[0].old_name = function;
	if (!strcmp(function, "spinner_unrelated"))
		funcs[0].new_func = patched_unrelated;
	else
		funcs[0].new_func = patched_other;

	return klp_enable_patch(&patch);
}
module_init(test_klp_spinner_patch_init);

static void test_klp_spinner_patch_exit(void)
{
}
module_exit(test_klp_spinner_patch_exit);

MODULE_DESCRIPTION("Livepatch test: patch around a thread that never sleeps");
MODULE_LICENSE("GPL");
MODULE_INFO(livepatch, "Y");
