// SPDX-License-Identifier: GPL-2.0
/*
 * The stack of a uprobe event is that at the probe, not after the probed instruction.
 */
#include "compare.h"
#include "instance.h"
#include "objects.h"
#include "tracer.h"

static unsigned long return_address;
static unsigned int calls;

static __opaque void note_return_address(void)
{
	return_address = (unsigned long)__builtin_return_address(0);
	calls++;
}

/* One jump, which x86 and arm64 emulate, so that the task has left by the exit work. */
static __opaque void probed(void)
{
	note_return_address();
}

/* Call probed() twice from one place: to learn the stack, and under the probe. */
static __opaque void expect_probe(const struct tracer *tracer, char kind)
{
	struct stack stack = {};
	struct trace trace;

	add_uprobe(kind, probed);
	if (tracer == &ftrace_tracer)
		undo_later(INSTANCE "/events/enable", "0");

	if (kind == 'p')
		stack_add(&stack, (unsigned long)probed, true);

	for (;;) {
		probed();
		if (calls > 1)
			break;
		stack_add(&stack, return_address, false);
		stack_add_callers(&stack);
		tracer->watch(PROBE_EVENT, NULL, 0);
	}

	require(tracer->read(&trace));
	compare_frames(&trace, &stack, stack.nr);
}

TRACER_CASE(uprobe)
{
	expect_probe(tracer, 'p');
}

TRACER_CASE(uretprobe)
{
	expect_probe(tracer, 'r');
}
