/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The right stack at every instruction, from a tracer that reads no table: it
 * single-steps a child, and keeps a shadow stack of the calls and returns it sees.
 */
#ifndef UNWIND_STEPPER_H
#define UNWIND_STEPPER_H

#include "compare.h"

/* @depth is how many frames of @stack are the subject's: 1 in the function itself. */
typedef void step_fn(const struct trace *trace, const struct stack *stack, unsigned int depth);

/* Call @visit before each instruction of @subject and its callees. Return: how often. */
unsigned int step_through(void (*subject)(void), step_fn *visit);

/*
 * Call @before and then @subject, from the same place as step_through() does.
 * @callers receives the frames beyond the subject's return address.
 */
void call_subject(void (*subject)(void), void (*before)(void), struct stack *callers);

#endif /* UNWIND_STEPPER_H */
