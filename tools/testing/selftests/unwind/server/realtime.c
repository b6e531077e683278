// SPDX-License-Identifier: GPL-2.0
/*
 * A real-time task never sleeps for a trace, and nor does any task for an immediate one.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>

#include "cgroup.h"
#include "files.h"
#include "fuse.h"
#include "swap.h"

/* Nothing else is mapped here. */
#define FUSE_ADDRESS	0x10000000

static void become_realtime(void)
{
	const struct sched_param priority = { .sched_priority = 1 };

	require(!sched_setscheduler(0, SCHED_FIFO, &priority));
}

static bool trace_without_sleep(struct subject *subject)
{
	bool whole = subject_trace(subject);

	if (subject->sleeps)
		fail("the subject slept %ld times, in %ld ms", subject->sleeps, subject->ms);
	return whole;
}

static void lock_memory_and_map_fuse(void)
{
	int fd = open(FUSE_FILE, O_RDONLY);

	require(!mlockall(MCL_CURRENT));
	require(mmap((void *)FUSE_ADDRESS, 1, PROT_READ, MAP_PRIVATE | MAP_FIXED_NOREPLACE,
		     fd, 0) != MAP_FAILED);
}

/* One helper holds the lock for reading while FUSE stalls, and one queues to write. */
static void block_mmap_lock(pid_t pid, struct fuse *fuse)
{
	char path[64], byte;
	pid_t writer;

	fuse->stalled = true;
	snprintf(path, sizeof(path), "/proc/%d/mem", pid);
	if (!fork_helper())
		_exit(pread(open(path, O_RDONLY), &byte, 1, FUSE_ADDRESS));
	wait_until(fuse->reads);

	snprintf(path, sizeof(path), "/proc/%d/clear_refs", pid);
	writer = fork_helper();
	if (!writer)
		_exit(write_file(path, "5"));
	wait_until(task_state(writer) == 'D');
}

CASE(realtime_with_mmap_lock_held)
{
	struct subject *subject;
	struct fuse *fuse;

	scratch_create();
	subject = subject_start(install("small", SCRATCH "/lib"), 0);
	fuse = fuse_mount("small", SCRATCH "/lib", true);
	subject_run(subject, become_realtime);
	subject_run(subject, lock_memory_and_map_fuse);
	block_mmap_lock(subject->pid, fuse);

	require(trace_without_sleep(subject));
}

CASE(realtime_with_cold_tables)
{
	struct subject *subject;

	scratch_create();
	subject = subject_start(install("small", SCRATCH "/lib"), 0);
	subject_run(subject, become_realtime);
	subject_run(subject, evict_library);

	require(!trace_without_sleep(subject));
	require(subject->trace.end.reason == END_NOT_RESIDENT);
	wait_until(trace_without_sleep(subject));
}

CASE(realtime_with_stack_in_swap)
{
	struct subject *subject;

	scratch_create();
	cgroup_create();
	subject = subject_start(install("small", SCRATCH "/lib"), IN_CGROUP);
	swap_out_frames(subject);
	subject_run(subject, become_realtime);

	require(!trace_without_sleep(subject));
	subject_kill(subject);
	cgroup_remove();
}

CASE(immediate_after_drop_caches)
{
	struct subject *subject;

	scratch_create();
	subject = subject_start(install("small", SCRATCH "/lib"), IMMEDIATE);

	/* First with rules that were never cached, and then with ones that were. */
	for (int round = 0; round < 2; round++) {
		subject_run(subject, evict_library);
		require(!write_file("/proc/sys/vm/drop_caches", "3"));
		require(!trace_without_sleep(subject) || round);
		wait_until(trace_without_sleep(subject));
	}
}
