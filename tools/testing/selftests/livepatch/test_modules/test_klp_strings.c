// SPDX-License-Identifier: GPL-2.0
/*
 * Replace three functions of vmlinux that test_klp_load, and the rest of the kernel,
 * call all the time. The replacements do the same, and note that they have run.
 */
#include <linux/livepatch.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

static bool ran[3];
module_param_array(ran, bool, NULL, 0444);

static char *copy_string(const char *string, size_t length, gfp_t gfp)
{
	char *copy = kmalloc(length + 1, gfp);

	if (copy) {
		memcpy(copy, string, length);
		copy[length] = '\0';
	}
	return copy;
}

static char *patched_kstrdup(const char *string, gfp_t gfp)
{
	WRITE_ONCE(ran[0], true);
	return string ? copy_string(string, strlen(string), gfp) : NULL;
}

static char *patched_kmemdup_nul(const char *string, size_t length, gfp_t gfp)
{
	WRITE_ONCE(ran[1], true);
	return string ? copy_string(string, length, gfp) : NULL;
}

static char *patched_kstrndup(const char *string, size_t max, gfp_t gfp)
{
	WRITE_ONCE(ran[2], true);
	return string ? copy_string(string, strnlen(string, max), gfp) : NULL;
}

static struct klp_func funcs[] = {
	{ .old_name = "kstrdup", .new_func = patched_kstrdup },
	{ .old_name = "kmemdup_nul", .new_func = patched_kmemdup_nul },
	{ .old_name = "kstrndup", .new_func = patched_kstrndup },
	{}
};

static struct klp_object objs[] = { { .funcs = funcs }, {} };
static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objs };

static int test_klp_strings_init(void)
{
	return klp_enable_patch(&patch);
}
module_init(test_klp_strings_init);

static void test_klp_strings_exit(void)
{
}
module_exit(test_klp_strings_exit);

MODULE_DESCRIPTION("Livepatch test: replace functions that are in constant use");
MODULE_LICENSE("GPL");
MODULE_INFO(livepatch, "Y");
