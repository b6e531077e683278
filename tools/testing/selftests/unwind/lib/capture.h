/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the kernel says: a perf event's user callchain, and why it ended.
 */
#ifndef UNWIND_CAPTURE_H
#define UNWIND_CAPTURE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The kernel's limit, and more than that for the other tracers. */
#define MAX_TRACE_FRAMES	510
#define MAX_STACK_FRAMES	640

enum method { SFRAME, EH_FRAME, CODE, FP, SIGNAL, NR_METHODS };

/* The values of unwind_user_end's "reason" field, as bits so that they form sets. */
enum end_reason {
	END_OUTERMOST	= 1 << 0,
	END_NO_INFO	= 1 << 1,
	END_BAD_TABLE	= 1 << 2,
	END_BAD_FRAME	= 1 << 3,
	END_FAULT	= 1 << 4,
	END_DEPTH	= 1 << 5,
	END_LIMIT	= 1 << 6,
	END_NO_MEMORY	= 1 << 7,
	END_NOT_RESIDENT = 1 << 8,
};

extern const char * const method_names[NR_METHODS];

struct trace {
	bool		deferred;	/* If not, it is immediate, or a repeat. */
	bool		has_end;
	unsigned int	nr;
	uint64_t	ip[MAX_STACK_FRAMES];
	struct {
		uint64_t	ip;
		unsigned int	frames;
		unsigned int	steps[NR_METHODS];
		unsigned int	unchecked;
		unsigned int	shadow_stack;
		unsigned int	misses;
		unsigned int	reason;
	} end;

	/* The immediate trace of the same event, or NULL. It lasts until the next read. */
	const struct trace *twin;
};

static inline bool claims_complete(const struct trace *trace)
{
	return trace->end.reason == END_OUTERMOST && !trace->end.unchecked;
}

struct capture {
	int				fd;
	int				end_fd;
	uint64_t			end_id;
	uint64_t			last_cookie;
	bool				among_others;	/* Pass over their traces. */
	bool				missed_own;	/* One of those answered a sample too. */
	bool				immediate;
	struct perf_event_mmap_page	*ring;

	/* The event that takes the twins, if the ID is not 0. */
	int				twin_fd;
	uint64_t			twin_id;
	struct trace			twin;
};

/*
 * While this is set, capture_open() gives each deferred trace a twin, so that one
 * event tests both paths. That is done for tracepoints only: two timers, for
 * instance, do not fire together.
 */
extern bool capture_twins;

void capture_init(void);

/* An event that fires at each hit of the tracepoint @name, such as "sched/sched_switch". */
struct perf_event_attr tracepoint_event(const char *name);

/*
 * Open an event for thread @tid, or 0 for the caller. One that children inherit is
 * for the current CPU alone, or it could have no buffer. Return: as the system call.
 */
int try_open_event(struct perf_event_attr attr, pid_t tid);

/* Return: the event's file descriptor. It counts, but takes no trace. */
int open_event(struct perf_event_attr attr, pid_t tid);

/* Ask for deferred callchains of thread @tid, or 0 for the caller. @filter may be NULL. */
void capture_open(struct capture *capture, struct perf_event_attr attr, const char *filter,
		  pid_t tid);

/*
 * The same for immediate callchains. Only those of a timer have an end, because
 * perf drops a tracepoint that fires while it handles another software event.
 */
void capture_open_immediate(struct capture *capture, struct perf_event_attr attr,
			    const char *filter, pid_t tid);

/* Take the traces of one more event. */
void capture_add(struct capture *capture, struct perf_event_attr attr, const char *filter,
		 pid_t tid);

/* capture_open() for "the thread causes signal @sig", which comes before the handler. */
void capture_signal(struct capture *capture, int sig, pid_t tid);

/* Take the oldest trace. Return: false if there is none. */
bool capture_read(struct capture *capture, struct trace *trace);

void capture_close(struct capture *capture);

#endif /* UNWIND_CAPTURE_H */
