// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample costs on stacks of several shapes.
 *
 * Usage: sample_cost [--immediate] depth|churn|first|jit|threads|objects COUNT [LIBRARY]
 * Prints the cost.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "chain.h"
#include "clock.h"
#include "hop.h"
#include "hop_asm.h"
#include "sampler.h"

#define SHALLOW		20
#define MAX_OBJECTS	500

static enum trace_kind kind = TRACE_DEFERRED;
static int frames_wanted;
static bool churn, first;
static long cost;

static void take_samples(void)
{
	struct sampler sampler;

	sampler_open(&sampler, kind, THIS_THREAD);
	if (first) {
		wait_for_tick();
		cost = whole_sample_cost(&sampler, frames_wanted);
	} else {
		cost = warm_sample_cost(&sampler, frames_wanted, churn);
	}
	sampler_close(&sampler);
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

	sample_at_depth(SHALLOW);

	if (left > 0 && (pthread_create(&next, NULL, sample_in_threads, (void *)left) ||
			 pthread_join(next, NULL)))
		errx(1, "cannot run a thread");
	return NULL;
}

static void *load_copy(const char *library, int number)
{
	int from = open(library, O_RDONLY), to;
	char path[32];
	void *handle;

	snprintf(path, sizeof(path), "./copy-%d.so", number);
	to = creat(path, 0700);
	if (from < 0 || to < 0 || sendfile(to, from, NULL, INT_MAX) <= 0)
		err(1, "copying %s", library);
	close(from);
	close(to);

	handle = dlopen(path, RTLD_NOW);
	if (!handle)
		errx(1, "%s", dlerror());
	unlink(path);
	return dlsym(handle, "hop");
}

static void sample_through_objects(int count, const char *library)
{
	struct hop hops[MAX_OBJECTS + 1];

	if (count < 1 || count > MAX_OBJECTS)
		errx(2, "the count must be from 1 to %d", MAX_OBJECTS);

	for (int i = 0; i < count; i++)
		hops[i].call = load_copy(library, i);
	hops[count].call = (void *)take_samples;

	frames_wanted = count;
	hops[0].call(hops + 1);
}

static void sample_through_jit_code(int count)
{
	struct hop hops[MAX_OBJECTS + 1];
	char *code;

	if (count < 1 || count > MAX_OBJECTS)
		errx(2, "the count must be from 1 to %d", MAX_OBJECTS);

	code = mmap(NULL, count * HOP_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		err(1, "mmap");

	for (int i = 0; i < count; i++)
		hops[i].call = memcpy(code + i * HOP_SIZE, generated_hop, HOP_SIZE);
	hops[count].call = (void *)take_samples;
	__builtin___clear_cache(code, code + count * HOP_SIZE);

	frames_wanted = count;
	hops[0].call(hops + 1);
}

int main(int argc, char **argv)
{
	const char *what;
	long count;

	if (argc > 1 && !strcmp(argv[1], "--immediate")) {
		kind = TRACE_IMMEDIATE;
		argc--;
		argv++;
	}
	what = argc > 2 ? argv[1] : "";
	count = argc > 2 ? atol(argv[2]) : 0;
	churn = !strcmp(what, "churn");
	first = !strcmp(what, "first");

	if (churn || first || !strcmp(what, "depth"))
		sample_at_depth(count);
	else if (!strcmp(what, "jit"))
		sample_through_jit_code(count);
	else if (!strcmp(what, "threads"))
		sample_in_threads((void *)count);
	else if (!strcmp(what, "objects") && argc > 3)
		sample_through_objects(count, argv[3]);
	else
		errx(2,
		     "usage: [--immediate] depth|churn|first|jit|threads|objects COUNT [LIBRARY]");

	printf("%ld\n", cost);
	return 0;
}
