// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "runner.h"
#include "stepper.h"
#include "tracee.h"

static void push(struct stack *stack, unsigned long ip, bool interrupted)
{
	stack_add(stack, 0, false);
	memmove(stack->frames + 2, stack->frames + 1, (stack->nr - 2) * sizeof(struct frame));
	stack->frames[1] = (struct frame) { ip, interrupted };
}

static void pop(struct stack *stack)
{
	stack->nr--;
	memmove(stack->frames + 1, stack->frames + 2, (stack->nr - 1) * sizeof(struct frame));
}

/*
 * If @ip is a return address, leave the frames up to it: several, after a switch of contexts. A
 * handler may pass through the address that it has interrupted, without having returned.
 */
static void return_to(struct stack *stack, unsigned long ip)
{
	for (unsigned int i = 1; i < stack->nr; i++) {
		if (i > 1 && stack->frames[i].interrupted)
			return;
		if (stack->frames[i].ip == ip) {
			while (i--)
				pop(stack);
			return;
		}
	}
}

/*
 * Go to the next instruction, and keep @stack up to date.
 * Return: whether that is a handler's first, where the child stops without SIGTRAP.
 */
static bool advance(pid_t child, struct cpu *cpu, struct stack *stack)
{
	const struct cpu before = *cpu;
	int sig = tracee_step(child, 0);

	*cpu = tracee_cpu(child);
	if (sig != SIGTRAP) {
		push(stack, cpu->ip, true);
		require(tracee_step(child, sig) == SIGTRAP);
		*cpu = tracee_cpu(child);
		push(stack, cpu->ra, false);
	} else if (made_call(&before, cpu)) {
		push(stack, cpu->ra, false);
	} else {
		return_to(stack, cpu->ip);
	}
	stack->frames[0].ip = cpu->ip;
	return sig != SIGTRAP;
}

static bool read_newest(struct capture *capture, struct trace *trace)
{
	bool found = false;

	while (capture_read(capture, trace))
		found = true;
	return found;
}

__opaque void call_subject(void (*subject)(void), void (*before)(void), struct stack *callers)
{
	stack_add_callers(callers);
	before();
	subject();
	keep_frame();
}

static void await_tracer(void)
{
	require(!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	raise(SIGSTOP);
}

unsigned int step_through(void (*subject)(void), step_fn *visit)
{
	unsigned int outside, count = 0;
	struct capture capture;
	struct stack *stack;
	struct trace trace;
	struct cpu cpu;
	pid_t child;

	stack = mmap(NULL, sizeof(*stack), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(stack != MAP_FAILED);

	stack_add(stack, (unsigned long)subject, true);

	child = fork();
	require(child >= 0);
	if (!child) {
		call_subject(subject, await_tracer, stack);
		_exit(KSFT_FAIL);
	}

	require(tracee_wait(child) == SIGSTOP);
	require(!ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL));
	capture_signal(&capture, SIGTRAP, child);

	do {
		require(tracee_step(child, 0) == SIGTRAP);
		require(read_newest(&capture, &trace));
		cpu = tracee_cpu(child);
	} while (cpu.ip != (unsigned long)subject);

	outside = stack->nr;
	push(stack, cpu.ra, false);

	for (; stack->nr > outside; count++) {
		visit(&trace, stack, stack->nr - outside);
		while (advance(child, &cpu, stack))
			read_newest(&capture, &trace);
		require(read_newest(&capture, &trace));
	}

	capture_close(&capture);
	require(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
	return count;
}
