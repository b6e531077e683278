/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A child of the case that goes to sleep at a stack that is known from backtrace(3).
 */
#ifndef UNWIND_SLEEPER_H
#define UNWIND_SLEEPER_H

#include <sys/syscall.h>

#include "user_stack.h"
#include "wait.h"

/* The frames above those that nap() notes: the system call's, and its own. */
#define NAP_FRAMES	2

/* Shared between the case and the sleeper. */
struct sleeper {
	pid_t		pid;
	int		wake_fd;
	struct stack	callers;
};

/* In the sleeper. */
extern struct sleeper *me;

/* Run @body in a new child, which ends with the case. */
struct sleeper *sleeper_fork(void (*body)(void));

/* The same, and return once it is in doze(). */
struct sleeper *sleeper_start(void (*body)(void));

/* Note the callers in @callers, and make a system call. */
long nap(struct stack *callers, long nr, long arg0, long arg1);

/* Sleep in epoll_wait() until sleeper_wake(). To be woken by anything else is a failure. */
void doze(void);

/* The same, with @depth more frames below it. */
void doze_below(unsigned int depth);

void sleeper_wake(struct sleeper *sleeper);

/* Its user_stack file has just the stack at which it called nap(). */
void expect_napping(struct sleeper *sleeper);

/* Replace the code around @function with a copy that is in no file. */
void make_anonymous(const void *function);

#endif /* UNWIND_SLEEPER_H */
