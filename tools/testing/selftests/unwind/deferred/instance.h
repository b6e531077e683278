/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tracefs instance for the current case, and what its text says.
 */
#ifndef DEFERRED_INSTANCE_H
#define DEFERRED_INSTANCE_H

#include "capture.h"
#include "files.h"

#define INSTANCE	TRACEFS "/instances/unwind_deferred"
#define DELAY_OPTION	"options/userstacktrace_delay"

#define COOKIE_ENTRY	"user_unwind_cookie: cookie="
#define STACK_ENTRY	"user_unwind_stack: cookie="
#define MAP_ENTRY	"user_unwind_map: cookie="

/* Make the instance anew, with userstacktrace_delay set, for the thread @tid alone. */
void instance_create(pid_t tid);

/* Write to a file of the instance, or fail the case. */
void instance_set(const char *file, const char *text);

/* Enable an event such as "sched/sched_switch". @filter may be NULL. */
void instance_enable(const char *event, const char *filter);

/* Return: all that has been recorded so far, which recording then goes on from. */
const char *instance_text(void);

/* Return: how often @needle is in @text. */
unsigned int count_in(const char *text, const char *needle);

/* Put the frames that follow the line at @text in @trace. */
void parse_frames(const char *text, struct trace *trace);

/* Return: whether @text has a stack for @cookie, which is then put in @trace. */
bool find_stack(const char *text, uint64_t cookie, struct trace *trace);

/* Return: the cookie of the next @entry from *@text on, which moves past it, or 0. */
uint64_t next_cookie(const char **text, const char *entry);

#endif /* DEFERRED_INSTANCE_H */
