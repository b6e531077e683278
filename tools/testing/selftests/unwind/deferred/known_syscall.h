/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A system call whose stack is known from backtrace(3), even if it never returns.
 */
#ifndef DEFERRED_KNOWN_SYSCALL_H
#define DEFERRED_KNOWN_SYSCALL_H

#include <sys/syscall.h>

#include "stack.h"
#include "tracer.h"

long known_syscall(long nr, long arg1, long arg2, long arg3);

/* Make a known getppid() with @depth more frames below it. */
void known_syscall_at_depth(unsigned int depth);

/* The whole stack of the last known_syscall(), which @trace has from frame @from on. */
const struct stack *known_stack(const struct trace *trace, unsigned int from);

/* @trace has @above frames, and then the whole stack of the last known_syscall(). */
void expect_known(const struct trace *trace, unsigned int above);

/* The tracer's next trace is just that stack. */
void expect_next_known(const struct tracer *tracer);

/* The same for at least one of the traces, where the event can also fire elsewhere. */
void expect_some_known(const struct tracer *tracer);

#endif /* DEFERRED_KNOWN_SYSCALL_H */
