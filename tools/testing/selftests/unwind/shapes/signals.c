// SPDX-License-Identifier: GPL-2.0
/*
 * Across signal frames: handler, trampoline, interrupted instruction, its callers.
 * steps.c has the events inside the trampoline.
 */
#include <signal.h>
#include <sys/syscall.h>

#include "shape.h"

#define ALT_STACK_SIZE	(128 * 1024)

static void install(int sig, void (*handler)(int), int flags)
{
	const struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	require(!sigaction(sig, &action, NULL));
}

static void hit_in_handler(int sig)
{
	note_trampoline(__builtin_return_address(0));
	hit();
	keep_frame();
}

/* Once for the cold cache and once for the warm one. */
static void expect_crossings(void (*subject)(void), unsigned int crossings)
{
	forget_own_rules();
	trap_watch();
	for (int i = 0; i < 2; i++) {
		subject();
		require(expect_own(3)->end.steps[SIGNAL] == crossings);
	}
}

CASE(handler_without_siginfo)
{
	install(SIGUSR1, hit_in_handler, 0);
	expect_crossings(raise_usr1, 1);
}

CASE(handler_with_siginfo)
{
	install(SIGUSR1, hit_in_handler, SA_SIGINFO);
	expect_crossings(raise_usr1, 1);
}

static void raise_in_handler(int sig)
{
	note_trampoline(__builtin_return_address(0));
	raise(SIGUSR2);
	keep_frame();
}

CASE(nested_handlers)
{
	install(SIGUSR1, raise_in_handler, SA_SIGINFO);
	install(SIGUSR2, hit_in_handler, 0);
	expect_crossings(raise_usr1, 2);
}

static void use_alt_stack(void *base)
{
	require(!sigaltstack(&(stack_t) { .ss_sp = base, .ss_size = ALT_STACK_SIZE }, NULL));
	install(SIGUSR1, hit_in_handler, SA_SIGINFO | SA_ONSTACK);
	expect_crossings(raise_usr1, 1);
}

CASE(alt_stack_above)
{
	char above[ALT_STACK_SIZE];

	use_alt_stack(above);
}

CASE(alt_stack_below)
{
	static char below[ALT_STACK_SIZE];

	require((void *)below < __builtin_frame_address(0));
	use_alt_stack(below);
}

static void note_interrupted_stack(int sig)
{
	note_trampoline(__builtin_return_address(0));
	stack_add_callers(&trap_stack);
	stack_drop_innermost(&trap_stack);
	keep_frame();
}

/* The handler has not run yet, so it is no part of the event's stack. */
CASE(event_during_delivery)
{
	install(SIGUSR1, note_interrupted_stack, SA_SIGINFO);
	trap_set();
	capture_open(&trap_capture, tracepoint_event("signal/signal_deliver"), NULL, 0);
	raise_usr1();
	require(!expect_own(2)->end.steps[SIGNAL]);
}

#ifndef BUILD_FP
/* The store is its first instruction, so the address before is another function's. */
static __opaque void store(char *to, char value)
{
	*to = value;
}

static __opaque void fault_in_leaf(void)
{
	store(interrupting_page(hit, SA_SIGINFO), 1);
	keep_frame();
}

CASE(signal_interrupts_leaf)
{
	expect_crossings(fault_in_leaf, 1);
}
#endif

/* A trampoline as musl has them: in the program, and in no table. */
#ifdef __LP64__
#define KERNEL_SA_RESTORER	0x04000000

[[gnu::visibility("hidden")]] void bare_restorer(void);

asm(".pushsection .text\n"
	".balign 8\n"
	".skip 8\n"
	"bare_restorer:\n"
#if defined(__x86_64__)
	"movq $15, %rax; syscall\n"
#elif defined(__aarch64__)
	"mov x8, #139; svc #0\n"
#elif defined(__s390x__)
	"svc 173\n"
#endif
	".popsection");

CASE(restorer_without_table)
{
	const struct {
		void		(*handler)(int sig);
		unsigned long	flags;
		void		(*restorer)(void);
		unsigned long	mask;
	} action = { hit_in_handler, SA_SIGINFO | KERNEL_SA_RESTORER, bare_restorer };

	require(!syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof(action.mask)));
	expect_crossings(raise_usr1, 1);
	require(trap_stack.frames[2].ip == (unsigned long)bare_restorer);
}
#endif
