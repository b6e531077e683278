// SPDX-License-Identifier: GPL-2.0
/*
 * The oracle is slow, and seldom sees the outermost frames return. So the claim that a stack is
 * complete is checked apart, on a hundred times as many samples: by where each such stack ends.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture.h"
#include "claims.h"
#include "thread.h"

/* A prime, so that the samples do not keep step with a loop. */
#define PERIOD_NS	300007

/* More than fit into a capture's buffer. */
#define MAX_SAMPLES	1024

static int compare_addresses(const void *a, const void *b)
{
	const unsigned long *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

/* Return: what tells the program of @tid from the one that it may execute next, or 0. */
static ino_t program_of(pid_t tid)
{
	struct stat status;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", tid);
	return stat(path, &status) ? 0 : status.st_ino;
}

static void print_ends(const struct thread *thread, unsigned long *ends, size_t nr)
{
	qsort(ends, nr, sizeof(*ends), compare_addresses);

	for (size_t first = 0, i = 1; i <= nr; i++) {
		const struct mapping *text;

		if (i < nr && ends[i] == ends[first])
			continue;

		text = thread_mapping(thread, ends[first]);
		printf("claims=%zu end=%s+%#lx\n", i - first, text ? text->name : "[unmapped]",
		       text ? ends[first] - text->start + text->offset : ends[first]);
		first = i;
	}
}

void sample_claims(pid_t tid, unsigned int microseconds)
{
	const struct perf_event_attr timer = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD_NS,
	};
	static unsigned long ends[MAX_SAMPLES];
	static struct trace trace;
	struct capture capture;
	struct thread thread;
	size_t nr = 0;
	ino_t program;

	/* While it is stopped, it cannot exit and make the opening of an event fail. */
	if (!thread_stop(&thread, tid))
		return;
	program = program_of(tid);
	capture_open_immediate(&capture, timer, NULL, tid);
	capture.among_others = true;
	thread_release(&thread);

	usleep(microseconds);
	ioctl(capture.fd, PERF_EVENT_IOC_DISABLE, 0);
	while (nr < MAX_SAMPLES && capture_read(&capture, &trace)) {
		if (trace.has_end && claims_complete(&trace))
			ends[nr++] = trace.end.ip;
	}
	capture_close(&capture);

	thread = (struct thread) { .tid = tid };
	if (thread_read_mappings(&thread) && program == program_of(tid))
		print_ends(&thread, ends, nr);
	free(thread.mappings);
}
