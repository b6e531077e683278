// SPDX-License-Identifier: GPL-2.0
/*
 * The states in which a task can be found, and that it does not notice being traced.
 */
#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "cgroup.h"
#include "files.h"
#include "sleeper.h"

#define STATUS_SIZE	4096

static void read_proc(pid_t pid, const char *name, char *text)
{
	snprintf(text, STATUS_SIZE, "/proc/%d/%s", pid, name);
	read_file(text, text, STATUS_SIZE);
}

/* These files have the state, the context switches, the page faults and the memory. */
static void expect_unnoticed(struct sleeper *sleeper, const char *state)
{
	char before[2][STATUS_SIZE], after[2][STATUS_SIZE];

	/* Reading this one waits for the task to leave its CPU. */
	read_proc(sleeper->pid, "syscall", before[0]);

	read_proc(sleeper->pid, "status", before[0]);
	read_proc(sleeper->pid, "stat", before[1]);
	require(strstr(before[0], state));

	for (int i = 0; i < 10; i++)
		expect_napping(sleeper);

	read_proc(sleeper->pid, "status", after[0]);
	read_proc(sleeper->pid, "stat", after[1]);
	for (int i = 0; i < 2; i++) {
		if (strcmp(before[i], after[i]))
			fail("before:\n%s\nafter:\n%s", before[i], after[i]);
	}
}

CASE(interruptible)
{
	struct sleeper *sleeper = sleeper_start(doze);

	expect_unnoticed(sleeper, "S (sleeping)");
	sleeper_wake(sleeper);
	require_child_passed(sleeper->pid);
}

/* The parent of a vfork() waits in state D. This child has a copy of the memory. */
static void wait_for_vfork(void)
{
	struct clone_args args = { .flags = CLONE_VFORK, .exit_signal = SIGCHLD };

	require(!nap(&me->callers, SYS_clone3, (long)&args, sizeof(args)));
	require(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	require(!eventfd_write(me->wake_fd, 1));
	pause();
}

CASE(uninterruptible)
{
	struct sleeper *sleeper = sleeper_fork(wait_for_vfork);
	eventfd_t count;

	require(!eventfd_read(sleeper->wake_fd, &count));
	wait_for_syscall(sleeper->pid, SYS_clone3);
	expect_unnoticed(sleeper, "D (disk sleep)");
}

CASE(stopped)
{
	struct sleeper *sleeper = sleeper_start(doze);

	require(!kill(sleeper->pid, SIGSTOP));
	require(waitpid(sleeper->pid, NULL, WUNTRACED) == sleeper->pid);
	expect_unnoticed(sleeper, "T (stopped)");
}

CASE(under_a_debugger)
{
	struct sleeper *sleeper = sleeper_start(doze);

	require(!ptrace(PTRACE_ATTACH, sleeper->pid, NULL, NULL));
	require(waitpid(sleeper->pid, NULL, 0) == sleeper->pid);
	expect_unnoticed(sleeper, "t (tracing stop)");
}

static void doze_in_cgroup(void)
{
	cgroup_enter();
	doze();
}

static bool is_frozen(void)
{
	char events[128];

	read_file(CGROUP "/cgroup.events", events, sizeof(events));
	return strstr(events, "frozen 1");
}

CASE_IF(frozen, !access("/proc/self/cgroup", F_OK))
{
	struct sleeper *sleeper;

	cgroup_create();
	sleeper = sleeper_start(doze_in_cgroup);
	require(!write_file(CGROUP "/cgroup.freeze", "1"));
	wait_until(is_frozen());
	expect_unnoticed(sleeper, "S (sleeping)");

	require(!kill(sleeper->pid, SIGKILL));
	require(waitpid(sleeper->pid, NULL, 0) == sleeper->pid);
	cgroup_remove();
}

static void spin(void)
{
	for (;;)
		__atomic_store_n(&me->callers.nr, 1, __ATOMIC_RELAXED);
}

CASE(running)
{
	struct sleeper *spinner = sleeper_fork(spin);
	struct user_stack got;

	wait_until(__atomic_load_n(&spinner->callers.nr, __ATOMIC_RELAXED));
	require(read_user_stack(open_user_stack(spinner->pid), &got) == EBUSY);
}

/* The two paths use the same stack memory, with frames of different sizes. */
#define PATH_DEPTH	40
#define NR_PATHS	2
#define ENOUGH		100

static struct stack *paths;

static __opaque void descend(int path, unsigned int depth, long nanoseconds)
{
	struct timespec time = { .tv_nsec = nanoseconds };
	char *junk = alloca(16 + 48 * path);

	memset(junk, path, 16 + 48 * path);
	if (depth)
		descend(path, depth - 1, nanoseconds);
	else
		nap(&paths[path], SYS_nanosleep, (long)&time, 0);
	asm volatile("" : : "r"(junk) : "memory");
}

/* The naps last from far less than a trace takes to far more, on any machine. */
static void nap_by_turns(void)
{
	for (unsigned int turn = 0; ; turn++) {
		int path = turn % NR_PATHS;

		descend(path, PATH_DEPTH - path, 2000L << (turn / NR_PATHS % 12));
	}
}

CASE(never_torn)
{
	unsigned int seen[NR_PATHS] = {};
	struct user_stack got;
	int fd, err;

	paths = mmap(NULL, NR_PATHS * sizeof(*paths), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(paths != MAP_FAILED);
	me = sleeper_fork(nap_by_turns);
	fd = open_user_stack(me->pid);

	wait_until(__atomic_load_n(&paths[NR_PATHS - 1].nr, __ATOMIC_RELAXED));
	wait_for_syscall(me->pid, SYS_nanosleep);

	while (seen[0] < ENOUGH || seen[1] < ENOUGH) {
		int path;

		err = read_user_stack(fd, &got);
		if (err) {
			require(err == EBUSY);
			continue;
		}
		path = !is_stack(&got, NAP_FRAMES, &paths[0]);
		expect_stack(&got, NAP_FRAMES, &paths[path]);
		seen[path]++;
	}
}

CASE(own_stack)
{
	char text[STATUS_SIZE], want[32];
	int fd = open("/proc/thread-self/user_stack", O_RDONLY);
	struct stack callers = {};
	const char *next = text;
	long len;

	stack_add_callers(&callers);
	len = read(fd, text, sizeof(text) - 1);
	require(len > 0);
	text[len] = '\0';

	for (unsigned int i = 0; i < callers.nr; i++) {
		snprintf(want, sizeof(want), "\n%#lx /", callers.frames[i].ip);
		next = strstr(next, want);
		require(next);
	}
	require(!strcmp(strchr(next + 1, '\n'), "\n# outermost\n"));
}

static void expect_no_stack(int fd)
{
	struct user_stack got;

	require(!read_user_stack(fd, &got));
	require(!got.nr && !strcmp(got.end, "no_user_stack"));
}

CASE(kernel_thread)
{
	char name[STATUS_SIZE];

	read_proc(2, "comm", name);
	if (strcmp(name, "kthreadd"))
		skip("this is a PID namespace");
	expect_no_stack(open_user_stack(2));
}

CASE(zombie_and_gone)
{
	struct sleeper *sleeper = sleeper_start(doze);
	int fd = open_user_stack(sleeper->pid);
	struct user_stack got;
	siginfo_t info;

	sleeper_wake(sleeper);
	require(!waitid(P_PID, sleeper->pid, &info, WEXITED | WNOWAIT));
	expect_no_stack(fd);
	expect_no_stack(open_user_stack(sleeper->pid));

	require_child_passed(sleeper->pid);
	require(read_user_stack(fd, &got) == ESRCH);
}
