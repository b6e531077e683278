/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What to expect at every instruction of code whose tables are wrong or missing, where it does not
 * matter which method finds a frame.
 */
#ifndef UNWIND_STEPPED_H
#define UNWIND_STEPPED_H

#include "shape.h"
#include "stepper.h"

static unsigned int deepest_step;
static bool is_warm;

static __maybe_unused void check_whole(const struct trace *trace, const struct stack *stack,
				       unsigned int depth)
{
	struct trace compared = *trace;

	/* A stepped task does not earn enough for its immediate traces to read all new code. */
	if (!is_warm)
		compared.twin = NULL;
	compare_frames(&compared, stack, stack->nr);
	if (depth > deepest_step)
		deepest_step = depth;
}

static __maybe_unused void check_complete(const struct trace *trace, const struct stack *stack,
					  unsigned int depth)
{
	check_whole(trace, stack, depth);
	if (!claims_complete(trace))
		mismatch(trace, stack, "the stack is whole, but does not say so");
}

/* A frame pointer may take over, and pass over a caller. Then the trace must not claim more. */
static __maybe_unused void check_no_false_claim(const struct trace *trace,
						const struct stack *stack,
						unsigned int depth)
{
	unsigned int at = 0;

	if (trace->has_end && claims_complete(trace) && trace->nr != stack->nr)
		mismatch(trace, stack, "the trace claims to be complete");
	if (trace->twin)
		check_no_false_claim(trace->twin, stack, depth);

	for (unsigned int i = 0; i < trace->nr; i++, at++) {
		while (at < stack->nr && stack->frames[at].ip != trace->ip[i])
			at++;
		if (at >= stack->nr)
			mismatch(trace, stack, "wrong frame");
	}
	if (depth > deepest_step)
		deepest_step = depth;
}

/* Step through @subject, which gets @depth frames deep. The second time, its rules are cached. */
static __maybe_unused void step_twice(void (*subject)(void), step_fn *check, unsigned int depth)
{
	/* This binds its symbols. */
	subject();

	for (int round = 0; round < 2; round++) {
		deepest_step = 0;
		is_warm = round;
		step_through(subject, check);
		require(deepest_step >= depth);
	}
}

#endif /* UNWIND_STEPPED_H */
