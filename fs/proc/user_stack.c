// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/<pid>/user_stack: where in its program a task has gone to sleep.
 *
 * See Documentation/unwind/sleeping.rst.
 */
#include <linux/cred.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/unwind_user_remote.h>

#include "internal.h"

#define MAX_FRAMES	1024

#define NO_USER_STACK	"# no_user_stack\n"

/* Show a space and the name, if there is one. */
static void show_name(struct seq_file *m, const struct unwind_user_place *place, char *path_buf)
{
	size_t size, len;
	char *name;

	if (!place->file && !place->is_vdso)
		return;

	seq_putc(m, ' ');
	size = seq_get_buf(m, &name);
	len = unwind_user_place_name(place, path_buf, name, size);
	seq_commit(m, len < size ? len : -1);
}

/* Escaping a name costs more than finding a frame, so the next frames there copy its text. */
static void show_frames(struct seq_file *m, struct mm_struct *mm,
			const struct unwind_stacktrace *trace, char *path_buf)
{
	size_t name_start = 0, name_size = 0;
	struct unwind_user_place place;

	unwind_user_place_init(&place, mm);
	for (unsigned int i = 0; i < trace->nr && !seq_has_overflowed(m); i++) {
		unsigned long ip = trace->entries[i];

		seq_put_hex_ll(m, "0x", ip, 1);

		if (unwind_user_place_seek(&place, ip)) {
			name_start = m->count;
			show_name(m, &place, path_buf);
			name_size = m->count - name_start;
			cond_resched();
		} else {
			seq_write(m, m->buf + name_start, name_size);
		}

		if (name_size)
			seq_put_hex_ll(m, "+0x", unwind_user_place_offset(&place, ip), 1);
		seq_putc(m, '\n');
	}
	unwind_user_place_release(&place);
}

static int show_stack(struct seq_file *m, struct task_struct *task, struct mm_struct *mm)
{
	unsigned long *entries __free(kvfree) =
		kvmalloc_array(MAX_FRAMES, sizeof(*entries), GFP_KERNEL_ACCOUNT);
	char *path_buf __free(kfree) = kmalloc(PATH_MAX, GFP_KERNEL_ACCOUNT);
	struct unwind_stacktrace trace = { .entries = entries };
	int ret;

	if (!entries || !path_buf)
		return -ENOMEM;

	ret = unwind_user_remote(task, mm, &trace, MAX_FRAMES);
	if (ret < 0)
		return ret;

	show_frames(m, mm, &trace, path_buf);
	seq_printf(m, "# %s\n", unwind_user_outcome_name(ret));
	return 0;
}

/*
 * Credentials can change after the file is opened, on either side, and a descriptor can be
 * handed to a program that has more rights. So at each read, both the opener and the reader must
 * be allowed to attach, and the task must still run the program that it ran at open().
 *
 * Return: the task's address space with a reference, or an error pointer.
 */
static struct mm_struct *access_mm(struct seq_file *m, struct task_struct *task)
{
	struct mm_struct *mm = mm_access(task, PTRACE_MODE_ATTACH_FSCREDS);
	int err = 0;

	if (IS_ERR(mm))
		return mm;

	scoped_with_creds(m->file->f_cred) {
		if (!ptrace_may_access(task, PTRACE_MODE_ATTACH_FSCREDS))
			err = -EACCES;
	}
	if (!err && mm != m->private)
		err = -ESTALE;
	if (!err)
		return mm;

	mmput_async(mm);
	return ERR_PTR(err);
}

static int user_stack_show(struct seq_file *m, void *v)
{
	struct task_struct *task = get_proc_task(file_inode(m->file));
	struct mm_struct *mm;
	int err;

	if (!task)
		return -ESRCH;

	mm = access_mm(m, task);
	err = PTR_ERR_OR_ZERO(mm);
	if (!err) {
		err = show_stack(m, task, mm);
		/* This may be the last user, and exit_mmap() is not killable. */
		mmput_async(mm);
	}
	put_task_struct(task);

	if (err != -ESRCH)
		return err;
	seq_puts(m, NO_USER_STACK);
	return 0;
}

static int user_stack_open(struct inode *inode, struct file *file)
{
	/* NULL for a task that has no address space. */
	struct mm_struct *mm = proc_mem_open(inode, PTRACE_MODE_ATTACH);
	int err;

	if (IS_ERR(mm))
		return PTR_ERR(mm);

	err = single_open(file, user_stack_show, mm);
	if (err && mm)
		mmdrop(mm);
	return err;
}

static int user_stack_release(struct inode *inode, struct file *file)
{
	struct seq_file *m = file->private_data;

	if (m->private)
		mmdrop(m->private);
	return single_release(inode, file);
}

const struct file_operations proc_user_stack_operations = {
	.open		= user_stack_open,
	.read		= seq_read,
	.llseek		= seq_lseek,
	.release	= user_stack_release,
};
