// SPDX-License-Identifier: GPL-2.0
/*
 * Traces that end because something ran out.
 */
#include <fcntl.h>
#include <signal.h>

#include "cgroup.h"
#include "files.h"
#include "shape.h"

CASE(deeper_than_the_kernel_traces)
{
	unsigned int levels;

	set_sysctl(SYSCTL_MAX_STACK, "1000");
	trap_watch_deferred();
	descend(0);
	levels = MAX_TRACE_FRAMES - expect_complete()->nr;

	descend(levels);
	require(expect_complete()->nr == MAX_TRACE_FRAMES);
	descend(levels + 1);
	expect_cut(MAX_TRACE_FRAMES, END_DEPTH);
}

/* Only perf's own limit holds for an immediate trace. */
CASE(immediate_deeper_than_deferred)
{
	set_sysctl(SYSCTL_MAX_STACK, "1000");
	trap_watch_immediate();
	descend(MAX_TRACE_FRAMES + 50);
	compare_frames(trap_trace(), &trap_stack, trap_stack.nr);
}

CASE(deeper_than_the_sysctl_allows)
{
	set_sysctl(SYSCTL_MAX_STACK, "20");
	trap_watch();
	descend(50);
	compare_frames(trap_trace(), &trap_stack, 20);
}

CASE(deeper_than_the_event_asks_for)
{
	struct perf_event_attr attr = tracepoint_event("signal/signal_generate");

	attr.sample_max_stack = 10;
	trap_set();
	capture_open(&trap_capture, attr, NULL, 0);
	descend(50);
	compare_frames(trap_trace(), &trap_stack, 10);
}

#define MAX_SIGNAL_FRAMES	64

static unsigned int signals_left;

static void signal_again(int sig)
{
	note_trampoline(__builtin_return_address(0));
	if (--signals_left)
		kill(getpid(), sig);
	else
		hit();
	keep_frame();
}

/* Signal frames can lead in a circle, so the kernel crosses only so many. */
CASE(too_many_signal_frames)
{
	const struct sigaction action = { .sa_handler = signal_again, .sa_flags = SA_NODEFER };
	const struct trace *trace;

	set_sysctl(SYSCTL_MAX_STACK, "1000");
	require(!sigaction(SIGUSR1, &action, NULL));
	trap_watch();

	signals_left = MAX_SIGNAL_FRAMES;
	raise(SIGUSR1);
	require(expect_complete()->end.steps[SIGNAL] == MAX_SIGNAL_FRAMES);

	signals_left = MAX_SIGNAL_FRAMES + 1;
	raise(SIGUSR1);
	trace = trap_trace();
	compare_trace(trace, &trap_stack, trace->nr, END_LIMIT);
	require(trace->end.steps[SIGNAL] == MAX_SIGNAL_FRAMES);
}

/* A call in a row of its own, which the kernel has to decode apart from the others. */
#define CALL_IN_NEW_ROW(level)						\
	case level:							\
		asm volatile(".cfi_escape 0");				\
		slow_to_decode(level - 1);				\
		asm volatile("" : : "r"(level));			\
		break

/* Each of its rows comes after 400 KiB of DW_CFA_nop. */
static __opaque void slow_to_decode(int levels)
{
	asm volatile(".rept 25600; .cfi_escape 0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0; .endr");

	switch (levels) {
	CALL_IN_NEW_ROW(10);
	CALL_IN_NEW_ROW(9);
	CALL_IN_NEW_ROW(8);
	CALL_IN_NEW_ROW(7);
	CALL_IN_NEW_ROW(6);
	CALL_IN_NEW_ROW(5);
	CALL_IN_NEW_ROW(4);
	CALL_IN_NEW_ROW(3);
	CALL_IN_NEW_ROW(2);
	CALL_IN_NEW_ROW(1);
	default:
		hit();
		keep_frame();
	}
}

/* The second trace goes on from what the first has decoded. */
CASE(tables_built_to_be_slow)
{
	const struct trace *trace;

	use_fresh_copy(slow_to_decode);
	use_only_tables();
	trap_watch_deferred();
	slow_to_decode(10);
	trace = trap_trace();
	compare_trace(trace, &trap_stack, trace->nr, END_LIMIT);
	require(trace->nr > 5);

	slow_to_decode(10);
	expect_complete();
}

/* This program has frame pointers, so a spent budget costs none of its frames. */
CASE(frame_pointers_stand_in_for_slow_tables)
{
	const struct trace *trace;

	for (int immediate = 0; immediate < 2; immediate++) {
		use_fresh_copy(slow_to_decode);
		if (immediate)
			trap_watch_immediate();
		else
			trap_watch_deferred();

		slow_to_decode(10);
		trace = trap_trace();
		if (right_frames(trace, &trap_stack) < frames_up_to_libc(&trap_stack))
			mismatch(trace, &trap_stack, "frame pointers alone would do better");
	}
}

/* No architecture has a part in this, so one is enough. */
#ifdef __x86_64__
static void trace_in_full_cgroup(void)
{
	int way_out = open(CGROUPS "/cgroup.procs", O_WRONLY);

	/* Room for a few page faults. A trace needs none of its own. */
	require(!write_file(CGROUP "/memory.max", "32K"));
	trap_rehearse(hit, cgroup_enter);
	require(write(way_out, "0", 1) == 1);
	expect_complete();
}

CASE(full_memory_cgroup)
{
	pid_t child;

	cgroup_create();
	child = fork();
	if (!child) {
		trace_in_full_cgroup();
		_exit(KSFT_PASS);
	}
	require_child_passed(child);
	cgroup_remove();
}
#endif
