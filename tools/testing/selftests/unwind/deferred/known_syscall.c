// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/mman.h>

#include "compare.h"
#include "known_syscall.h"
#include "objects.h"

/* More than the size of syscall(3), and of known_syscall_with(). */
#define FUNCTION_SIZE	256

/* Shared, so that it outlives a subject. */
static struct stack *callers;

static void __attribute__((__constructor__)) map_callers(void)
{
	callers = mmap(NULL, sizeof(*callers), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (callers == MAP_FAILED)
		ksft_exit_fail_perror("mmap");
}

__opaque long known_syscall_with(long nr, const long args[6])
{
	long ret;

	callers->nr = 0;
	stack_add_callers(callers);
	ret = syscall(nr, args[0], args[1], args[2], args[3], args[4], args[5]);
	keep_frame();
	return ret;
}

__opaque void known_syscall_at_depth(unsigned int depth)
{
	if (depth)
		known_syscall_at_depth(depth - 1);
	else
		known_syscall(SYS_getppid, 0, 0, 0);
	keep_frame();
}

pid_t known_fork(unsigned long flags)
{
	struct clone_args args = { .flags = flags, .exit_signal = SIGCHLD };
	pid_t child = known_syscall(SYS_clone3, (long)&args, sizeof(args));

	require(child >= 0);
	return child;
}

bool starts_in_syscall(const struct trace *trace)
{
	static const Elf64_Sym *symbol;
	Dl_info info;

	if (!symbol)
		require(dladdr1(syscall, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol);
	return trace->nr && trace->ip[0] - (unsigned long)syscall < symbol->st_size;
}

/* Return: frame @i if it is in @function, and otherwise something that differs from it. */
static unsigned long frame_in(const struct trace *trace, unsigned int i, void *function)
{
	unsigned long start = (unsigned long)function;

	return i < trace->nr && trace->ip[i] - start < FUNCTION_SIZE ? trace->ip[i] : start;
}

const struct stack *known_stack(const struct trace *trace, unsigned int from)
{
	static struct stack stack;

	stack.nr = 0;
	for (unsigned int i = 0; i < from; i++)
		stack_add(&stack, trace->ip[i], false);

	stack_add(&stack, frame_in(trace, from, syscall), true);
	stack_add(&stack, frame_in(trace, from + 1, known_syscall_with), false);
	for (unsigned int i = 0; i < callers->nr; i++)
		stack_add(&stack, callers->frames[i].ip, false);
	return &stack;
}

void expect_known(const struct trace *trace, unsigned int above)
{
	const struct stack *stack = known_stack(trace, above);

	compare_frames(trace, stack, stack->nr);
}

void expect_next_known(const struct tracer *tracer)
{
	struct trace trace = {};

	require(tracer->read(&trace));
	expect_known(&trace, 0);
}

void expect_some_known(const struct tracer *tracer)
{
	struct trace trace;

	while (tracer->read(&trace)) {
		if (trace.nr > 1 && frame_in(&trace, 1, known_syscall_with) == trace.ip[1] &&
		    frame_in(&trace, 0, syscall) == trace.ip[0]) {
			expect_known(&trace, 0);
			return;
		}
	}
	fail("no event has the stack of the system call");
}
