// SPDX-License-Identifier: GPL-2.0
/*
 * The right stack at every instruction: prologues, epilogues, PLT stubs, the
 * dynamic linker, the vDSO and signal trampolines.
 */
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/auxv.h>

#include "shape.h"
#include "stepper.h"

/* A prologue moves SP before it stores the back chain, and nothing can tell. */
#if defined(__s390x__) && defined(BUILD_FP)
#define OWN_PROLOGUES_WORK	0
#else
#define OWN_PROLOGUES_WORK	1
#endif

static unsigned int deepest, own_tops, linker_tops, trampoline_tops;

/* How many steps may go by a frame pointer that is not the frame's own, if the event says so. */
static unsigned int excuses;

static void check_step(const struct trace *trace, const struct stack *stack, unsigned int depth)
{
	enum method method = method_at(stack->frames[0].ip);
	struct dl_phdr_info object;

	if (trace->end.unchecked && excuses)
		excuses--;
	else if (OWN_PROLOGUES_WORK || method != FP)
		compare_trace(trace, stack, stack->nr, END_OUTERMOST);

	require(find_object(stack->frames[0].ip, &object));
	linker_tops += object.dlpi_addr == getauxval(AT_BASE) && object.dlpi_addr;
	trampoline_tops += stack->frames[1].interrupted;
	own_tops += method == BUILD_METHOD;
	if (depth > deepest)
		deepest = depth;
}

/* Bind the symbols first: lazy binding is slow to step through. */
static unsigned int step_bound(void (*subject)(void))
{
	subject();
	return step_through(subject, check_step);
}

#if OWN_PROLOGUES_WORK
/*
 * Only a table describes a leaf for which gcc drops the frame pointer, whatever
 * its flags, or the jump that follows the epilogue in a tail call.
 */
#ifdef BUILD_FP
#define frame_unless_table()	escape(__builtin_frame_address(0))
#define CHAIN_DEPTH		5
#else
#define frame_unless_table()	((void)0)
#define CHAIN_DEPTH		4
#endif

static __opaque long leaf(long n)
{
	frame_unless_table();
	return n + 1;
}

static __opaque long tail_call(long n)
{
	n = leaf(n * 2);
	frame_unless_table();
	return n;
}

static __opaque long saves_registers(long a, long b, long c)
{
	return leaf(a) * tail_call(b) + leaf(c) * a + b * c;
}

static __opaque long with_alloca(size_t size)
{
	escape(alloca(size));
	return saves_registers(1, 2, 3) + 1;
}

static __opaque void chain(void)
{
	with_alloca(100);
	keep_frame();
}

CASE(step_call_chain)
{
	unsigned int steps = step_bound(chain);

	require(deepest == CHAIN_DEPTH);
	require(own_tops == steps);
}
#endif

/* These prologues do other things before they set up a frame pointer, if they do. */
#ifndef BUILD_FP
static __opaque void realigned(size_t size)
{
	_Alignas(256) char aligned[64];

	escape(aligned);
	escape(alloca(size));
	leaf(1);
	keep_frame();
}

static __opaque void over_64k(void)
{
	char big[100 * 1024];

	escape(big);
	realigned(100);
	keep_frame();
}

CASE(step_unusual_frames)
{
#if defined(BUILD_CODE) && defined(__x86_64__)
	/* At "push %r10", nothing shows that this is the slot which the epilogue loads. */
	excuses = 1;
#endif
	step_bound(over_64k);
	require(deepest == 3);
}
#endif

static __opaque void call_libc(void)
{
	getppid();
	keep_frame();
}

CASE(step_plt)
{
	step_bound(call_libc);
	require(deepest >= 2);
}

#if defined(__aarch64__) && defined(BUILD_EH_FRAME)
/* glibc's keeps its return address in x13 while it calls another function. */
static __opaque void call_sigsetjmp(void)
{
	sigjmp_buf env;

	sigsetjmp(env, 0);
	keep_frame();
}

CASE(step_sigsetjmp)
{
	step_bound(call_sigsetjmp);
	require(deepest >= 2);
}
#endif

CASE(step_vdso)
{
	step_bound(call_vdso);
	require(deepest >= 3);
}

static void handler(int sig)
{
	getppid();
	keep_frame();
}

static __opaque void signal_self(void)
{
	kill(getpid(), SIGUSR1);
	keep_frame();
}

static void step_signal(int flags)
{
	const struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	require(!sigaction(SIGUSR1, &action, NULL));
	step_bound(signal_self);
	require(trampoline_tops);
}

CASE(step_trampoline_without_siginfo)
{
	step_signal(0);
}

CASE(step_trampoline_with_siginfo)
{
	step_signal(SA_SIGINFO);
}

/* Nothing else in the program calls this. */
static __opaque void call_unbound(void)
{
	getpgrp();
	keep_frame();
}

CASE_IF(step_lazy_binding, getauxval(AT_BASE))
{
	step_through(call_unbound, check_step);
	require(linker_tops > 100);
}
