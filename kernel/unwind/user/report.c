// SPDX-License-Identifier: GPL-2.0
/*
 * kernel.unwind_user_report: log the user stack of a task that crashes, hangs or runs the
 * machine out of memory. Documentation/unwind/report.rst has the format, which tools parse.
 *
 * Many can read the log who may not look into the process. So a frame is a file and an offset,
 * and never an address, which would give away the layout of the process and of those that were
 * forked from the same parent.
 */
#include <linux/fs.h>
#include <linux/printk.h>
#include <linux/ratelimit.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/stringhash.h>
#include <linux/sysctl.h>
#include <linux/unwind_user_report.h>
#include <linux/unwind_user_tracer.h>

#include "io/wait.h"
#include "remote.h"
#include "walk/walk.h"

/* Of a deep stack, both ends are printed: where it went wrong, and what started it. */
#define INNER_FRAMES		64
#define OUTER_FRAMES		32

/* How deep a trace goes at first, and for a crash that is deeper: all of an 8 MiB stack. */
#define MAX_FRAMES		512
#define MAX_OVERFLOW_FRAMES	(SZ_8M / 16)

/* With these, a frame's line fits the 1,024 bytes of a log record. */
#define MAX_NAME_SIZE		768
#define MAX_BUILD_ID_SIZE	64

/*
 * The OOM killer cannot reclaim, and the hung-task detector must not get stuck behind the
 * I/O that it reports. A report holds four allocations of at most a page for a moment.
 */
#define REPORT_GFP		(GFP_ATOMIC | __GFP_NOWARN)

enum report_cause { REPORT_SIGNAL, REPORT_HUNG_TASK, REPORT_OOM };

/**
 * struct report - the state of one report
 * @tid: the task's ID, which starts each line, since reports can interleave
 * @place: the mapping of the last frame
 * @path_buf: for unwind_user_place_name()
 * @name: the name of @place, or the empty string
 * @nr_files: how many of @files are in use
 * @files: the files whose build IDs have been printed, in that order
 * @files.name_hash: stands for the file's name
 * @files.contents: stands for the file, and is only compared
 */
struct report {
	pid_t				tid;
	struct unwind_user_place	place;
	char				*path_buf;
	char				name[MAX_NAME_SIZE];
	unsigned int			nr_files;
	struct {
		unsigned int		name_hash;
		const void		*contents;
	} files[INNER_FRAMES + OUTER_FRAMES];
};

#define report_line(tid, format, ...) pr_info("user_stack[%d]: " format "\n", tid, ##__VA_ARGS__)

static int sysctl_unwind_user_report __read_mostly;

bool unwind_user_report_enabled(void)
{
	return READ_ONCE(sysctl_unwind_user_report);
}

/*
 * The limit is that of kernel.printk_ratelimit. Each cause counts for itself, so that a program
 * which keeps crashing hides no hang.
 */
static bool is_within_rate(enum report_cause cause)
{
	static struct ratelimit_state limits[] = {
		[REPORT_SIGNAL]		= RATELIMIT_STATE_INIT(limits[REPORT_SIGNAL], 0, 0),
		[REPORT_HUNG_TASK]	= RATELIMIT_STATE_INIT(limits[REPORT_HUNG_TASK], 0, 0),
		[REPORT_OOM]		= RATELIMIT_STATE_INIT(limits[REPORT_OOM], 0, 0),
	};
	struct ratelimit_state *limit = &limits[cause];

	WRITE_ONCE(limit->interval, READ_ONCE(printk_ratelimit_state.interval));
	WRITE_ONCE(limit->burst, READ_ONCE(printk_ratelimit_state.burst));
	return ___ratelimit(limit, "unwind_user_report");
}

static void print_header(struct task_struct *task, const char *cause)
{
	char comm[TASK_COMM_LEN], word[4 * TASK_COMM_LEN];
	int len = unwind_escape(get_task_comm(comm, task), word, sizeof(word));

	report_line(task->pid, "begin %s pid=%d comm=%.*s", cause, task->tgid, len, word);
}

static void name_place(struct report *report)
{
	size_t len = unwind_user_place_name(&report->place, report->path_buf, report->name,
					    sizeof(report->name));

	if (len < sizeof(report->name))
		report->name[len] = '\0';
	else
		strscpy(report->name, UNWIND_USER_LONG_PATH);
}

/*
 * A reader takes a frame's build ID from the last line that has one for that name. Two files can
 * have one name, if they are deleted or their paths are too long.
 *
 * Return: whether that line is missing, or is for another file.
 */
static bool note_file(struct report *report)
{
	unsigned int name_hash = full_name_hash(NULL, report->name, strlen(report->name));
	const void *contents = report->place.file ? report->place.file->f_mapping : NULL;

	for (int i = report->nr_files - 1; i >= 0; i--) {
		if (report->files[i].name_hash != name_hash)
			continue;
		if (report->files[i].contents == contents)
			return false;
		break;
	}

	report->files[report->nr_files].name_hash = name_hash;
	report->files[report->nr_files++].contents = contents;
	return true;
}

static void print_frame(struct report *report, unsigned int nr, unsigned long ip)
{
	struct unwind_user_place *place = &report->place;
	u8 id[MAX_BUILD_ID_SIZE];
	unsigned long offset;
	int id_size;

	if (unwind_user_place_seek(place, ip))
		name_place(report);

	/* A private mapping of /dev/zero is anonymous memory, whose "offset" can be its address. */
	if (!*report->name || (place->file && !S_ISREG(file_inode(place->file)->i_mode))) {
		report_line(report->tid, "#%u %s", nr, place->end ? "[anon]" : "[unknown]");
		return;
	}

	offset = unwind_user_place_offset(place, ip);
	if (!note_file(report)) {
		report_line(report->tid, "#%u %s+0x%lx", nr, report->name, offset);
		return;
	}

	id_size = unwind_user_place_build_id(place, id, sizeof(id));
	report_line(report->tid, "#%u %s+0x%lx build_id=%*phN%s", nr, report->name, offset,
		    id_size, id, id_size ? "" : "none");
}

static void print_frames(struct report *report, const struct unwind_stacktrace *trace)
{
	for (unsigned int i = 0; i < trace->nr; i++) {
		if (i == INNER_FRAMES && trace->nr > INNER_FRAMES + OUTER_FRAMES) {
			i = trace->nr - OUTER_FRAMES;
			report_line(report->tid, "skipped %u frames", i - INNER_FRAMES);
		}
		print_frame(report, i, trace->entries[i]);
	}
}

/* Return: as unwind_user_remote(). The caller frees the entries of @trace. */
static int take_trace(struct task_struct *task, struct unwind_user_place *place,
		      struct unwind_stacktrace *trace, bool may_reclaim)
{
	unsigned long *entries;
	int ret;

	trace->entries = kmalloc_array(MAX_FRAMES, sizeof(*entries), REPORT_GFP);
	if (!trace->entries)
		return -ENOMEM;

	ret = __unwind_user_remote(task, place->mm, trace, MAX_FRAMES, REPORT_GFP,
				   &place->time_left);
	if (ret != UNWIND_USER_DEPTH || !may_reclaim)
		return ret;

	entries = kvmalloc_array(MAX_OVERFLOW_FRAMES, sizeof(*entries),
				 GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
	if (!entries)
		return ret;

	kfree(trace->entries);
	trace->entries = entries;
	return __unwind_user_remote(task, place->mm, trace, MAX_OVERFLOW_FRAMES, REPORT_GFP,
				    &place->time_left);
}

static const char *end_reason(int result)
{
	if (result == -EBUSY)
		return "running";
	return unwind_user_outcome_name(result < 0 ? UNWIND_USER_NO_MEMORY : result);
}

static void report_task(struct task_struct *task, struct mm_struct *mm, enum report_cause cause,
			const char *cause_text, bool may_wait)
{
	struct unwind_stacktrace trace = {};
	struct report *report;
	char *path_buf;
	int ret = -ENOMEM;

	if (!unwind_user_report_enabled() || !mm || (task->flags & (PF_KTHREAD | PF_USER_WORKER)) ||
	    !is_within_rate(cause))
		return;

	report = kzalloc_obj(*report, REPORT_GFP);
	path_buf = kmalloc(PATH_MAX, REPORT_GFP);
	if (report && path_buf) {
		report->tid = task->pid;
		report->path_buf = path_buf;
		unwind_user_place_init(&report->place, mm);
		if (!may_wait)
			report->place.time_left = 0;
		ret = take_trace(task, &report->place, &trace, cause == REPORT_SIGNAL);
	}

	if (ret != -ESRCH) {
		print_header(task, cause_text);
		if (trace.nr) {
			print_frames(report, &trace);
			unwind_user_place_release(&report->place);
		}
		report_line(task->pid, "end %s", end_reason(ret));
	}

	kvfree(trace.entries);
	kfree(path_buf);
	kfree(report);
}

/**
 * unwind_user_report_signal - log the stack of the current thread, which a signal is killing
 * @sig: the signal
 *
 * The threads that die with it should have been sent SIGKILL. Otherwise they would run on while
 * this waits for a disk, and one of them could exit with a status that hides the crash.
 *
 * Context: Process context. Sleeps no longer than a deferred trace may.
 */
void unwind_user_report_signal(int sig)
{
	char cause[sizeof("signal=127")];

	snprintf(cause, sizeof(cause), "signal=%d", sig);
	report_task(current, current->mm, REPORT_SIGNAL, cause, true);
}

/**
 * unwind_user_report_hung - log the stack of a task that the hung-task detector has reported
 * @task: the task, to which the caller has a reference
 * @may_wait: whether to wait for tables that are not in memory
 *
 * Context: Process context. Sleeps no longer than a deferred trace may.
 */
void unwind_user_report_hung(struct task_struct *task, bool may_wait)
{
	struct mm_struct *mm = get_task_mm(task);

	report_task(task, mm, REPORT_HUNG_TASK, "hung_task", may_wait);
	if (mm)
		mmput_async(mm);
}

/**
 * unwind_user_report_oom - log the stack of the current task, which has called the OOM killer
 *
 * Context: Process context, with any sleeping lock held. Waits for nothing.
 */
void unwind_user_report_oom(void)
{
	report_task(current, current->mm, REPORT_OOM, "oom", false);
}

/* What traces share is allocated here, because a report may not be able to. */
static int report_handler(const struct ctl_table *table, int write, void *buffer, size_t *lenp,
			  loff_t *ppos)
{
	int err = proc_dointvec_minmax(table, write, buffer, lenp, ppos);

	if (err || !write || !unwind_user_report_enabled())
		return err;

	unwind_user_prepare();
	if (unwind_is_prepared())
		return 0;

	WRITE_ONCE(sysctl_unwind_user_report, 0);
	return -ENOMEM;
}

static const struct ctl_table report_sysctls[] = {
	{
		.procname	= "unwind_user_report",
		.data		= &sysctl_unwind_user_report,
		.maxlen		= sizeof(sysctl_unwind_user_report),
		.mode		= 0644,
		.proc_handler	= report_handler,
		.extra1		= SYSCTL_ZERO,
		.extra2		= SYSCTL_ONE,
	},
};

static int __init unwind_user_report_init(void)
{
	register_sysctl_init("kernel", report_sysctls);
	return 0;
}
subsys_initcall(unwind_user_report_init);
