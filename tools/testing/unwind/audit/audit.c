// SPDX-License-Identifier: GPL-2.0
/*
 * Check the kernel's stacks of running programs against what those go on to do.
 *
 * Usage: audit [--defer] [--old] [--claims] [--stacks=N] PID
 *
 * It keeps stopping a running descendant of PID for a moment, until SIGTERM or until N stacks have
 * been checked or 2N attempts made.
 * It takes an immediate trace there, or with --defer a deferred one, and asks
 * oracle.c. With --old, the architecture's own walker traces the same instant. One line is printed
 * for each:
 *
 *	tid=ID copy=ID from=US to=US [verdict=WORD returns=N frames=N [old=WORD lost=N]
 *		[reason=N unchecked=N] at=FILE+N]
 *
 * A profiler should leave out the copy, and the thread between those two times, which are
 * CLOCK_MONOTONIC's in microseconds. "returns" is how many frames the oracle knows, and "lost"
 * how many of those only the architecture's walker has. The verdicts are:
 *
 *	unknown	it knows none
 *	wrong	the trace differs from them
 *	short	the trace agrees, but ends before they do
 *	right	the trace has them all
 *
 * With --claims it also samples a thread between the stops, and prints how many stacks that claim
 * to be complete end at each address:
 *
 *	claims=N end=FILE+N
 */
#include <err.h>
#include <signal.h>
#include <stdarg.h>
#include <time.h>

#include "capture.h"
#include "claims.h"
#include "files.h"
#include "oracle.h"
#include "runner.h"

#define PAUSE_US	20000
/* A deferred trace can wait for a second, and its thread then has to get a CPU. */
#define PATIENCE_MS	1500

static struct perf_event_attr switch_event;
static bool defer, with_old, with_claims;
static unsigned long nr_checked, nr_wanted = -1;
static sig_atomic_t done;

/* The selftests' library reports through these two. */
void end_case(int result, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	verrx(1, format, args);
}

void undo_later(const char *path, const char *text)
{
}

static const char *verdict(const struct trace *trace, const struct returns *returns)
{
	for (unsigned int i = 0; i < returns->nr; i++) {
		if (i + 1 == trace->nr)
			return "short";
		if (trace->ip[i + 1] != returns->to[i])
			return "wrong";
	}
	return returns->nr ? "right" : "unknown";
}

static bool has_caller(const struct trace *trace, unsigned long ip)
{
	for (unsigned int i = 1; i < trace->nr; i++) {
		if (trace->ip[i] == ip)
			return true;
	}
	return false;
}

static unsigned int count_lost(const struct trace *trace, const struct trace *old,
			       const struct returns *returns)
{
	unsigned int lost = 0;

	for (unsigned int i = 0; i < returns->nr; i++)
		lost += has_caller(old, returns->to[i]) && !has_caller(trace, returns->to[i]);
	return lost;
}

static bool take_immediate(struct thread *thread, struct trace *trace)
{
	struct capture capture;
	bool found;

	capture_open_immediate(&capture, switch_event, NULL, thread->tid);
	found = thread_stop_again(thread) && capture_read(&capture, trace);
	capture_close(&capture);
	return found;
}

static bool take_old(struct thread *thread, struct trace *trace)
{
	bool found;

	set_sysctl(SYSCTL_IMMEDIATE, "0");
	found = take_immediate(thread, trace);
	set_sysctl(SYSCTL_IMMEDIATE, "1");
	return found;
}

/* The trace comes on the thread's way back to its code. */
static bool take_deferred_and_release(struct thread *thread, struct trace *trace)
{
	struct capture capture;
	uint64_t head;
	bool found;

	capture_open(&capture, switch_event, NULL, thread->tid);
	capture.among_others = true;
	found = thread_stop_again(thread);
	head = capture.ring->data_head;
	thread_release(thread);

	for (int i = 0; found && i < PATIENCE_MS && capture.ring->data_head == head; i++)
		usleep(1000);

	/* What has come so far may be only the end event. */
	usleep(5000);
	found = found && capture_read(&capture, trace);
	capture_close(&capture);

	/*
	 * If another tracer has had the stop's trace first, this one is from a later moment.
	 * That can be at the same instruction, under other callers.
	 */
	return found && !capture.missed_own;
}

static long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void audit_thread(pid_t tid)
{
	const long from = microseconds();
	static struct trace trace, old;
	const struct mapping *found;
	struct mapping text = {};
	struct returns returns;
	struct thread thread;
	bool ok;

	if (!thread_stop(&thread, tid))
		return;

	found = thread_mapping(&thread, thread.regs.of[REG_IP]);
	if (found)
		text = *found;

	watch_returns(&thread, &returns);
	ok = thread_stop_again(&thread) && (!with_old || take_old(&thread, &old));
	if (ok && defer) {
		ok = take_deferred_and_release(&thread, &trace);
	} else {
		ok = ok && take_immediate(&thread, &trace);
		thread_release(&thread);
	}

	printf("tid=%d copy=%d from=%ld to=%ld", tid, thread.child, from, microseconds());
	if (ok && trace.nr && trace.ip[0] == thread.regs.of[REG_IP]) {
		nr_checked += returns.nr > 0;
		printf(" verdict=%s returns=%u frames=%u", verdict(&trace, &returns), returns.nr,
		       trace.nr);
		if (with_old)
			printf(" old=%s lost=%u", verdict(&old, &returns),
			       count_lost(&trace, &old, &returns));
		if (defer)
			printf(" reason=%d unchecked=%u", __builtin_ctz(trace.end.reason),
			       trace.end.unchecked);
		printf(" at=%s+%#lx", text.name,
		       thread.regs.of[REG_IP] - text.start + text.offset);
	}
	printf("\n");
}

static void finish(int sig)
{
	done = true;
}

int main(int argc, char **argv)
{
	struct perf_event_attr kept;
	pid_t root = atoi(argv[argc - 1]);

	for (int i = 1; i < argc - 1; i++) {
		if (!strcmp(argv[i], "--defer"))
			defer = true;
		else if (!strcmp(argv[i], "--old"))
			with_old = true;
		else if (!strcmp(argv[i], "--claims"))
			with_claims = true;
		else if (sscanf(argv[i], "--stacks=%lu", &nr_wanted) != 1)
			root = 0;
	}
	if (root <= 0)
		errx(2, "usage: audit [--defer] [--old] [--claims] [--stacks=N] PID");

	signal(SIGTERM, finish);
	signal(SIGINT, finish);
	capture_init();
	switch_event = tracepoint_event("sched/sched_switch");

	/* Never closed, so that the kernel sets up and takes down nothing for each trace. */
	kept = switch_event;
	kept.sample_type = PERF_SAMPLE_CALLCHAIN;
	kept.defer_callchain = defer;
	kept.disabled = 1;
	open_event(kept, 0);

	/* The oracle learns little of some programs, so the attempts are limited too. */
	for (unsigned long attempts = 0;
	     !done && nr_checked < nr_wanted && attempts / 2 < nr_wanted && !kill(root, 0);
	     attempts++) {
		const unsigned int pause = PAUSE_US / 2 + rand() % PAUSE_US;
		pid_t tid = with_claims ? pick_running_thread(root) : 0;

		if (tid)
			sample_claims(tid, pause);
		/* This also gets a thread away from where it was just stopped. */
		usleep(tid ? pause / 10 : pause);

		tid = pick_running_thread(root);
		if (tid)
			audit_thread(tid);
	}
	return 0;
}
