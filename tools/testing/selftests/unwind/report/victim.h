/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A child of the case that comes to grief. Before that it writes down what the log should say,
 * from backtrace(3) and from the dynamic linker's list of files.
 */
#ifndef UNWIND_VICTIM_H
#define UNWIND_VICTIM_H

#include "log.h"
#include "runner.h"

#define COMM	"a victim\n"

/* Shared between the case and the victim. */
struct victim {
	pid_t		pid, tid;
	struct report	expected;
};

/* The one that was made last, both in the case and in the victim. */
extern struct victim *victim;

/* For a child that the case starts in another way. That child calls victim_enter(). */
void victim_create(void);
void victim_enter(void);

/* Run @body in a new victim. */
void victim_start(void (*body)(void));

/* The same, and wait until it has ended. Return: its status. */
int victim_run(void (*body)(void));

/* The calling thread will be reported below the calling function's callers. */
void note_callers(void);

/* Have a handler note the stack at the next SIGSEGV, and let the fault happen again. */
void note_stack_at_fault(void);

/*
 * @got is for the victim and @cause, and is whole. It has at most @top frames, and then just those
 * that were noted.
 */
void expect_report(const struct report *got, const char *cause, unsigned int top);

/* Run a victim that dies of @sig, and expect one report. */
const struct report *expect_crash(void (*body)(void), int sig, unsigned int top);

#endif /* UNWIND_VICTIM_H */
