// SPDX-License-Identifier: GPL-2.0
/*
 * Crashes below a library that no trace has seen, and that is not in memory.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../server/fuse.h"
#include "../server/subject.h"
#include "victim.h"

/* The kernel waits 250 ms for a fetch, less what its clock rounds off. */
#define FETCH_WAIT_MS	230

/* A job, and the wrapper of its system call. */
#define JOB_FRAMES	2

static __opaque void note_job(void)
{
	victim_enter();
	note_callers();
	keep_frame();
}

static __opaque void crash(void)
{
	syscall(SYS_tkill, gettid(), SIGABRT);
	keep_frame();
}

static struct subject *start_cold(const char *path)
{
	struct subject *subject;

	victim_create();
	subject = subject_start(path, 0);
	subject_run(subject, note_job);
	subject_run(subject, evict_library);
	return subject;
}

static const struct report *reap(void)
{
	const struct report *got;
	int status;

	wait_until(waitpid(victim->pid, &status, WNOHANG) == victim->pid);
	got = log_find(victim->pid);
	require(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT && got);
	return got;
}

/* Return: false if the disk took longer than the kernel waits. */
static bool try_cold_crash(const char *path)
{
	struct subject *subject = start_cold(path);
	const struct report *got;
	long start = now_ms();

	/* A deferred trace of such a task would not wait. */
	require(!sched_setscheduler(subject->pid, SCHED_FIFO, &(struct sched_param) { 1 }));
	subject_send(subject, crash);
	got = reap();
	if (!strcmp(got->end, "not_resident") && now_ms() - start >= FETCH_WAIT_MS)
		return false;

	expect_report(got, "signal=6", JOB_FRAMES);
	return true;
}

CASE(tables_on_disk)
{
	log_start();
	wait_until(try_cold_crash(hop_path("cold")));
}

static struct fuse *fuse;

/* Had this thread time to run while the report waits, it would hide the crash. */
static void *exit_at_first_read(void *unused)
{
	while (!fuse->reads)
		usleep(1000);
	_exit(KSFT_PASS);
}

static void start_thread(void)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, exit_at_first_read, NULL));
}

CASE_IF(tables_on_dead_fs, !access("/dev/fuse", F_OK))
{
	const struct report_line *last;
	struct subject *subject;
	const struct report *got;

	log_start();
	scratch_create();
	fuse = fuse_mount("cold", hop_path("cold"), false);
	subject = start_cold(FUSE_FILE);
	fuse->reads = 0;
	fuse->stalled = true;
	subject_run(subject, start_thread);
	subject_send(subject, crash);

	got = reap();
	last = &got->lines[got->nr_lines - 1];
	require(fuse->reads && !strcmp(got->end, "not_resident"));
	require(!strcmp(last->name, FUSE_FILE) && !strcmp(last->build_id, "none"));
	fuse->stalled = false;
}
