// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <sys/mman.h>

#include "compare.h"
#include "subject.h"

/* More than the size of syscall(3), and of known_syscall(). */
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

__opaque long known_syscall(long nr, long arg1, long arg2, long arg3)
{
	long ret;

	callers->nr = 0;
	stack_add_callers(callers);
	ret = syscall(nr, arg1, arg2, arg3, 0L);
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
	stack_add(&stack, frame_in(trace, from + 1, known_syscall), false);
	for (unsigned int i = 0; i < callers->nr; i++)
		stack_add(&stack, callers->frames[i].ip, false);
	return &stack;
}

void expect_known(const struct trace *trace, unsigned int above)
{
	const struct stack *stack = known_stack(trace, above);

	compare_frames(trace, stack, stack->nr);
}

void expect_next_known(const struct tracer *tracer, unsigned int above)
{
	struct trace trace = {};

	require(tracer->read(&trace));
	expect_known(&trace, above);
}

void expect_some_known(const struct tracer *tracer)
{
	struct trace trace;

	while (tracer->read(&trace)) {
		if (trace.nr > 1 && frame_in(&trace, 1, known_syscall) == trace.ip[1] &&
		    frame_in(&trace, 0, syscall) == trace.ip[0]) {
			expect_known(&trace, 0);
			return;
		}
	}
	fail("no event has the stack of the system call");
}

static int ready[2], go[2];

static void *wait_and_run(void *run)
{
	pid_t tid = gettid();
	char byte;

	require(write(ready[1], &tid, sizeof(tid)) == sizeof(tid));
	require(read(go[0], &byte, 1) == 1);
	((void (*)(void))run)();
	_exit(KSFT_PASS);
}

struct subject subject_start(void (*run)(void), bool in_thread)
{
	struct subject subject;
	pthread_t thread;

	require(!pipe(ready) && !pipe(go));
	subject.go = go[1];
	subject.pid = fork();
	require(subject.pid >= 0);

	if (!subject.pid) {
		close(go[1]);
		if (!in_thread)
			wait_and_run(run);
		require(!pthread_create(&thread, NULL, wait_and_run, run));
		pthread_join(thread, NULL);
		_exit(KSFT_FAIL);
	}

	require(read(ready[0], &subject.tid, sizeof(pid_t)) == sizeof(pid_t));
	return subject;
}

void subject_release(const struct subject *subject)
{
	require(write(subject->go, "", 1) == 1);
}

void subject_finish(const struct subject *subject)
{
	subject_release(subject);
	require_child_passed(subject->pid);
}
