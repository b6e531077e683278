/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reports in the kernel's log.
 */
#ifndef UNWIND_LOG_H
#define UNWIND_LOG_H

#include <stdbool.h>
#include <sys/types.h>

#define SYSCTL_REPORT	"/proc/sys/kernel/unwind_user_report"
#define SYSCTL_INTERVAL	"/proc/sys/kernel/printk_ratelimit"

#define INNER_FRAMES	64
#define OUTER_FRAMES	32

struct report_line {
	unsigned int	nr;
	char		name[1024];
	unsigned long	offset;
	char		build_id[129];	/* Also if an earlier line has given it. */
};

struct report {
	char			header[128];
	unsigned int		nr_frames, nr_lines;
	struct report_line	lines[INNER_FRAMES + OUTER_FRAMES];
	char			end[32];
};

/* Turn reports on without a limit on their rate, and skip what the log has so far. */
void log_start(void);

/*
 * Read on to the next report of the thread @tid. Any text that is malformed fails the case.
 * Return: the report, or NULL if the log has none.
 */
const struct report *log_find(pid_t tid);

/* The same, but wait for a report that the kernel is writing. */
const struct report *log_wait(pid_t tid);

#endif /* UNWIND_LOG_H */
