// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel entries that do not simply return to where they came from.
 */
#include <signal.h>

#include "known_syscall.h"
#include "subject.h"

static void call_exit(void)
{
	known_syscall(SYS_exit_group, KSFT_PASS, 0, 0);
}

TRACER_CASE(exit_group)
{
	struct subject subject = subject_start(call_exit, false);

	watch_syscall(tracer, SYS_exit_group, subject.tid);
	subject_finish(&subject);
	expect_next_known(tracer);
}

/* This event fires with PF_EXITING set, so the trace cannot wait, but it has no need to. */
CASE(ftrace_process_exit)
{
	struct subject subject = subject_start(call_exit, false);

	ftrace_tracer.watch("sched/sched_process_exit", NULL, subject.tid);
	subject_finish(&subject);
	expect_next_known(&ftrace_tracer);
}

static void call_exec(void)
{
	static const char * const argv[] = { "true", NULL };

	known_syscall(SYS_execve, (long)"/bin/true", (long)argv, 0);
	fail("execve: %m");
}

TRACER_CASE(exec)
{
	struct subject subject = subject_start(call_exec, false);
	struct trace trace;

	watch_syscall(tracer, SYS_execve, subject.tid);
	tracer->watch("sched/sched_process_exec", NULL, subject.tid);
	subject_finish(&subject);

	expect_next_known(tracer);

	/* The new program is at its first instruction, and has no callers. */
	require(tracer->read(&trace));
	require(trace.nr == 1);
}

TRACER_CASE(exec_from_thread)
{
	struct subject subject = subject_start(call_exec, true);

	watch_syscall(tracer, SYS_execve, subject.tid);
	subject_finish(&subject);
	expect_next_known(tracer);
}

static unsigned long trampoline;

static void handler(int sig, siginfo_t *info, void *context)
{
	trampoline = (unsigned long)__builtin_return_address(0);
}

static void take_signal(void)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO };

	require(!sigaction(SIGUSR1, &action, NULL));
	require(!known_syscall(SYS_tgkill, getpid(), gettid(), SIGUSR1));
}

TRACER_CASE(sigreturn)
{
	struct trace trace;

	watch_syscall(tracer, SYS_rt_sigreturn, 0);
	take_signal();

	require(tracer->read(&trace));
	expect_known(&trace, 1);
	require(trace.ip[0] - trampoline <= 16);
}

TRACER_CASE(signal_delivery)
{
	tracer->watch("signal/signal_deliver", NULL, 0);
	take_signal();
	expect_next_known(tracer);
}

/* get_signal() runs the callbacks between the two events. */
TRACER_CASE(event_after_callback)
{
	watch_syscall(tracer, SYS_tgkill, 0);
	tracer->watch("signal/signal_deliver", NULL, 0);
	take_signal();

	expect_next_known(tracer);
	expect_next_known(tracer);
}

/* Wait for a child on the same CPU, so that both the task and its FPU are switched out. */
static void expect_event_of_sleep(const struct tracer *tracer, const char *event)
{
	stay_on_cpu();
	tracer->watch(event, NULL, 0);

	/* On a loaded machine, a child can be gone before its parent waits. */
	for (int i = 0; i < 5; i++) {
		pid_t child = fork();

		if (!child)
			_exit(usleep(20 * 1000));
		require(known_syscall(SYS_wait4, child, 0, 0) == child);
	}
	expect_some_known(tracer);
}

TRACER_CASE(scheduler)
{
	expect_event_of_sleep(tracer, "sched/sched_switch");
}

#ifdef __x86_64__
/* The FPU is reloaded after the last chance to run task work. */
TRACER_CASE(event_after_exit_work)
{
	expect_event_of_sleep(tracer, "x86_fpu/x86_fpu_regs_activated");
}
#endif
