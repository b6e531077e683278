// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/procfs.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#if defined(__x86_64__) || defined(__i386__)
#include <sys/reg.h>
#endif

#include "runner.h"
#include "stepper.h"

struct cpu {
	unsigned long ip, sp;
	unsigned long ra;	/* Where a call that has just been made returns to. */
};

static pid_t child;

static struct cpu read_cpu(void)
{
	elf_gregset_t regs;
	struct iovec iov = { &regs, sizeof(regs) };
	struct cpu cpu = {};

	require(!ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &iov));
#if defined(__x86_64__)
	cpu.ip = regs[RIP];
	cpu.sp = regs[RSP];
	cpu.ra = ptrace(PTRACE_PEEKDATA, child, cpu.sp, NULL);
#elif defined(__i386__)
	cpu.ip = regs[EIP];
	cpu.sp = regs[UESP];
	cpu.ra = ptrace(PTRACE_PEEKDATA, child, cpu.sp, NULL);
#elif defined(__aarch64__)
	cpu = (struct cpu) { .ip = regs[32], .sp = regs[31], .ra = regs[30] };
#elif defined(__s390x__)
	cpu = (struct cpu) { .ip = regs[1], .sp = regs[2 + 15], .ra = regs[2 + 14] };
#endif
	return cpu;
}

static bool made_call(const struct cpu *before, const struct cpu *after)
{
#if defined(__aarch64__)
	return after->ra == before->ip + 4 && after->ip != after->ra;
#elif defined(__s390x__)
	/* The child is a fork, so its code is here too. */
	const uint16_t insn = *(uint16_t *)before->ip;

	/* brasl or basr, with %r14. */
	return insn == 0xc0e5 || (insn & 0xfff0) == 0x0de0;
#else
	const unsigned long max_insn_size = 15;

	return after->sp == before->sp - sizeof(long) && after->ip != after->ra &&
	       after->ra > before->ip && after->ra <= before->ip + max_insn_size;
#endif
}

/* Return: the signal that the child has stopped with. */
static int wait_for_stop(void)
{
	int status;

	require(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
	return WSTOPSIG(status);
}

static int step(int sig)
{
	require(!ptrace(PTRACE_SINGLESTEP, child, NULL, (long)sig));
	return wait_for_stop();
}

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

/* Go to the next instruction that there is a trace for, and keep @stack up to date. */
static void advance(struct cpu *cpu, struct stack *stack)
{
	int sig = step(0);
	struct cpu before;

	if (sig != SIGTRAP) {
		/* The stop at a handler's first instruction comes without a signal. */
		require(step(sig) == SIGTRAP);
		push(stack, cpu->ip, true);
		*cpu = read_cpu();
		push(stack, cpu->ra, false);
		require(step(0) == SIGTRAP);
	}

	before = *cpu;
	*cpu = read_cpu();
	if (made_call(&before, cpu))
		push(stack, cpu->ra, false);
	else if (cpu->ip == stack->frames[1].ip)
		pop(stack);
	stack->frames[0].ip = cpu->ip;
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

	require(wait_for_stop() == SIGSTOP);
	require(!ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL));
	capture_signal(&capture, SIGTRAP, child);

	do {
		require(step(0) == SIGTRAP);
		require(capture_read(&capture, &trace));
		cpu = read_cpu();
	} while (cpu.ip != (unsigned long)subject);

	outside = stack->nr;
	push(stack, cpu.ra, false);

	for (; stack->nr > outside; count++) {
		visit(&trace, stack, stack->nr - outside);
		advance(&cpu, stack);
		require(capture_read(&capture, &trace));
	}

	capture_close(&capture);
	require(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
	return count;
}
