/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The right answer, from a tracer other than the kernel.
 */
#ifndef UNWIND_STACK_H
#define UNWIND_STACK_H

#include "capture.h"

/* Innermost first, like a trace. */
struct stack {
	unsigned int nr;
	struct frame {
		unsigned long	ip;
		bool		interrupted;	/* By the event or a signal, so not at a call. */
	} frames[MAX_STACK_FRAMES];
};

void stack_add(struct stack *stack, unsigned long ip, bool interrupted);

/* What was its caller becomes the interrupted frame. */
void stack_drop_innermost(struct stack *stack);

/* Add the calling function's return address and all beyond it, from backtrace(3). */
void stack_add_callers(struct stack *stack);

/*
 * Return: how many frames lead to the first one in libc's start code. Frame
 * pointers get that far, and further only if libc has them.
 */
unsigned int frames_up_to_libc(const struct stack *stack);

/*
 * Read each page of the main thread's stack above the caller. A plain walk of frame pointers
 * stops at a page that faults, as one can that has not been used since fork().
 */
void use_stack_pages(void);

/* Return: the address that a signal interrupted, from its handler's third argument. */
unsigned long interrupted_ip(const void *context);

/* Say where a signal handler returns to, since backtrace(3) does not mark signal frames. */
void note_trampoline(void *address);

#endif /* UNWIND_STACK_H */
