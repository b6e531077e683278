// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/<pid>/user_stack: where in its program a task has gone to sleep.
 *
 * See Documentation/unwind/sleeping.rst.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>
#include <linux/unwind_user_remote.h>

#include "internal.h"

#define MAX_FRAMES	1024

/* The same names as in the unwind_user_end event. */
static const char * const end_reasons[] = {
	[UNWIND_USER_OUTERMOST]		= "outermost",
	[UNWIND_USER_NO_INFO]		= "no_info",
	[UNWIND_USER_BAD_TABLE]		= "bad_table",
	[UNWIND_USER_BAD_FRAME]		= "bad_frame",
	[UNWIND_USER_FAULT]		= "fault",
	[UNWIND_USER_DEPTH]		= "depth",
	[UNWIND_USER_LIMIT]		= "limit",
	[UNWIND_USER_NO_MEMORY]		= "no_memory",
	[UNWIND_USER_NOT_RESIDENT]	= "not_resident",
};

static_assert(ARRAY_SIZE(end_reasons) == UNWIND_USER_STEPPED);

#define NO_USER_STACK	"# no_user_stack\n"

/* Return: the name of what is mapped at @place, which may be in @buf, or NULL. */
static const char *name_of(const struct unwind_user_place *place, char *buf)
{
	const char *path;

	if (!place->file)
		return place->is_vdso ? "[vdso]" : NULL;

	path = d_path(file_user_path(place->file), buf, PATH_MAX);
	return IS_ERR(path) ? "//toolong" : path;
}

/* The process chooses its file names. This keeps each one word of ASCII. */
static void show_name(struct seq_file *m, const char *name)
{
	seq_putc(m, ' ');
	seq_escape_str(m, name, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

/* Escaping a name costs more than finding a frame, so the next frames there copy its text. */
static void show_frames(struct seq_file *m, struct mm_struct *mm,
			const struct unwind_stacktrace *trace, char *path_buf)
{
	struct unwind_user_place place = {};
	size_t name_start = 0, name_size = 0;

	for (unsigned int i = 0; i < trace->nr && !seq_has_overflowed(m); i++) {
		unsigned long ip = trace->entries[i];

		seq_put_hex_ll(m, "0x", ip, 1);

		if (ip >= place.start && ip < place.end) {
			seq_write(m, m->buf + name_start, name_size);
		} else {
			const char *name;

			unwind_user_find_place(mm, ip, &place);
			name = name_of(&place, path_buf);
			name_start = m->count;
			if (name)
				show_name(m, name);
			name_size = m->count - name_start;
			if (place.file)
				fput(place.file);
			cond_resched();
		}

		if (name_size)
			seq_put_hex_ll(m, "+0x", ip - place.start + place.offset, 1);
		seq_putc(m, '\n');
	}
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
	seq_printf(m, "# %s\n", end_reasons[ret]);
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
		/* If the process has exited meanwhile, tearing it down could not be killed. */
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
