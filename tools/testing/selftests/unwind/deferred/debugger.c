// SPDX-License-Identifier: GPL-2.0
/*
 * A debugger sets the registers of a stopped task, between an event and its trace.
 *
 * The task stops twice: for SIGUSR1, and in that signal's handler for SIGUSR2. At the
 * second stop it gets the registers of the first, whose frames are still on the stack.
 * One of the two signals comes from a known system call.
 */
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "known_syscall.h"

static int known_signal;

static void send_signal(int sig)
{
	if (sig == known_signal)
		known_syscall(SYS_tgkill, getpid(), gettid(), sig);
	else
		raise(sig);
	fail("the task went on after signal %d", sig);
}

static void handler(int sig)
{
	if (sig == SIGUSR1)
		send_signal(SIGUSR2);
	_exit(KSFT_PASS);
}

static void require_stop(pid_t child, int sig)
{
	int status;

	require(waitpid(child, &status, 0) == child);
	require(WIFSTOPPED(status) && WSTOPSIG(status) == sig);
}

static void trace_second_stop(const struct tracer *tracer, bool with_delivery)
{
	unsigned long regs[128];
	struct iovec iov = { regs, sizeof(regs) };
	pid_t child = fork();
	char filter[16];

	require(child >= 0);
	if (!child) {
		signal(SIGUSR1, handler);
		signal(SIGUSR2, handler);
		require(!ptrace(PTRACE_TRACEME, 0, 0, 0));
		send_signal(SIGUSR1);
	}

	/* ptrace() waits until the task is off its CPU, so this stop's events are over. */
	require_stop(child, SIGUSR1);
	require(!ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &iov));

	/* Not preemptions, which can come anywhere. */
	tracer->watch("sched/sched_switch", "prev_state & 0xff", child);
	snprintf(filter, sizeof(filter), "sig == %d", SIGUSR2);
	if (with_delivery)
		tracer->watch("signal/signal_deliver", filter, child);
	require(!ptrace(PTRACE_CONT, child, 0, SIGUSR1));

	require_stop(child, SIGUSR2);
	require(!ptrace(PTRACE_SETREGSET, child, NT_PRSTATUS, &iov));
	require(!ptrace(PTRACE_CONT, child, 0, SIGUSR2));
	require_child_passed(child);
}

TRACER_CASE(stop_before_new_registers)
{
	known_signal = SIGUSR2;
	trace_second_stop(tracer, false);
	expect_some_known(tracer);
}

/* Both events are in one kernel entry, but they must not share a stack. */
TRACER_CASE(event_after_new_registers)
{
	known_signal = SIGUSR1;
	trace_second_stop(tracer, true);
	expect_some_known(tracer);
}
