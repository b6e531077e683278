// SPDX-License-Identifier: GPL-2.0
/*
 * Which deaths are reported, and with what stack.
 */
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "files.h"
#include "victim.h"

#define CORE_PATTERN	"/proc/sys/kernel/core_pattern"
#define CORE_FILE	P_tmpdir "/unwind_selftest.core"

/* A function, and a wrapper of a system call that it calls. */
#define SYSCALL_FRAMES	2
/* A function, and what abort() takes in any C library. */
#define ABORT_FRAMES	6

static void *bad_pointer = (void *)8;

static __opaque void write_to(char *pointer)
{
	*pointer = 1;
}

static __opaque void fault_below(unsigned int depth)
{
	if (depth)
		fault_below(depth - 1);
	else
		write_to(bad_pointer);
	keep_frame();
}

static unsigned int depth = 3;

static void fault(void)
{
	note_stack_at_fault();
	fault_below(depth);
}

CASE(segmentation_fault)
{
	log_start();
	expect_crash(fault, SIGSEGV, 0);
}

static __opaque void call_abort(void)
{
	note_callers();
	abort();
}

CASE(abort)
{
	log_start();
	expect_crash(call_abort, SIGABRT, ABORT_FRAMES);
}

static __opaque void call(void (*function)(void))
{
	note_callers();
	function();
	keep_frame();
}

static void call_null(void)
{
	call(NULL);
}

/* The report starts with the function that made the call. */
CASE(call_through_null_pointer)
{
	log_start();
	require(expect_crash(call_null, SIGSEGV, 1)->nr_frames == victim->expected.nr_frames + 1);
}

static void fault_in_vdso(void)
{
	note_stack_at_fault();
	clock_getres(CLOCK_MONOTONIC, bad_pointer);
	keep_frame();
}

CASE(fault_in_vdso)
{
	log_start();
	require(!strcmp(expect_crash(fault_in_vdso, SIGSEGV, 0)->lines[0].name, "[vdso]"));
}

static int signal_to_send;

static __opaque void kill_self(void)
{
	signal(signal_to_send, SIG_DFL);
	note_callers();
	syscall(SYS_kill, getpid(), signal_to_send);
	keep_frame();
}

CASE(signals_that_dump_core)
{
	static const int signals[] = {
		SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV,
		SIGXCPU, SIGXFSZ, SIGSYS,
	};

	log_start();
	for (int i = 0; i < ARRAY_SIZE(signals); i++) {
		signal_to_send = signals[i];
		expect_crash(kill_self, signals[i], SYSCALL_FRAMES);
	}
}

static void exit_with(int status)
{
	_exit(status);
}

static void handle_fault(void)
{
	signal(SIGSEGV, exit_with);
	write_to(bad_pointer);
}

CASE(other_deaths_are_not_reported)
{
	static const int signals[] = { SIGKILL, SIGTERM, SIGPIPE };

	log_start();
	for (int i = 0; i < ARRAY_SIZE(signals); i++) {
		signal_to_send = signals[i];
		require(victim_run(kill_self) == signals[i] && !log_find(victim->pid));
	}
	require(victim_run(handle_fault) == SIGSEGV << 8 && !log_find(victim->pid));
}

CASE(sysctl)
{
	log_start();
	require(write_file(SYSCTL_REPORT, "2") && write_file(SYSCTL_REPORT, "-1"));
	expect_crash(fault, SIGSEGV, 0);

	require(!write_file(SYSCTL_REPORT, "0"));
	require(WTERMSIG(victim_run(fault)) == SIGSEGV && !log_find(victim->pid));
}

CASE(rate_limit)
{
	log_start();
	/* One report without a limit starts a new interval. */
	expect_crash(fault, SIGSEGV, 0);
	set_sysctl(SYSCTL_INTERVAL "_burst", "2");
	require(!write_file(SYSCTL_INTERVAL, "3600"));

	expect_crash(fault, SIGSEGV, 0);
	expect_crash(fault, SIGSEGV, 0);
	require(WTERMSIG(victim_run(fault)) == SIGSEGV && !log_find(victim->pid));
}

static void (*thread_body)(void);

static void *run_thread(void *unused)
{
	thread_body();
	return NULL;
}

static void run_in_thread(void)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, run_thread, NULL) && !pthread_join(thread, NULL));
}

/* The other thread dies of the same signal, but is not reported. */
CASE(thread)
{
	log_start();
	thread_body = fault;
	expect_crash(run_in_thread, SIGSEGV, 0);
	require(victim->tid != victim->pid);
}

static void fault_undumpable(void)
{
	require(!prctl(PR_SET_DUMPABLE, 0));
	fault();
}

CASE(process_that_may_not_dump_core)
{
	log_start();
	expect_crash(fault_undumpable, SIGSEGV, 0);
}

static void fault_with_core(void)
{
	require(!setrlimit(RLIMIT_CORE, &(struct rlimit) { RLIM_INFINITY, RLIM_INFINITY }));
	fault();
}

CASE_IF(core_is_written_too, !access(CORE_PATTERN, F_OK))
{
	log_start();
	set_sysctl(CORE_PATTERN, CORE_FILE);
	set_sysctl("/proc/sys/kernel/core_uses_pid", "0");
	expect_crash(fault_with_core, SIGSEGV, 0);
	require(!unlink(CORE_FILE));
}

CASE(stacks_around_the_limit)
{
	unsigned int base;

	log_start();
	base = expect_crash(fault, SIGSEGV, 0)->nr_frames - depth;

	for (int beyond = 0; beyond < 2; beyond++) {
		depth = INNER_FRAMES + OUTER_FRAMES + beyond - base;
		require(expect_crash(fault, SIGSEGV, 0)->nr_frames == base + depth);
	}
}

static __opaque void recurse(unsigned int levels)
{
	char frame[256];

	asm volatile("" : : "r"(frame) : "memory");
	if (levels)
		recurse(levels - 1);
	asm volatile("" : : "r"(frame) : "memory");
}

static void overflow(void)
{
	require(!setrlimit(RLIMIT_STACK, &(struct rlimit) { 8 << 20, 8 << 20 }));
	note_stack_at_fault();
	recurse(UINT_MAX);
}

CASE(stack_overflow)
{
	log_start();
	require(expect_crash(overflow, SIGSEGV, 0)->nr_frames > 10000);
}

static unsigned int seccomp_action;

static __opaque void break_filter(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, seccomp_action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	note_callers();
	require(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
	syscall(SYS_getppid);
	keep_frame();
}

static __opaque void break_strict_mode(void)
{
	note_callers();
	require(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
	syscall(SYS_getppid);
	keep_frame();
}

CASE_IF(seccomp, prctl(PR_GET_SECCOMP) >= 0)
{
	char cause[16];

	log_start();
	expect_crash(break_strict_mode, SIGKILL, SYSCALL_FRAMES);

	thread_body = break_filter;
	seccomp_action = SECCOMP_RET_KILL_PROCESS;
	expect_crash(run_in_thread, SIGSYS, SYSCALL_FRAMES);
	seccomp_action = SECCOMP_RET_TRAP;
	expect_crash(run_in_thread, SIGSYS, SYSCALL_FRAMES);

	/* No signal is sent, and the process lives on. */
	seccomp_action = SECCOMP_RET_KILL_THREAD;
	require(!victim_run(run_in_thread));
	snprintf(cause, sizeof(cause), "signal=%d", SIGSYS);
	expect_report(log_find(victim->tid), cause, SYSCALL_FRAMES);
}
