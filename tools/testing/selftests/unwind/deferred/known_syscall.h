/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A system call whose stack is known from backtrace(3), even if it never returns.
 */
#ifndef DEFERRED_KNOWN_SYSCALL_H
#define DEFERRED_KNOWN_SYSCALL_H

#include <sys/syscall.h>

#include "stack.h"
#include "tracer.h"

long known_syscall_with(long nr, const long args[6]);

/* Arguments that are left out are 0. */
#define known_syscall(nr, ...)	known_syscall_with(nr, (const long[6]) { __VA_ARGS__ })

/* A known fork(), with more @flags for clone3(). */
pid_t known_fork(unsigned long flags);

/* Return: whether the top frame is in syscall(3), through which known calls go. */
bool starts_in_syscall(const struct trace *trace);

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
