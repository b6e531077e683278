// SPDX-License-Identifier: GPL-2.0
/*
 * The stack of a uprobe event is that at the probe, not after the probed instruction. And
 * a timer that fires while uprobes is at work sees none of its detours.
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

#define TIMER_SAMPLES	1000

static bool ends_with(const struct trace *trace, const struct stack *stack)
{
	for (unsigned int i = 1; i <= stack->nr; i++) {
		if (i > trace->nr || trace->ip[trace->nr - i] != stack->frames[stack->nr - i].ip)
			return false;
	}
	return true;
}

/* Return: how many samples in the kernel lack this function's callers, while it calls @fn. */
static __opaque unsigned int count_broken_under_probe(void (*fn)(void))
{
	const struct perf_event_attr timer = {
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.sample_period	= 1000 * 1000,
		.exclude_user	= 1,
	};
	unsigned int seen = 0, broken = 0;
	struct capture capture;
	struct stack stack = {};
	struct trace trace;
	int probe;

	stack_add_callers(&stack);
	add_uprobe('p', fn);
	probe = open_event(tracepoint_event(PROBE_EVENT), 0);
	capture_open_immediate(&capture, timer, NULL, 0);

	while (seen < TIMER_SAMPLES) {
		fn();
		if (capture_read(&capture, &trace)) {
			seen++;
			broken += !ends_with(&trace, &stack);
		}
	}

	capture_close(&capture);
	close(probe);
	ksft_print_msg("%u of %u stacks are broken\n", broken, seen);
	return broken;
}

/* Its first instruction is one that no architecture emulates. */
static __opaque void stepped(void)
{
	asm volatile("" : : "r"(calls));
}

CASE(timer_beside_stepped_probe)
{
	require(!count_broken_under_probe(stepped));
}

#ifdef __x86_64__
void starts_with_push(void);
asm(".pushsection .text; starts_with_push: .cfi_startproc;"
	"push %rbx; .cfi_adjust_cfa_offset 8; pop %rbx; .cfi_adjust_cfa_offset -8; ret;"
	".cfi_endproc; .popsection");

/*
 * The address past the breakpoint is that past the push. The timer can also fire between the
 * two stores that emulate the push, which no trace can tell.
 */
CASE(timer_beside_probed_push)
{
	require(count_broken_under_probe(starts_with_push) <= TIMER_SAMPLES / 100);
}
#endif
