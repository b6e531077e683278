/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compare what the kernel says with the right answer. A difference fails the case.
 */
#ifndef UNWIND_COMPARE_H
#define UNWIND_COMPARE_H

#include "runner.h"
#include "stack.h"

/* Return: how many frames @trace and @stack start with in common. */
unsigned int right_frames(const struct trace *trace, const struct stack *stack);

/* @trace is the first @frames of @stack, address by address, and so is its twin. */
void compare_frames(const struct trace *trace, const struct stack *stack, unsigned int frames);

/* Also, each method gave the steps it should, and the end is one of @reasons. */
void compare_trace(const struct trace *trace, const struct stack *stack, unsigned int frames,
		   unsigned int reasons);

/* @trace has at least the frames of @stack that frame pointers alone lead to. */
void compare_up_to_libc(const struct trace *trace, const struct stack *stack);

/* @trace and its twin have each frame of @stack that the architecture's own walker has in @old. */
void compare_with_old(const struct trace *trace, const struct trace *old,
		      const struct stack *stack);

/* Print both side by side, and fail. */
__noreturn void mismatch(const struct trace *trace, const struct stack *stack, const char *what);

#endif /* UNWIND_COMPARE_H */
