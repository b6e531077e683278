/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For the files that are compiled once for each build. builds.mk defines one
 * of BUILD_FP, BUILD_CODE, BUILD_SFRAME (as the version) and BUILD_EH_FRAME.
 */
#ifndef UNWIND_SHAPE_H
#define UNWIND_SHAPE_H

#include <signal.h>
#include <time.h>

#include "runner.h"
#include "tables.h"
#include "trap.h"

#if defined(BUILD_FP) || defined(BUILD_CODE)
#define BUILD_METHOD	FP
#elif defined(BUILD_SFRAME)
#define BUILD_METHOD	SFRAME
#else
#define BUILD_METHOD	EH_FRAME
#endif

/* Every shape goes through the immediate path too, unless its case says otherwise. */
static void __attribute__((__constructor__)) prepare_shapes(void)
{
	capture_twins = true;
	trap_versus_old = true;
	run_from_own_copy();
}

/* Makes the compiler believe that @object is read and written. */
#define escape(object)	({ asm volatile("" : : "r"(object) : "memory"); })

/* The event, from a frame of its own. */
static __opaque __maybe_unused void hit(void)
{
	trap_here();
}

/* The event, below @levels + 1 frames of this function. */
static __opaque __maybe_unused void descend(unsigned int levels)
{
	if (levels)
		descend(levels - 1);
	else
		hit();
	keep_frame();
}

static __opaque __maybe_unused void raise_usr1(void)
{
	raise(SIGUSR1);
	keep_frame();
}

/* Neither call waits for a stable clock, which a stepped task would never see. */
static __opaque __maybe_unused void call_vdso(void)
{
	struct timespec time;

	clock_getres(CLOCK_MONOTONIC, &time);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
}

/* Without tables, a step is the frame pointer's if that happens to be right. */
static inline unsigned int own_steps(const struct trace *trace)
{
	const enum method own = BUILD_METHOD;

	return trace->end.shadow_stack + trace->end.steps[own] +
	       (own == FP ? trace->end.steps[CODE] : 0);
}

/* The trace is complete, and the build's method gave at least @steps of it. */
static inline const struct trace *expect_own(unsigned int steps)
{
	const struct trace *trace = expect_complete();

	if (own_steps(trace) < steps)
		mismatch(trace, &trap_stack, "the build's method was not used");
	return trace;
}

/*
 * Rules that were just decoded and rules from the cache take different paths. An
 * immediate trace comes first and fills the cache, so it gets a cold start of its own.
 */
static __opaque __maybe_unused void cold_and_warm(void (*shape)(void), unsigned int steps)
{
	const struct trace *warm;
	unsigned int cold_misses;

	forget_own_rules();
	trap_watch_deferred();
	shape();
	cold_misses = expect_own(steps)->end.misses;
	shape();
	warm = expect_own(steps);
	require(warm->end.misses < cold_misses || warm->end.shadow_stack == warm->nr - 1);

	capture_close(&trap_capture);
	forget_own_rules();
	trap_watch();
	for (int i = 0; i < 2; i++) {
		shape();
		expect_own(steps);
	}
}

/* A case whose body causes one event, under @steps frames of this build, its own included. */
#define SHAPE(id, steps)					\
	static void shape_##id(void);				\
	CASE(id)						\
	{							\
		cold_and_warm(shape_##id, (steps) + 1);		\
	}							\
	static __opaque void shape_##id(void)

#endif /* UNWIND_SHAPE_H */
