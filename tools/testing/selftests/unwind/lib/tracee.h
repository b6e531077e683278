/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What single-stepping needs to know about each architecture.
 */
#ifndef UNWIND_TRACEE_H
#define UNWIND_TRACEE_H

#include <stdbool.h>
#include <sys/types.h>

struct cpu {
	unsigned long ip, sp;
	unsigned long ra;	/* Where a call that has just been made returns to. */
};

struct cpu tracee_cpu(pid_t child);

/* Return: whether the one instruction between @before and @after was a call. */
bool made_call(const struct cpu *before, const struct cpu *after);

/* Return: the signal that the child has stopped with. */
int tracee_wait(pid_t child);

/* Deliver @sig, or if it is 0 run one instruction. Return: as tracee_wait(). */
int tracee_step(pid_t child, int sig);

#endif /* UNWIND_TRACEE_H */
