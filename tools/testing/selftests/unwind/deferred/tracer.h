/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf and ftrace behind one interface, for what has to hold for both.
 */
#ifndef DEFERRED_TRACER_H
#define DEFERRED_TRACER_H

#include "capture.h"
#include "runner.h"

struct tracer {
	/* Trace thread @tid, or 0 for the caller, at @event. Call it again for more events. */
	void (*watch)(const char *event, const char *filter, pid_t tid);

	/* Take the next event's stack, which must be there. Return: false after the last. */
	bool (*read)(struct trace *trace);
};

extern const struct tracer perf_tracer, ftrace_tracer;

/* Two cases, perf_@id and ftrace_@id, with one body that is given "tracer". */
#define TRACER_CASE(id)								\
	static void with_##id(const struct tracer *tracer);			\
	CASE(perf_##id) { with_##id(&perf_tracer); }				\
	CASE(ftrace_##id) { with_##id(&ftrace_tracer); }			\
	static void with_##id(const struct tracer *tracer)

/* Trace the entry to the system call @nr. */
void watch_syscall(const struct tracer *tracer, long nr, pid_t tid);

#endif /* DEFERRED_TRACER_H */
