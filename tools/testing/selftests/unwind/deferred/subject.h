/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process, one thread of which waits to be told to call a function.
 */
#ifndef DEFERRED_SUBJECT_H
#define DEFERRED_SUBJECT_H

#include <stdbool.h>
#include <sys/types.h>

struct subject {
	pid_t	pid;
	pid_t	tid;
	int	go;
};

struct subject subject_start(void (*run)(void), bool in_thread);
void subject_release(const struct subject *subject);

/* Release it, and wait until it has exited with 0. */
void subject_finish(const struct subject *subject);

/* Keep the caller, and the children that it will have, on its current CPU. */
void stay_on_cpu(void);

#endif /* DEFERRED_SUBJECT_H */
