/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What /proc/PID/user_stack says.
 */
#ifndef UNWIND_USER_STACK_H
#define UNWIND_USER_STACK_H

#include "stack.h"

#define MAX_USER_STACK_FRAMES	1024

struct user_stack {
	unsigned int	nr;
	unsigned int	without_file;	/* How many frames have only an address. */
	uint64_t	ip[MAX_USER_STACK_FRAMES];
	char		end[32];
};

/* Return: as open(). */
int open_user_stack(pid_t tid);

/* Take a new stack. Any text that is malformed fails the case. Return: 0 or an errno. */
int read_user_stack(int fd, struct user_stack *got);

/* Both, and an error fails the case. */
void get_user_stack(pid_t tid, struct user_stack *got);

/* Return: whether @got is whole, and has @top frames and then just those of @callers. */
bool is_stack(const struct user_stack *got, unsigned int top, const struct stack *callers);

/* The same, but a difference fails the case. */
void expect_stack(const struct user_stack *got, unsigned int top, const struct stack *callers);

/* Return once the thread is asleep in the system call @nr, and has left its CPU. */
void wait_for_syscall(pid_t tid, long nr);

#endif /* UNWIND_USER_STACK_H */
