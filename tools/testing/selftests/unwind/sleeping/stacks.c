// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks that are read differently in another task than in the current one.
 */
#include <signal.h>
#include <sys/mman.h>

#include "files.h"
#include "objects.h"
#include "sleeper.h"
#include "tables.h"

#define STACK_SIZE		(256 * 1024)
#define KERNEL_SIGSET_SIZE	8

static const sigset_t no_signals;

static void *map_stack(int flags)
{
	void *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);

	require(stack != MAP_FAILED);
	return stack;
}

static void inner_handler(int sig)
{
	doze_below(1);
	keep_frame();
}

static void outer_handler(int sig, siginfo_t *info, void *context)
{
	raise(SIGUSR2);
	keep_frame();
}

static void doze_in_handlers(int stack_flags)
{
	struct sigaction outer = { .sa_sigaction = outer_handler, .sa_flags = SA_SIGINFO };
	struct sigaction inner = { .sa_handler = inner_handler, .sa_flags = SA_ONSTACK };
	stack_t other = { .ss_sp = map_stack(stack_flags), .ss_size = STACK_SIZE };

	require(!sigaltstack(&other, NULL));
	require(!sigaction(SIGUSR1, &outer, NULL) && !sigaction(SIGUSR2, &inner, NULL));
	raise(SIGUSR1);
}

static void doze_on_private_stack(void)
{
	doze_in_handlers(MAP_PRIVATE);
}

static void doze_on_shared_stack(void)
{
	doze_in_handlers(MAP_SHARED);
}

CASE(nested_signal_handlers)
{
	expect_napping(sleeper_start(doze_on_private_stack));
}

/* Only anonymous memory is read without a lock. */
CASE(stack_in_shared_memory)
{
	expect_napping(sleeper_start(doze_on_shared_stack));
}

static unsigned int depth;

static void doze_deep(void)
{
	doze_below(depth);
}

/* The text takes many pages. */
CASE(deep_stack)
{
	depth = 500;
	expect_napping(sleeper_start(doze_deep));
}

CASE(too_deep_stack)
{
	struct sleeper *sleeper;
	struct user_stack got;

	depth = 2 * MAX_USER_STACK_FRAMES;
	sleeper = sleeper_start(doze_deep);
	get_user_stack(sleeper->pid, &got);
	require(got.nr == MAX_USER_STACK_FRAMES && !strcmp(got.end, "depth"));
	require(got.ip[got.nr - 1] == sleeper->callers.frames[sleeper->callers.nr - 1].ip);
}

static unsigned long hijacked;

/* libgcc stops at the trampoline of a uretprobe, so the first call is a rehearsal. */
static __opaque void probed(void)
{
	static struct stack rehearsed;

	if (!rehearsed.nr) {
		stack_add_callers(&rehearsed);
		hijacked = (unsigned long)__builtin_return_address(0);
		return;
	}

	require(hijacked != (unsigned long)__builtin_return_address(0));
	me->callers = rehearsed;
	nap(&me->callers, SYS_rt_sigsuspend, (long)&no_signals, KERNEL_SIGSET_SIZE);
	keep_frame();
}

static void call_probed_twice(void)
{
	for (;;) {
		probed();
		doze();
	}
}

CASE(uretprobe)
{
	struct sleeper *sleeper = sleeper_start(call_probed_twice);
	struct user_stack got;

	add_uprobe('r', probed);
	open_event(tracepoint_event(PROBE_EVENT), sleeper->pid);
	sleeper_wake(sleeper);
	wait_for_syscall(sleeper->pid, SYS_rt_sigsuspend);

	get_user_stack(sleeper->pid, &got);
	expect_stack(&got, NAP_FRAMES + 1, &sleeper->callers);
}

/* As a server does to get huge pages. The address is then in no file. */
static void doze_in_moved_text(void)
{
	make_anonymous(doze_below);
	doze_below(3);
}

CASE(frames_without_a_file)
{
	struct sleeper *sleeper = sleeper_start(doze_in_moved_text);
	struct user_stack got;

	get_user_stack(sleeper->pid, &got);
	expect_stack(&got, NAP_FRAMES, &sleeper->callers);
	require(got.without_file >= 4 && got.without_file < got.nr);
}

#define GAP	(4 * 64 * 1024)

/* Make the frame at @middle, and both ends of those around it, unreadable to the task. */
static __opaque void hide_and_nap(unsigned long middle)
{
	unsigned long start = (middle & -getpagesize()) - getpagesize();
	char gap[GAP];

	/* The stack has to have grown over what mprotect() is asked about. */
	explicit_bzero(gap, sizeof(gap));
	me->callers.nr = 1;
	require(!mprotect((void *)start, 3 * getpagesize(), PROT_NONE));
	nap(&me->callers, SYS_rt_sigsuspend, (long)&no_signals, KERNEL_SIGSET_SIZE);
	keep_frame();
}

static __opaque void be_hidden(void)
{
	char here;

	hide_and_nap((unsigned long)&here);
	keep_frame();
}

static void nap_below_hidden_frame(void)
{
	char gap[GAP];

	be_hidden();
	asm volatile("" : : "r"(gap) : "memory");
}

CASE(unreadable_stack)
{
	struct sleeper *sleeper = sleeper_fork(nap_below_hidden_frame);
	struct user_stack got;

	/* The kernel would go on by some caller's frame pointer. */
	set_methods("sframe,eh_frame");
	wait_for_syscall(sleeper->pid, SYS_rt_sigsuspend);
	get_user_stack(sleeper->pid, &got);
	require(got.nr > NAP_FRAMES && got.nr <= NAP_FRAMES + 2);
	require(!strcmp(got.end, "fault"));
}
