// SPDX-License-Identifier: GPL-2.0
/*
 * What a page-fault sample with a deferred call chain costs, in guest
 * instructions, from the fault to the record in perf's buffer.
 *
 * Usage: sample_cost depth|churn|first|threads|objects COUNT [LIBRARY]
 * Prints the cost.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "chain.h"
#include "clock.h"
#include "hop.h"

#define PAGE		4096
/* Room for all the records of a run, so that none wraps. */
#define RING_PAGES	256
#define SHALLOW		20

static int rounds = 100;
static int frames_wanted;
static bool churn;
static long cheapest = LONG_MAX;

static int open_event(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
		.sample_max_stack = 510,
		.disabled = 1,
		.defer_callchain = 1,
		.defer_output = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static void *map(size_t size, int flags, int fd)
{
	void *addr = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (addr == MAP_FAILED)
		err(1, "mmap");
	return addr;
}

/* A trace that stops early is cheap, and must not count. */
static void check_traces(const struct perf_event_mmap_page *ring)
{
	const char *data = (const char *)ring + ring->data_offset;
	int whole = 0;

	for (__u64 at = 0; at < ring->data_head;) {
		const struct {
			struct perf_event_header header;
			__u64 cookie, nr;
		} *record = (const void *)(data + at);

		if (record->header.type == PERF_RECORD_CALLCHAIN_DEFERRED)
			whole += record->nr > frames_wanted;
		at += record->header.size;
	}
	if (whole < rounds)
		errx(1, "only %d of %d traces have %d frames", whole, rounds, frames_wanted);
}

/* The cheapest round is one without a timer tick. */
static void take_samples(void)
{
	int fd = open_event();
	struct perf_event_mmap_page *ring = map((RING_PAGES + 1) * PAGE, MAP_SHARED, fd);
	char *page = map(PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	*page = now();
	for (int i = 0; i < rounds; i++) {
		long cost;

		madvise(page, PAGE, MADV_DONTNEED);
		if (churn)
			munmap(map(PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1), PAGE);

		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		cost = -now();
		__atomic_store_n(page, 1, __ATOMIC_RELAXED);
		cost += now();
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

		if (cost < cheapest)
			cheapest = cost;
	}
	check_traces(ring);
	close(fd);
}

static void sample_at_depth(int depth)
{
	if (depth < 1 || depth > CHAIN_MAX_DEPTH)
		errx(2, "the depth must be from 1 to %d", CHAIN_MAX_DEPTH);

	frames_wanted = depth;
	call_at_depth(depth, take_samples);
}

/* Each thread takes its samples and stays, so the last one runs beside all. */
static void *sample_in_threads(void *count)
{
	long left = (long)count - 1;
	pthread_t next;

	cheapest = LONG_MAX;
	sample_at_depth(SHALLOW);

	if (left > 0 && (pthread_create(&next, NULL, sample_in_threads, (void *)left) ||
			 pthread_join(next, NULL)))
		errx(1, "cannot run a thread");
	return NULL;
}

static void *load_copy(const char *library)
{
	int from = open(library, O_RDONLY), to = memfd_create("hop", 0);
	char path[32];
	void *handle;

	if (from < 0 || to < 0 || sendfile(to, from, NULL, INT_MAX) <= 0)
		err(1, "copying %s", library);
	close(from);

	snprintf(path, sizeof(path), "/proc/self/fd/%d", to);
	handle = dlopen(path, RTLD_NOW);
	if (!handle)
		errx(1, "%s", dlerror());
	return dlsym(handle, "hop");
}

static void sample_through_objects(int count, const char *library)
{
	struct hop hops[CHAIN_MAX_DEPTH + 1];

	if (count < 1 || count > CHAIN_MAX_DEPTH)
		errx(2, "the count must be from 1 to %d", CHAIN_MAX_DEPTH);

	for (int i = 0; i < count; i++)
		hops[i].call = load_copy(library);
	hops[count].call = (void *)take_samples;

	frames_wanted = count;
	hops[0].call(hops + 1);
}

int main(int argc, char **argv)
{
	const char *what = argc > 2 ? argv[1] : "";
	long count = argc > 2 ? atol(argv[2]) : 0;

	churn = !strcmp(what, "churn");
	if (!strcmp(what, "first"))
		rounds = 1;

	if (churn || rounds == 1 || !strcmp(what, "depth"))
		sample_at_depth(count);
	else if (!strcmp(what, "threads"))
		sample_in_threads((void *)count);
	else if (!strcmp(what, "objects") && argc > 3)
		sample_through_objects(count, argv[3]);
	else
		errx(2, "usage: sample_cost depth|churn|first|threads|objects COUNT [LIBRARY]");

	printf("%ld\n", cheapest);
	return 0;
}
