// SPDX-License-Identifier: GPL-2.0
/*
 * kernel.unwind_user_methods: which methods user stack traces may use.
 */
#include <linux/init.h>
#include <linux/string.h>
#include <linux/sysctl.h>

#include "rule.h"

#define BUILT_METHODS								\
	((IS_ENABLED(CONFIG_UNWIND_USER_SFRAME) ? BIT(UNWIND_USER_SFRAME) : 0) |	\
	 (IS_ENABLED(CONFIG_UNWIND_USER_EH_FRAME) ? BIT(UNWIND_USER_EH_FRAME) : 0) |	\
	 (IS_ENABLED(CONFIG_UNWIND_USER_CODE) ? BIT(UNWIND_USER_CODE) : 0) |		\
	 BIT(UNWIND_USER_FP))

#define MAX_LIST_SIZE	64

unsigned int unwind_user_methods __read_mostly = BUILT_METHODS;

static const char * const method_names[] = {
	[UNWIND_USER_NONE]	= "",
	[UNWIND_USER_SFRAME]	= "sframe",
	[UNWIND_USER_EH_FRAME]	= "eh_frame",
	[UNWIND_USER_CODE]	= "code",
	[UNWIND_USER_FP]	= "fp",
};

static void format_methods(char *list, unsigned long methods)
{
	unsigned int method, len = 0;

	for_each_set_bit(method, &methods, ARRAY_SIZE(method_names))
		len += scnprintf(list + len, MAX_LIST_SIZE - len, "%s%s",
				 len ? "," : "", method_names[method]);
}

static int parse_methods(char *list)
{
	int methods = 0;
	char *name;

	list = strim(list);
	if (!*list)
		return 0;

	while ((name = strsep(&list, ","))) {
		int method = match_string(method_names, ARRAY_SIZE(method_names), strim(name));

		if (method < 0 || !(BUILT_METHODS & BIT(method)))
			return -EINVAL;
		methods |= BIT(method);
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
	register_sysctl_init("kernel", unwind_user_sysctls);
	return 0;
}
subsys_initcall(unwind_user_sysctl_init);
