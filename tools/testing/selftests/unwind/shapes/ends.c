// SPDX-License-Identifier: GPL-2.0
/*
 * The outermost frame of each kind of stack, with no junk frame after it.
 */
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

#include "shape.h"

static __opaque void hit_once(void)
{
	trap_watch();
	hit();
	expect_own(2);
}

/* The other cases are forks, so this is the one stack that the kernel set up. */
CASE(main_thread_after_exec)
{
	if (getenv("UNWIND_EXECUTED")) {
		hit_once();
		return;
	}

	hit_once();
	require(!setenv("UNWIND_EXECUTED", "1", 1));
	exec_case("main_thread_after_exec");
}

static void *thread_main(void *unused)
{
	hit_once();
	return NULL;
}

CASE(other_thread)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, thread_main, NULL));
	require(!pthread_join(thread, NULL));
}

CASE(child_of_traced_parent)
{
	pid_t child;

	hit_once();
	child = fork();
	if (!child) {
		hit_once();
		_exit(KSFT_PASS);
	}
	require_child_passed(child);

	hit();
	expect_own(2);
}

CASE(vfork_child)
{
	pid_t child = vfork();

	if (!child) {
		hit_once();
		_exit(KSFT_PASS);
	}
	require_child_passed(child);
}

/* The child may overwrite the stack, so vfork() keeps its return address in a register. */
CASE(vfork_parent)
{
	pid_t child;

	trap_set();
	capture_open(&trap_capture, tracepoint_event("sched/sched_process_fork"), NULL, 0);

	child = vfork();
	if (!child)
		_exit(kill(getppid(), SIGSEGV) ? KSFT_FAIL : KSFT_PASS);
	require_child_passed(child);
	expect_own(1);
}

static void *planted;

static void coroutine(void)
{
	planted = __builtin_return_address(0);
	hit();
	keep_frame();
}

CASE(coroutine_on_junk)
{
	static void *stack[16 * 1024];
	ucontext_t context, back;

	/* Frame records that lead on and on, each with a real return address. */
	for (size_t i = 0; i + 2 < ARRAY_SIZE(stack); i += 2) {
		stack[i] = &stack[i + 2];
		stack[i + 1] = __builtin_return_address(0);
	}

	require(!getcontext(&context));
	context.uc_stack = (stack_t) { .ss_sp = stack, .ss_size = sizeof(stack) * 3 / 4 };
	context.uc_link = &back;
	makecontext(&context, coroutine, 0);

	/* On i386, backtrace(3) follows the junk. */
	trap_versus_old = false;
	trap_watch();
	require(!swapcontext(&back, &context));

	require(trap_stack.frames[2].ip == (unsigned long)planted);
	require(own_steps(expect_cut(3, END_OUTERMOST)) == 2);
}

#ifdef __s390x__
/* Enter @function as Go does, with a return address inside a copy of runtime.goexit(). */
void start_goroutine(void (*function)(void));
asm(".pushsection .text\n"
	"start_goroutine: stmg %r14, %r15, 112(%r15); aghi %r15, -160\n"
	"larl %r14, 1f; br %r2\n"
	".short 0x0700; 1: brasl %r14, 2f; .short 0x0700, 0\n"
	"2: lmg %r14, %r15, 272(%r15); br %r14\n"
	".popsection");

CASE(goroutine)
{
	trap_versus_old = false;
	trap_watch();
	start_goroutine(coroutine);

	require(trap_stack.frames[2].ip == (unsigned long)planted);
	expect_cut(3, END_OUTERMOST);
}
#endif
