// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/PID/user_stack of a process whose memory, files or mmap lock are not to be had.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "cgroup.h"
#include "fuse.h"
#include "swap.h"
#include "user_stack.h"

/* The frames of make_calls() and of the loop that runs jobs, which differ while it waits. */
#define JOB_FRAMES	3

/* Return: whether the stack is whole. It then has the right frames from the library on. */
static bool take_stack(const struct subject *subject, struct user_stack *got)
{
	struct stack callers = subject->stack;

	for (int i = 0; i < JOB_FRAMES; i++)
		stack_drop_innermost(&callers);

	get_user_stack(subject->pid, got);
	if (strcmp(got->end, "outermost"))
		return false;

	require(got->nr > callers.nr);
	expect_stack(got, got->nr - callers.nr, &callers);
	return true;
}

/* It is short only if the disk takes longer than the kernel waits. */
static void expect_whole_soon(const struct subject *subject)
{
	struct user_stack got;

	wait_for_syscall(subject->pid, SYS_futex);
	wait_until(take_stack(subject, &got));
}

CASE(sleeper_with_stack_in_swap)
{
	struct subject *subject;

	scratch_create();
	cgroup_create();
	subject = subject_start(install("small", SCRATCH "/lib"), IN_CGROUP);
	swap_out_frames(subject);

	expect_whole_soon(subject);
	subject_run(subject, expect_frames_unmapped);
	subject_kill(subject);
	cgroup_remove();
}

static struct fuse *fuse;

static struct subject *start_on_fuse(void)
{
	scratch_create();
	fuse = fuse_mount("small", hop_path("small"), false);
	return subject_start(FUSE_FILE, 0);
}

CASE(sleeper_with_tables_on_dead_fs)
{
	struct subject *subject = start_on_fuse();
	struct user_stack got;
	pid_t reader;

	subject_run(subject, evict_library);
	wait_for_syscall(subject->pid, SYS_futex);
	fuse->reads = 0;
	fuse->stalled = true;

	/* The daemon has taken the read, after which FUSE lets no signal end a wait for it. */
	reader = fork_helper();
	while (!reader)
		get_user_stack(subject->pid, &got);
	wait_until(fuse->reads);
	require(!kill(reader, SIGKILL));
	wait_until(waitpid(reader, NULL, WNOHANG) == reader);

	require(!take_stack(subject, &got));
	require(got.nr && !strcmp(got.end, "not_resident"));

	fuse->stalled = false;
	expect_whole_soon(subject);
}

/* /proc/PID/mem keeps the mmap lock while it waits for a page. */
static void *read_under_lock(void *page)
{
	char byte;

	require(pread(open("/proc/self/mem", O_RDONLY), &byte, 1, (unsigned long)page) == 1);
	return NULL;
}

static void *cold_page;

static void map_other_file(void)
{
	cold_page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(FUSE_DIR "/1", O_RDONLY), 0);
	require(cold_page != MAP_FAILED);
}

static void hang_in_mmap(void)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, read_under_lock, cold_page));
	wait_until(fuse->reads);
	require(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

/* With a writer in the queue, nobody can take the lock any more, not even for reading. */
CASE(sleeper_behind_mmap_lock)
{
	struct subject *subject = start_on_fuse();
	struct user_stack got;

	expect_whole_soon(subject);
	subject_run(subject, map_other_file);
	fuse->reads = 0;
	fuse->stalled = true;
	subject_send(subject, hang_in_mmap);
	wait_until(fuse->reads);
	wait_for_syscall(subject->pid, SYS_mmap);
	require(task_state(subject->pid) == 'D');

	wait_until(take_stack(subject, &got));
	require(!got.without_file && task_state(subject->pid) == 'D');
	fuse->stalled = false;
}
