// SPDX-License-Identifier: GPL-2.0
/*
 * A process whose tables are on a file system that does not answer goes on running.
 */
#include <glob.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cgroup.h"
#include "files.h"
#include "fuse.h"
#include "subject.h"

#define CALLS		100
#define MAX_FETCHES	4	/* At a time, for each file system. */

static struct fuse *fuse;

static void mount_small_library(bool async_reads)
{
	scratch_create();
	fuse = fuse_mount("small", hop_path("small"), async_reads);
}

static struct subject *start_cold(const char *path, unsigned int flags)
{
	struct subject *subject = subject_start(path, flags);

	subject_run(subject, evict_library);
	fuse->reads = 0;
	return subject;
}

/* The rest of the stack has its rules cached, so that only FUSE is waited for. */
static void cache_other_rules(void)
{
	struct subject *other = subject_start(hop_path("small"), 0);

	expect_whole(other);
	subject_kill(other);
}

static struct subject *start_on_fuse(bool async_reads, unsigned int flags)
{
	mount_small_library(async_reads);
	cache_other_rules();
	return start_cold(FUSE_FILE, flags);
}

static void expect_short_traces(struct subject *subject)
{
	const struct trace *trace = &subject->trace;

	subject_call(subject, CALLS);
	for (int i = 0; i < CALLS; i++) {
		subject_read(subject);
		if (trace->nr != FRAMES_TO_LIBRARY || trace->end.reason != END_NOT_RESIDENT)
			mismatch(trace, &subject->stack, "not cut at the library for its tables");
	}
}

static void wait_only_once(bool async_reads)
{
	struct subject *subject = start_on_fuse(async_reads, 0);

	fuse->stalled = true;
	require(!subject_trace(subject));
	expect_short_traces(subject);
	require(!subject->sleeps);

	fuse->stalled = false;
	wait_until(subject_trace(subject));
}

CASE(dead_fs_is_waited_for_once)
{
	wait_only_once(true);
}

CASE(dead_fs_with_synchronous_reads)
{
	wait_only_once(false);
}

CASE(slow_errors_are_not_retried)
{
	struct subject *subject = start_on_fuse(true, 0);

	fuse->failing = true;
	subject_call(subject, CALLS);
	for (int i = 0; i < CALLS; i++) {
		require(!subject_read(subject));
		require(subject->trace.nr == FRAMES_TO_LIBRARY);
	}
	if (!fuse->reads || fuse->reads > CALLS / 10 || subject->sleeps > CALLS / 10)
		fail("%u reads and %ld sleeps for %d traces", fuse->reads, subject->sleeps, CALLS);

	fuse->failing = false;
	wait_until(subject_trace(subject));
}

static void end_on_signal(int sig)
{
	_exit(KSFT_PASS);
}

static void call_for_ever(void)
{
	signal(SIGUSR1, end_on_signal);
	for (;; usleep(1000))
		make_calls();
}

/* The daemon has taken the read, after which FUSE lets no signal end a wait for it. */
static struct subject *start_and_stall(unsigned int flags)
{
	struct subject *subject = start_on_fuse(false, flags);

	fuse->stalled = true;
	subject_send(subject, call_for_ever);
	wait_until(fuse->reads);
	return subject;
}

CASE(dead_fs_and_signal)
{
	struct subject *subject = start_and_stall(0);
	int status;

	require(!kill(subject->pid, SIGUSR1));
	wait_until(waitpid(subject->pid, &status, WNOHANG) == subject->pid);
	require(WIFEXITED(status) && WEXITSTATUS(status) == KSFT_PASS);
}

CASE(dead_fs_and_kill)
{
	subject_kill(start_and_stall(0));
}

/* The process has gone, and its fetch goes on until umount() has started to wait or has failed. */
static void unmount_during_fetch(struct subject *subject, const char *path)
{
	pid_t pid;

	fuse->stalled = true;
	/* The first traces may start no fetch, if an earlier case's file had the same inode. */
	wait_until(!subject_trace(subject) && fuse->reads);
	subject_kill(subject);

	pid = fork_helper();
	if (!pid) {
		require(!umount(path));
		_exit(KSFT_PASS);
	}
	wait_until(task_state(pid) == 'D' || task_state(pid) == 'Z');
	usleep(100000);
	fuse->stalled = false;
	require_child_passed(pid);
}

CASE(slow_fs_is_unmounted)
{
	unmount_during_fetch(start_on_fuse(true, IMMEDIATE), FUSE_DIR);
}

CASE(overlay_on_slow_fs_is_unmounted)
{
	mount_small_library(true);
	cache_other_rules();
	require(!mkdir(SCRATCH "/empty", 0700));
	scratch_mount("unwind", SCRATCH "/merged", "overlay", 0,
		      "lowerdir=" FUSE_DIR ":" SCRATCH "/empty");
	unmount_during_fetch(start_cold(SCRATCH "/merged/0", IMMEDIATE), SCRATCH "/merged");
}

static bool is_frozen(void)
{
	char events[128];

	read_file(CGROUP "/cgroup.events", events, sizeof(events));
	return strstr(events, "frozen 1");
}

CASE(dead_fs_and_freezer)
{
	struct subject *subject;
	char daemon[16];

	cgroup_create();
	subject = start_and_stall(IN_CGROUP);
	snprintf(daemon, sizeof(daemon), "%d", fuse->daemon);
	require(!write_file(CGROUP "/cgroup.procs", daemon));

	require(!write_file(CGROUP "/cgroup.freeze", "1"));
	wait_until(is_frozen());

	subject_kill(subject);
	fuse_unmount(fuse);
	cgroup_remove();
}

/* A worker that has nothing to do is in state I. */
static int count_blocked_workers(void)
{
	glob_t names;
	int count = 0;

	require(!glob("/proc/[0-9]*/comm", 0, NULL, &names));
	for (size_t i = 0; i < names.gl_pathc; i++) {
		char state = task_state(atoi(names.gl_pathv[i] + strlen("/proc/")));
		FILE *file = fopen(names.gl_pathv[i], "r");
		char name[sizeof("kworker/")];

		if (!file)
			continue;
		if (fgets(name, sizeof(name), file) && !strcmp(name, "kworker/"))
			count += state == 'D' || state == 'S';
		fclose(file);
	}
	globfree(&names);
	return count;
}

CASE(dead_fs_holds_up_no_other)
{
	struct subject *stuck[4 * MAX_FETCHES], *healthy;

	mount_small_library(false);
	for (int i = 0; i < ARRAY_SIZE(stuck); i++) {
		char path[64];

		snprintf(path, sizeof(path), FUSE_DIR "/%d", i);
		stuck[i] = start_cold(path, i % 4 == 3 ? 0 : IMMEDIATE);
	}
	healthy = start_cold(install("small", SCRATCH "/lib"), 0);

	fuse->stalled = true;
	for (int i = 0; i < 3 * ARRAY_SIZE(stuck); i++)
		require(!subject_trace(stuck[i % ARRAY_SIZE(stuck)]));
	require(fuse->reads);

	expect_whole(healthy);
	require(count_blocked_workers());
	/* Others may be blocked for a moment, on a disk. */
	wait_until(count_blocked_workers() <= MAX_FETCHES);

	fuse->stalled = false;
	for (int i = 0; i < ARRAY_SIZE(stuck); i++)
		wait_until(subject_trace(stuck[i]));
}
