/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One event at a place of the test's choice, seen by two tracers.
 *
 * Any write to the trap page raises SIGSEGV, also from libc or a frameless leaf.
 * The kernel traces the stack before it delivers the signal. The handler then
 * asks backtrace(3) for the same stack, and lets the write go ahead.
 * A SIGSEGV from kill(2) fills in trap_stack too.
 */
#ifndef UNWIND_TRAP_H
#define UNWIND_TRAP_H

#include "compare.h"

extern char *trap_page;
extern struct stack trap_stack;		/* At the last trap, by backtrace(3). */
extern struct capture trap_capture;

/* While this is set, the handler fills in only the top frame, and reads no table. */
extern bool trap_top_only;

/*
 * While this is set, the architecture's own walker traces each trap too, and trap_trace()
 * fails if that has found a right frame that the kernel's trace lacks.
 */
extern bool trap_versus_old;

/* Set the trap, without asking the kernel for traces. */
void trap_set(void);

/* Set the trap, and have the kernel trace the calling thread whenever it springs. */
void trap_watch(void);

/* The same with only one of the two paths, in place of any earlier watch. */
void trap_watch_deferred(void);
void trap_watch_immediate(void);

/* Spring the trap from the calling function, which gets a frame, and set it again. */
#define trap_here()							\
	do {								\
		asm volatile("" ::: "memory");				\
		__atomic_store_n(trap_page, 1, __ATOMIC_RELAXED);	\
		trap_set();						\
		asm volatile("" ::: "memory");				\
	} while (0)

/*
 * For stacks that backtrace(3) cannot walk. Run @subject unwatched to learn its
 * stack, and after @change run it again from the same place, watched.
 */
void trap_rehearse(void (*subject)(void), void (*change)(void));

/* Return: a page whose first write is interrupted by a handler, with @flags, that calls @call. */
char *interrupting_page(void (*call)(void), int flags);

/* Return: the one trace that has been taken since the last call. */
const struct trace *trap_trace(void);

/* That trace is the whole of trap_stack. */
const struct trace *expect_complete(void);

/* That trace is the first @frames of trap_stack, and ended for one of @reasons. */
const struct trace *expect_cut(unsigned int frames, unsigned int reasons);

/* That trace ends after @frames for want of SP. Its twin goes on, but lacks the next frame. */
void expect_cut_or_gap(unsigned int frames);

#endif /* UNWIND_TRAP_H */
