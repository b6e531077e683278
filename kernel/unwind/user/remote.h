/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_REMOTE_H
#define _KERNEL_UNWIND_USER_REMOTE_H

struct mm_struct;
struct task_struct;
struct uprobe_task;

/**
 * struct unwind_remote - a task that is traced by another one
 * @task: the task, with a reference
 * @mm: its address space, with a reference
 * @utask: a copy of its uprobe state, or NULL. The task could wake and free the original.
 * @uretprobe_trampoline: what uprobe_get_trampoline_vaddr() would tell the task
 */
struct unwind_remote {
	struct task_struct		*task;
	struct mm_struct		*mm;
	const struct uprobe_task	*utask;
	unsigned long			uretprobe_trampoline;
};

#endif /* _KERNEL_UNWIND_USER_REMOTE_H */
