// SPDX-License-Identifier: GPL-2.0
/*
 * How much memory the kernel takes for deferred traces of 2,000 processes, in KiB.
 *
 * It is the fall in free memory, less perf's buffer, on a machine with one CPU that
 * does nothing else. What all tracers share is counted only if nobody has traced since
 * the boot. Prints the figure for the first tracer, and the total after the traces.
 */
#include <err.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampler.h"

#define PROCESSES	2000
/* The first round gives the children their own pages, so that the second takes none. */
#define ROUNDS		2

/* A child goes on when the parent closes a gate. The last one lets it exit. */
static int gates[ROUNDS + 1][2], done[2];

/* Pages on a CPU's own lists are free too, but not in the zone's count. */
static long free_kib(void)
{
	FILE *file = fopen("/proc/sys/vm/stat_refresh", "r");
	long total = 0, pages;
	char line[256];

	if (file) {
		fgetc(file);
		fclose(file);
	}

	file = fopen("/proc/zoneinfo", "r");
	if (!file)
		err(1, "/proc/zoneinfo");
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, " pages free %ld", &pages) == 1 ||
		    sscanf(line, " count: %ld", &pages) == 1)
			total += pages;
	}
	fclose(file);
	return total * (PAGE / 1024);
}

static void run_child(char *page)
{
	char byte;

	for (int i = 0; i <= ROUNDS; i++)
		close(gates[i][1]);

	for (int i = 0; !read(gates[i][0], &byte, 1) && i < ROUNDS; i++) {
		madvise(page, PAGE, MADV_DONTNEED);
		*page = 1;
		if (write(done[1], page, 1) != 1)
			break;
	}
	_exit(0);
}

static void run_round(int round)
{
	char byte;

	close(gates[round][1]);
	for (int i = 0; i < PROCESSES; i++) {
		if (read(done[0], &byte, 1) != 1)
			errx(1, "the children have died");
	}
	/* Let the last child reach its gate, and the kernel free what it frees late. */
	sleep(1);
}

int main(void)
{
	char *page = map(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1);
	long before, shared, total;
	struct sampler sampler;
	int frames, traces = 0;

	for (int i = 0; i <= ROUNDS; i++) {
		if (pipe(gates[i]))
			err(1, "pipe");
	}
	if (pipe(done))
		err(1, "pipe");

	for (int i = 0; i < PROCESSES; i++) {
		pid_t pid = fork();

		if (pid < 0)
			err(1, "fork");
		if (!pid)
			run_child(page);
	}
	close(done[1]);
	run_round(0);

	before = free_kib() - RING_SIZE / 1024;
	sampler_open(&sampler, TRACE_DEFERRED, FIRST_CPU);
	shared = before - free_kib();
	run_round(1);
	total = before - free_kib();

	while ((frames = sampler_read(&sampler)) >= 0)
		traces += frames > 2;
	sampler_close(&sampler);
	close(gates[ROUNDS][1]);
	while (wait(NULL) > 0)
		;

	if (traces < PROCESSES)
		errx(1, "only %d of %d processes were traced", traces, PROCESSES);
	printf("shared %ld\ntotal %ld\n", shared, total);
	return 0;
}
