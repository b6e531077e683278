// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel thread that never sleeps, for the livepatch selftests to patch around.
 * They build this file once more, as a module.
 *
 * Write "leaf", "asm" or "stop" to the parameter "spin". The thread runs on CPU 0.
 */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#define patchable	__attribute__((__noipa__))

static struct task_struct *spinner;
static bool spinner_stop;
static bool spinning;
module_param(spinning, bool, 0444);

/* Has no CFI. Sets *@entered, then spins until *@stop. */
asmlinkage void spinner_asm(bool *entered, const bool *stop);
asm(
"	.pushsection .text, \"ax\"\n"
"	.balign	4\n"
"	.type	spinner_asm, %function\n"
"spinner_asm:\n"
"	mov	w2, #1\n"
"	strb	w2, [x0]\n"
"1:	ldrb	w2, [x1]\n"
"	cbz	w2, 1b\n"
"	ret\n"
"	.size	spinner_asm, . - spinner_asm\n"
"	.popsection\n"
);

static __always_inline void spin_until_stopped(void)
{
	WRITE_ONCE(spinning, true);
	while (!READ_ONCE(spinner_stop))
		barrier();
}

static patchable void spinner_leaf(void)
{
	spin_until_stopped();
}

/* While the leaf runs, only x30 shows that this function is on the stack. */
static patchable void spinner_caller(bool in_asm)
{
	if (in_asm)
		spinner_asm(&spinning, &spinner_stop);
	else
		spinner_leaf();
	WRITE_ONCE(spinning, false);
}

static int spinner_thread(void *in_asm)
{
	spinner_caller(in_asm);
	return 0;
}

static int start_spinner(bool in_asm)
{
	struct task_struct *task;

	if (spinner)
		return -EBUSY;

	task = kthread_create_on_cpu(spinner_thread, (void *)in_asm, 0, "spinner/%u");
	if (IS_ERR(task))
		return PTR_ERR(task);

	WRITE_ONCE(spinner_stop, false);
	spinner = get_task_struct(task);
	wake_up_process(task);
	return 0;
}

static void stop_spinner(void)
{
	WRITE_ONCE(spinner_stop, true);
	if (spinner)
		kthread_stop_put(spinner);
	spinner = NULL;
}

static int set_spin(const char *value, const struct kernel_param *param)
{
	if (sysfs_streq(value, "leaf"))
		return start_spinner(false);
	if (sysfs_streq(value, "asm"))
		return start_spinner(true);
	if (!sysfs_streq(value, "stop"))
		return -EINVAL;

	stop_spinner();
	return 0;
}
module_param_call(spin, set_spin, NULL, NULL, 0200);

/* The function that the thread has nothing to do with. */
static patchable int spinner_unrelated(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "original\n");
}
module_param_call(unrelated, NULL, spinner_unrelated, NULL, 0444);

#ifdef MODULE
/* Init text lies apart from the rest, so this needs the table to have been sorted. */
static bool spin_in_init;
module_param(spin_in_init, bool, 0);

static patchable void __init spinner_init_leaf(void)
{
	spin_until_stopped();
}

static int __init spinner_init(void)
{
	if (spin_in_init)
		spinner_init_leaf();
	WRITE_ONCE(spinning, false);
	return 0;
}
module_init(spinner_init);
module_exit(stop_spinner);
#endif

MODULE_DESCRIPTION("Livepatch test: a thread that never sleeps");
MODULE_LICENSE("GPL");
