/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A child of the case that stays below two frames of a libhop library, and runs
 * the jobs that the case gives it. Since it never returns to the library, only a
 * trace needs that file. The case itself never maps it, and so outlives any hang.
 */
#ifndef UNWIND_SUBJECT_H
#define UNWIND_SUBJECT_H

#include <semaphore.h>

#include "compare.h"
#include "hop_lib.h"
#include "wait.h"

/* The frames up to the library's first, which a trace finds without its tables. */
#define FRAMES_TO_LIBRARY	4

enum subject_flags {
	IMMEDIATE	= 1 << 0,	/* Its traces are not deferred. */
	IN_CGROUP	= 1 << 1,	/* It starts in CGROUP. */
};

/* Shared between the case and the subject. */
struct subject {
	pid_t		pid;
	sem_t		start;
	void		(*job)(void);	/* NULL once it is done. */
	unsigned int	calls;		/* How many make_calls() makes, */
	long		sleeps, ms;	/* and what they cost. */
	struct stack	stack;		/* At those calls, by backtrace(3). */
	struct capture	capture;
	struct trace	trace;		/* The last one read. */
};

/* For jobs. */
extern struct subject *self;
extern struct hop_lib library;
extern char *library_frames;	/* Has no other frame on its page. */

/* Job: make the system call that is traced. */
void make_calls(void);

/* Jobs: take the library out of the page tables, and out of the page cache too. */
void unmap_library(void);
void evict_library(void);

bool is_resident(const void *address);

/* Its traces are by tables alone, so that no other method covers for a missing one. */
struct subject *subject_start(const char *path, unsigned int flags);

void subject_send(struct subject *subject, void (*job)(void));
void subject_run(struct subject *subject, void (*job)(void));

/* Make @calls calls, and leave their traces for subject_read(). */
void subject_call(struct subject *subject, unsigned int calls);

/* Take the next trace, which has no wrong frame. Return: whether it is whole. */
bool subject_read(struct subject *subject);

/* One call, and subject_read(). */
bool subject_trace(struct subject *subject);

/*
 * A deferred trace is whole, unless it has waited for the disk as long as it may.
 * A later one must be whole then. Return: whether the first one was.
 */
bool expect_whole(struct subject *subject);

void subject_kill(struct subject *subject);

/* Return: the letter that stands for the task's state, or 0 if it has gone. */
char task_state(pid_t pid);

/* Like fork(), but the child ends with the case. */
pid_t fork_helper(void);

#endif /* UNWIND_SUBJECT_H */
