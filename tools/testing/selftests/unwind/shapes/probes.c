// SPDX-License-Identifier: GPL-2.0
/*
 * Uprobes, which hide an instruction, and uretprobes, which hide a return address.
 */
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>

#include "files.h"
#include "shape.h"
#include "stepper.h"

static void watch_probes(void)
{
	capture_open(&trap_capture, tracepoint_event(PROBE_EVENT), NULL, 0);
}

static __opaque void note_own_stack(int sig)
{
	if (sig)
		note_trampoline(__builtin_return_address(0));
	stack_add(&trap_stack, (unsigned long)note_own_stack, true);
	stack_add_callers(&trap_stack);
	keep_frame();
}

CASE(uprobe_at_entry)
{
	add_uprobe('p', note_own_stack);
	watch_probes();
	note_own_stack(0);
	expect_own(2);
}

CASE(uprobe_at_entry_of_handler)
{
	add_uprobe('p', note_own_stack);
	watch_probes();
	signal(SIGUSR1, note_own_stack);
	raise(SIGUSR1);
	require(expect_own(2)->end.steps[SIGNAL] == 1);
}

/* See OWN_PROLOGUES_WORK in steps.c. */
#if !defined(__s390x__) || !defined(BUILD_FP)
static unsigned long instructions[64], return_address;
static unsigned int nr_instructions;

static __opaque long identity(long n)
{
	return n;
}

static __opaque void straight(void)
{
	long size = identity(100);

	escape(alloca(size));
	escape(identity(1) + size);
}

static void note_instruction(const struct trace *trace, const struct stack *stack,
			     unsigned int depth)
{
	if (depth > 1)
		return;
	require(nr_instructions < ARRAY_SIZE(instructions));
	instructions[nr_instructions++] = stack->frames[0].ip;
	return_address = stack->frames[1].ip;
}

/* Without tables the kernel goes by the neighbouring instructions, so leave it those. */
static void probe_every_other_instruction(unsigned int first)
{
	struct stack stack = {};
	struct trace trace;

	step_through(straight, note_instruction);
	require(nr_instructions > 8);
	for (unsigned int i = first; i < nr_instructions; i += 2)
		add_uprobe('p', (void *)instructions[i]);

	stack_add(&stack, 0, true);
	stack_add(&stack, return_address, false);
	call_subject(straight, watch_probes, &stack);

	for (unsigned int i = first; i < nr_instructions; i += 2) {
		stack.frames[0].ip = instructions[i];
		require(method_at(instructions[i]) == BUILD_METHOD);
		require(capture_read(&trap_capture, &trace));
		compare_trace(&trace, &stack, stack.nr, END_OUTERMOST);
	}
}

CASE(uprobe_at_even_instructions)
{
	probe_every_other_instruction(0);
}

CASE(uprobe_at_odd_instructions)
{
	probe_every_other_instruction(1);
}
#endif

#ifdef __x86_64__
extern const char long_nop[] __attribute__((__visibility__("hidden")));

static __opaque void pass_long_nop(void)
{
	trap_stack.nr = 0;
	stack_add(&trap_stack, (unsigned long)long_nop, true);
	stack_add_callers(&trap_stack);
	asm volatile(".balign 16; long_nop: .byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
}

/* After the first hit, the breakpoint becomes a call to a trampoline. */
CASE(uprobe_optimized)
{
	add_uprobe('p', long_nop);
	watch_probes();
	for (int i = 0; i < 3; i++) {
		pass_long_nop();
		expect_own(2);
	}
	require(long_nop[0] != (char)0xcc && long_nop[0] != 0x66);
}
#endif

static __opaque void inner(void)
{
	hit();
	keep_frame();
}

/* Its probe and that of inner() share one return address. */
static __opaque void jump_to_inner(void)
{
	inner();
}

static __opaque void outer(void)
{
	jump_to_inner();
	keep_frame();
}

static jmp_buf way_out;

static __opaque void abandoned(void)
{
	longjmp(way_out, 1);
}

static __opaque void jump_and_hit(void)
{
	if (!setjmp(way_out))
		abandoned();
	hit();
	keep_frame();
}

static void handler(int sig)
{
	note_trampoline(__builtin_return_address(0));
	inner();
	keep_frame();
}

static int return_counter;

static void count_returns(void)
{
	return_counter = open_event(tracepoint_event(PROBE_EVENT), 0);
}

static void expect_under_uretprobes(void (*subject)(void), uint64_t returns)
{
	uint64_t count;

	trap_rehearse(subject, count_returns);
	expect_own(2);
	require(read(return_counter, &count, sizeof(count)) > 0 && count == returns);
}

CASE(under_nested_uretprobes)
{
	add_uprobe('r', outer);
	add_uprobe('r', jump_to_inner);
	add_uprobe('r', inner);
	add_uprobe('r', hit);
	expect_under_uretprobes(outer, 4);
}

CASE(after_longjmp_past_uretprobe)
{
	add_uprobe('r', jump_and_hit);
	add_uprobe('r', abandoned);
	expect_under_uretprobes(jump_and_hit, 1);
}

CASE(uretprobes_around_signal)
{
	signal(SIGUSR1, handler);
	add_uprobe('r', raise_usr1);
	add_uprobe('r', handler);
	add_uprobe('r', inner);
	expect_under_uretprobes(raise_usr1, 3);
}

static void watch_probes_instead(void)
{
	capture_close(&trap_capture);
	watch_probes();
}

/* Each trace starts at the return address, so it is one frame shorter than the last. */
CASE(at_uretprobes)
{
	struct stack *stack = &trap_stack;
	struct trace trace;

	add_uprobe('r', hit);
	add_uprobe('r', inner);
	add_uprobe('r', outer);
	trap_rehearse(outer, watch_probes_instead);

	for (int i = 0; i < 3; i++) {
		stack_drop_innermost(stack);
		require(capture_read(&trap_capture, &trace));
		compare_trace(&trace, stack, stack->nr, END_OUTERMOST);
	}
}
