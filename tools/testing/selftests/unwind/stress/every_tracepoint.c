// SPDX-License-Identifier: GPL-2.0
/*
 * usage: every_tracepoint COMMAND...
 *
 * Run a command while perf takes immediate user callchains at every tracepoint of
 * the machine. Exits with 0 if the command did.
 *
 * The busiest tracepoints would leave a debug kernel no time for anything else. So
 * each event stops itself after some samples, and is restarted in turn.
 */
#include <err.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAMPLES_PER_TURN	50
#define TURN_US			500000

static int *events, nr_events, nr_cpus;

/* Some tracepoints refuse to be sampled, and ftrace's own events are none. */
static void open_events(const char *id_file)
{
	struct perf_event_attr attr = {
		.size			  = sizeof(attr),
		.type			  = PERF_TYPE_TRACEPOINT,
		.sample_period		  = 1,
		.sample_type		  = PERF_SAMPLE_CALLCHAIN,
		.exclude_callchain_kernel = 1,
		.disabled		  = 1,
	};
	FILE *file = fopen(id_file, "r");
	unsigned int id;

	if (!file || fscanf(file, "%u", &id) != 1)
		err(1, "%s", id_file);
	fclose(file);
	attr.config = id;

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

		if (fd < 0 && !cpu)
			return;
		if (fd < 0)
			err(1, "%s on CPU %d", id_file, cpu);
		events[nr_events++] = fd;
	}
}

/* The events of all system calls share two tracepoints, and each is slow to close. */
static bool is_redundant(const char *id_file)
{
	return strstr(id_file, "/syscalls/") && !strstr(id_file, "_getppid/");
}

static int count_tracepoints_hit(void)
{
	int hit = 0;

	for (int first = 0; first < nr_events; first += nr_cpus) {
		uint64_t count = 0;

		for (int cpu = 0; cpu < nr_cpus && !count; cpu++) {
			if (read(events[first + cpu], &count, sizeof(count)) != sizeof(count))
				err(1, "read");
		}
		hit += !!count;
	}
	return hit;
}

int main(int argc, char **argv)
{
	struct rlimit limit;
	int status, hit;
	pid_t child;
	glob_t ids;

	if (argc < 2)
		errx(1, "usage: every_tracepoint COMMAND...");
	if (glob("/sys/kernel/tracing/events/*/*/id", 0, NULL, &ids))
		errx(1, "there are no tracepoints in /sys/kernel/tracing");

	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	limit.rlim_cur = ids.gl_pathc * nr_cpus + 64;
	limit.rlim_max = limit.rlim_cur;
	events = calloc(limit.rlim_cur, sizeof(*events));
	if (!events || setrlimit(RLIMIT_NOFILE, &limit))
		err(1, "no room for the events");
	for (size_t i = 0; i < ids.gl_pathc; i++) {
		if (!is_redundant(ids.gl_pathv[i]))
			open_events(ids.gl_pathv[i]);
	}

	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child) {
		execvp(argv[1], argv + 1);
		err(1, "%s", argv[1]);
	}
	for (; !waitpid(child, &status, WNOHANG); usleep(TURN_US)) {
		for (int i = 0; i < nr_events; i++) {
			if (ioctl(events[i], PERF_EVENT_IOC_REFRESH, SAMPLES_PER_TURN))
				err(1, "cannot restart an event");
		}
	}

	hit = count_tracepoints_hit();
	printf("# %d tracepoints were enabled, and %d were hit\n", nr_events / nr_cpus, hit);
	return status || !hit;
}
