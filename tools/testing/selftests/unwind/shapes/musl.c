// SPDX-License-Identifier: GPL-2.0
/*
 * musl has neither tables nor frame pointers, not even for its signal trampoline.
 * Tables alone must reach its first frame in libc, past any signal frames.
 */
#include <pthread.h>

#include "shadow.h"
#include "shape.h"

static void (*subject)(void);

static void *thread_main(void *unused)
{
	note_caller();
	shadow_watch();
	subject();
	keep_frame();
	return NULL;
}

static const struct trace *trace_thread(void (*function)(void))
{
	const struct trace *trace;
	pthread_t thread;

	use_only_tables();
	subject = function;
	require(!pthread_create(&thread, NULL, thread_main, NULL));
	require(!pthread_join(thread, NULL));

	trace = trap_trace();
	compare_trace(trace, &shadow, shadow.nr, END_NO_INFO);
	require(trace->end.steps[BUILD_METHOD] + trace->end.steps[SIGNAL] == shadow.nr - 1);
	return trace;
}

/* The shadow ends in the function that musl starts threads with. clone() has called that. */
CASE(musl_by_its_code)
{
	struct trace trace;
	pthread_t thread;

	subject = shadow_call_hit;
	require(!pthread_create(&thread, NULL, thread_main, NULL));
	require(!pthread_join(thread, NULL));

	trace = *trap_trace();
	if (right_frames(&trace, &shadow) != shadow.nr || trace.nr != shadow.nr + 1 ||
	    trace.end.reason != END_OUTERMOST || trace.end.unchecked)
		mismatch(&trace, &shadow, "this does not end in clone()");
}

CASE(musl_plain)
{
	trace_thread(shadow_call_hit);
}

static void handler(int sig, siginfo_t *info, void *context)
{
	note_interrupted(context);
	note_caller();
	shadow_call_hit();

	/* Not back to the instruction, which would only fault again. */
	pthread_exit(NULL);
}

static __opaque void get_interrupted(void)
{
	const struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO };
	char *page = interrupting_page(NULL, 0);

	note_caller();
	require(!sigaction(SIGBUS, &action, NULL));
	*page = 1;
	keep_frame();
}

CASE(musl_signal)
{
	require(trace_thread(get_interrupted)->end.steps[SIGNAL] == 1);
}
