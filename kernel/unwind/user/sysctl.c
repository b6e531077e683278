// SPDX-License-Identifier: GPL-2.0
/*
 * kernel.unwind_user_methods: which methods user stack traces may use.
 */
#include <linux/init.h>
#include <linux/string.h>
#include <linux/sysctl.h>

#include "walk/order.h"

#define MAX_LIST_SIZE	64

static void format_methods(char *list, unsigned int methods)
{
	const struct unwind_method *method;
	unsigned int len = 0;

	for_each_unwind_method(method, unwind_all_methods) {
		if (method->name && (methods & BIT(method->id)))
			len += scnprintf(list + len, MAX_LIST_SIZE - len, "%s%s",
					 len ? "," : "", method->name);
	}
}

/* Return: a bit for the method that has this name, or with NULL for each that has one. */
static unsigned int methods_named(const char *name)
{
	const struct unwind_method *method;
	unsigned int methods = 0;

	for_each_unwind_method(method, unwind_all_methods) {
		if (method->name && (!name || !strcmp(method->name, name)))
			methods |= BIT(method->id);
	}
	return methods;
}

static int parse_methods(char *list)
{
	int methods = 0;
	char *name;

	list = strim(list);
	if (!*list)
		return 0;

	while ((name = strsep(&list, ","))) {
		unsigned int method = methods_named(strim(name));

		if (!method)
			return -EINVAL;
		methods |= method;
	}
	return methods;
}

static int methods_handler(const struct ctl_table *table, int write, void *buffer,
			   size_t *lenp, loff_t *ppos)
{
	char list[MAX_LIST_SIZE] = "";
	const struct ctl_table as_string = { .data = list, .maxlen = sizeof(list) };
	int methods, err;

	if (!write) {
		format_methods(list, READ_ONCE(unwind_user_methods));
		return proc_dostring(&as_string, write, buffer, lenp, ppos);
	}

	/* proc_dostring() would cut a long list short, or append to an empty one. */
	if (*ppos || *lenp >= sizeof(list))
		return -EINVAL;
	if (!*lenp)
		return 0;

	err = proc_dostring(&as_string, write, buffer, lenp, ppos);
	if (err)
		return err;

	methods = parse_methods(list);
	if (methods < 0)
		return methods;

	WRITE_ONCE(unwind_user_methods, methods);
	return 0;
}

static const struct ctl_table unwind_user_sysctls[] = {
	{
		.procname	= "unwind_user_methods",
		.maxlen		= MAX_LIST_SIZE,
		.mode		= 0644,
		.proc_handler	= methods_handler,
	},
};

static int __init unwind_user_sysctl_init(void)
{
	unwind_user_methods = methods_named(NULL);
	register_sysctl_init("kernel", unwind_user_sysctls);
	return 0;
}
subsys_initcall(unwind_user_sysctl_init);
