// SPDX-License-Identifier: GPL-2.0
/*
 * The stack of a uprobe event is that at the probe, not after the probed instruction.
 */
#include "compare.h"
#include "instance.h"
#include "tables.h"
#include "tracer.h"

#define PROBE	"unwind_deferred/probe"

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
	unsigned long address = (unsigned long)probed;
	struct dl_phdr_info object;
	const Elf64_Phdr *segment;
	struct stack stack = {};
	struct trace trace;
	char command[128];

	require(find_object(address, &object));
	segment = find_segment(&object, address);
	snprintf(command, sizeof(command), "%c:" PROBE " /proc/%d/exe:%#lx", kind, getpid(),
		 address - object.dlpi_addr - segment->p_vaddr + segment->p_offset);
	require(!write_file(TRACEFS "/uprobe_events", command));
	undo_later(TRACEFS "/uprobe_events", "-:" PROBE);
	if (tracer == &ftrace_tracer)
		undo_later(INSTANCE "/events/enable", "0");

	if (kind == 'p')
		stack_add(&stack, address, true);

	for (;;) {
		probed();
		if (calls > 1)
			break;
		stack_add(&stack, return_address, false);
		stack_add_callers(&stack);
		tracer->watch(PROBE, NULL, 0);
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
