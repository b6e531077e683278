/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Immediate perf callchains of known system calls.
 */
#ifndef DEFERRED_IMMEDIATE_H
#define DEFERRED_IMMEDIATE_H

#include "capture.h"

/* Take immediate traces of the calling thread. @filter may be NULL. */
void immediate_watch(struct perf_event_attr attr, const char *filter);

/*
 * Call @action, with the event enabled, until @count traces have come from inside
 * a known system call. Each must be that call's whole stack. @action makes all
 * its known calls from one place.
 */
void expect_immediate(void (*action)(void), unsigned int count);

#endif /* DEFERRED_IMMEDIATE_H */
