/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A system call whose stack is known from backtrace(3), even if it never returns.
 */
#ifndef DEFERRED_SUBJECT_H
#define DEFERRED_SUBJECT_H

#include <sys/syscall.h>

#include "stack.h"
#include "tracer.h"

/* The frames of syscall(3) and of known_syscall(), which backtrace(3) does not see. */
#define SYSCALL_FRAMES	2

long known_syscall(long nr, long arg1, long arg2, long arg3);

/* Make a known getppid() with @depth more frames below it. */
void known_syscall_at_depth(unsigned int depth);

/* The whole stack of the last known_syscall(), which @trace has from frame @from on. */
const struct stack *known_stack(const struct trace *trace, unsigned int from);

/* @trace has @above frames, and then the whole stack of the last known_syscall(). */
void expect_known(const struct trace *trace, unsigned int above);

/* The same for the tracer's next trace. */
void expect_next_known(const struct tracer *tracer, unsigned int above);

/* The same for at least one of the traces, where the event can also fire elsewhere. */
void expect_some_known(const struct tracer *tracer);

/* A process, one thread of which waits to be told to call a function. */
struct subject {
	pid_t	pid;
	pid_t	tid;
	int	go;
};

struct subject subject_start(void (*run)(void), bool in_thread);
void subject_release(const struct subject *subject);

/* Release it, and wait until it has exited with 0. */
void subject_finish(const struct subject *subject);

#endif /* DEFERRED_SUBJECT_H */
