// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel thread that never sleeps, for the livepatch selftests to patch around.
 * They build this file once more, as a module.
 *
 * Write one of spin_modes[], or "stop", to the parameter "spin". The thread runs on
 * CPU 0.
 *
 * The functions that get patched have attributes that keep their names and arguments.
 */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include <asm/sections.h>
#include <asm/stacktrace/frame.h>

enum spin_mode { IN_LEAF, IN_ASM, UNDER_INIT_TEXT };

static const char * const spin_modes[] = {
	[IN_LEAF]		= "leaf",
	[IN_ASM]		= "asm",
	[UNDER_INIT_TEXT]	= "freed",
};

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

static __always_inline void spin_until_stopped(bool *entered, const bool *stop)
{
	WRITE_ONCE(*entered, true);
	while (!READ_ONCE(*stop))
		barrier();
}

static noinline __noipa __used void spinner_leaf(bool *entered, const bool *stop)
{
	spin_until_stopped(entered, stop);
}

/* Claim to have been called from freed init text, as only the boot task has been. */
static noinline void spinner_under_init_text(void)
{
#ifndef MODULE
	struct frame_record *record = __builtin_frame_address(0);
	u64 return_address = READ_ONCE(record->lr);

	WRITE_ONCE(record->lr, (u64)_einittext - sizeof(u32));
	spinner_leaf(&spinning, &spinner_stop);
	WRITE_ONCE(record->lr, return_address);
#endif
}

/* While the leaf runs, only x30 shows that this function is on the stack. */
static noinline __noipa __used void spinner_caller(enum spin_mode mode)
{
	if (mode == IN_ASM)
		spinner_asm(&spinning, &spinner_stop);
	else if (mode == UNDER_INIT_TEXT)
		spinner_under_init_text();
	else
		spinner_leaf(&spinning, &spinner_stop);
	WRITE_ONCE(spinning, false);
}

static int spinner_thread(void *mode)
{
	spinner_caller((long)mode);
	return 0;
}

static int start_spinner(long mode)
{
	struct task_struct *task;

	if (spinner)
		return -EBUSY;

	task = kthread_create_on_cpu(spinner_thread, (void *)mode, 0, "spinner/%u");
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
	int mode = sysfs_match_string(spin_modes, value);

	if (mode >= 0)
		return start_spinner(mode);
	if (!sysfs_streq(value, "stop"))
		return -EINVAL;

	stop_spinner();
	return 0;
}
module_param_call(spin, set_spin, NULL, NULL, 0200);

/* The function that the thread has nothing to do with. */
static noinline __noipa __used int spinner_unrelated(char *buffer,
						     const struct kernel_param *param)
{
	return sysfs_emit(buffer, "original\n");
}
module_param_call(unrelated, NULL, spinner_unrelated, NULL, 0444);

#ifdef MODULE
/* Init text lies apart from the rest, so this needs the table to have been sorted. */
static bool spin_in_init;
module_param(spin_in_init, bool, 0);

static noinline __noipa __used void __init spinner_init_leaf(void)
{
	spin_until_stopped(&spinning, &spinner_stop);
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
