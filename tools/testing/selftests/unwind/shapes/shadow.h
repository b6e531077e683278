/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For programs in which backtrace(3) does not work: each function notes its own
 * return address, and a signal handler the address that it interrupted.
 */
#ifndef UNWIND_SHADOW_H
#define UNWIND_SHADOW_H

#include <signal.h>
#include <sys/mman.h>

#include "runner.h"
#include "trap.h"

static struct stack shadow;

static void shadow_push(unsigned long ip, bool interrupted)
{
	memmove(shadow.frames + 1, shadow.frames, shadow.nr++ * sizeof(struct frame));
	shadow.frames[0] = (struct frame) { ip, interrupted };
}

#define note_caller()	shadow_push((unsigned long)__builtin_return_address(0), false)

static void note_interrupted(const void *context)
{
	shadow_push(interrupted_ip(context), true);
}

static void shadow_on_trap(int sig, siginfo_t *info, void *context)
{
	note_interrupted(context);
	require(!mprotect(trap_page, 1, PROT_READ | PROT_WRITE));
}

static void shadow_watch(void)
{
	const struct sigaction action = { .sa_sigaction = shadow_on_trap, .sa_flags = SA_SIGINFO };

	trap_watch();
	require(!sigaction(SIGSEGV, &action, NULL));
}

static __opaque void shadow_hit(void)
{
	note_caller();
	trap_here();
}

static __opaque void shadow_call_hit(void)
{
	note_caller();
	shadow_hit();
	keep_frame();
}

#endif /* UNWIND_SHADOW_H */
