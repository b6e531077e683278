/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User stacks in the kernel's log. See Documentation/unwind/report.rst.
 */
#ifndef _LINUX_UNWIND_USER_REPORT_H
#define _LINUX_UNWIND_USER_REPORT_H

#include <linux/types.h>

struct task_struct;

#ifdef CONFIG_UNWIND_USER_REPORT

bool unwind_user_report_enabled(void);
void unwind_user_report_signal(int sig);
void unwind_user_report_hung(struct task_struct *task, bool may_wait);
void unwind_user_report_oom(void);

#else

static inline bool unwind_user_report_enabled(void)
{
	return false;
}

static inline void unwind_user_report_signal(int sig) {}
static inline void unwind_user_report_hung(struct task_struct *task, bool may_wait) {}
static inline void unwind_user_report_oom(void) {}

#endif /* CONFIG_UNWIND_USER_REPORT */

#endif /* _LINUX_UNWIND_USER_REPORT_H */
