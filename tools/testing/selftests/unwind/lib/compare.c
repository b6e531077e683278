// SPDX-License-Identifier: GPL-2.0
#include "compare.h"
#include "runner.h"
#include "tables.h"

#define MAX_PRINTED_FRAMES	24

static const char * const reason_names[] = {
	"outermost", "no_info", "bad_table", "bad_frame", "fault", "depth", "limit", "no_memory",
	"not_resident",
};

/* Return: the method that leads from frame @i to the next. */
static enum method method_from(const struct stack *stack, unsigned int i)
{
	if (i + 1 < stack->nr && stack->frames[i + 1].interrupted)
		return SIGNAL;
	return method_at(stack->frames[i].ip - !stack->frames[i].interrupted);
}

static void print_frame(const struct trace *trace, const struct stack *stack, unsigned int i)
{
	unsigned long long got = i < trace->nr ? trace->ip[i] : 0;
	unsigned long right = i < stack->nr ? stack->frames[i].ip : 0;
	struct dl_phdr_info object = { .dlpi_name = "" };

	find_object(right, &object);
	ksft_print_msg("%3u %16llx %c %16lx %-8s %s+%#lx\n", i, got, got == right ? ' ' : '!',
		       right, right ? method_names[method_from(stack, i)] : "", object.dlpi_name,
		       right - (unsigned long)object.dlpi_addr);
}

void mismatch(const struct trace *trace, const struct stack *stack, const char *what)
{
	unsigned int total = trace->nr > stack->nr ? trace->nr : stack->nr;
	const unsigned int *steps = trace->end.steps;
	unsigned int first = 0;

	/* In a long stack, go to where the two part. */
	while (first + MAX_PRINTED_FRAMES < total &&
	       trace->ip[first + 4] == stack->frames[first + 4].ip)
		first++;

	ksft_print_msg("    %16s   %16s\n", trace->deferred ? "deferred" : "immediate", "right");
	for (unsigned int i = first; i < total && i < first + MAX_PRINTED_FRAMES; i++)
		print_frame(trace, stack, i);

	if (trace->has_end)
		ksft_print_msg("%s, %u frames: sframe=%u eh_frame=%u code=%u fp=%u signal=%u\n",
			       reason_names[__builtin_ctz(trace->end.reason) %
					    ARRAY_SIZE(reason_names)],
			       trace->end.frames, steps[SFRAME], steps[EH_FRAME], steps[CODE],
			       steps[FP], steps[SIGNAL]);
	fail("%s", what);
}

unsigned int right_frames(const struct trace *trace, const struct stack *stack)
{
	unsigned int i = 0;

	while (i < trace->nr && i < stack->nr && trace->ip[i] == stack->frames[i].ip)
		i++;
	return i;
}

void compare_frames(const struct trace *trace, const struct stack *stack, unsigned int frames)
{
	if (!frames || frames > stack->nr)
		mismatch(trace, stack, "the other tracer has too few frames to compare");

	for (unsigned int i = 0; i < frames && i < trace->nr; i++) {
		if (trace->ip[i] != stack->frames[i].ip)
			mismatch(trace, stack, "wrong frame");
	}
	if (trace->nr != frames)
		mismatch(trace, stack, trace->nr < frames ? "too few frames" : "too many frames");

	if (trace->twin)
		compare_frames(trace->twin, stack, frames);
}

void compare_trace(const struct trace *trace, const struct stack *stack, unsigned int frames,
		   unsigned int reasons)
{
	unsigned int steps[NR_METHODS] = {};

	if (!trace->has_end)
		mismatch(trace, stack, "the callchain has no end event");
	compare_frames(trace, stack, frames);

	if (trace->end.frames != frames || trace->end.ip != trace->ip[frames - 1])
		mismatch(trace, stack, "the end event is not about this trace");
	if (!(trace->end.reason & reasons))
		mismatch(trace, stack, "wrong end reason");

	/* A shadow stack gives the last frames. */
	for (unsigned int i = 0; i + 1 + trace->end.shadow_stack < frames; i++)
		steps[method_from(stack, i)]++;

	/* No table tells which of these two it is. */
	if (method_is_on(CODE)) {
		steps[CODE] = trace->end.steps[CODE];
		steps[FP] -= steps[CODE];
	}
	if (memcmp(steps, trace->end.steps, sizeof(steps)))
		mismatch(trace, stack, "wrong method");
}

void compare_up_to_libc(const struct trace *trace, const struct stack *stack)
{
	if (right_frames(trace, stack) < frames_up_to_libc(stack))
		mismatch(trace, stack, "this is not the whole chain of frame pointers");
}

static bool has_frame(const struct trace *trace, unsigned long ip)
{
	for (unsigned int i = 0; i < trace->nr; i++) {
		if (trace->ip[i] == ip)
			return true;
	}
	return false;
}

void compare_with_old(const struct trace *trace, const struct trace *old, const struct stack *stack)
{
	unsigned int at = 0;

	/* It may pass over frames. Once it has one that is not there, the rest is chance. */
	for (unsigned int i = 0; i < old->nr; i++, at++) {
		while (at < stack->nr && stack->frames[at].ip != old->ip[i])
			at++;
		if (at >= stack->nr)
			break;
		if (!has_frame(trace, old->ip[i]))
			mismatch(trace, stack, "the plain walk of frame pointers gets further");
	}

	if (trace->twin)
		compare_with_old(trace->twin, old, stack);
}
