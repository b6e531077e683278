// SPDX-License-Identifier: GPL-2.0
/*
 * The buffer for a thread's deferred trace does not count against its memory cgroup.
 */
#include <pthread.h>

#include "cgroup.h"
#include "instance.h"
#include "runner.h"
#include "subject.h"

/* Enough for their buffers to outweigh the pages that each CPU charges in advance. */
#define THREADS		512
#define BUFFER_SIZE	4096

static pthread_barrier_t barrier;

/* One call in each round, which lasts from one barrier to the next. */
static void *call_getppid(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&barrier);
		getppid();
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static long charge_after_round(void)
{
	char text[32];

	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	read_file(CGROUP "/memory.current", text, sizeof(text));
	return atol(text);
}

static void measure(void)
{
	pthread_attr_t attr;
	pthread_t thread;
	long before;

	cgroup_enter();
	require(!pthread_barrier_init(&barrier, NULL, THREADS + 1));
	require(!pthread_attr_init(&attr) && !pthread_attr_setstacksize(&attr, 128 * 1024));
	for (int i = 0; i < THREADS; i++)
		require(!pthread_create(&thread, &attr, call_getppid, NULL));

	before = charge_after_round();
	instance_set("tracing_on", "1");
	require(charge_after_round() - before < THREADS * BUFFER_SIZE / 2);
}

CASE(buffer_is_not_charged)
{
	struct subject subject;

	cgroup_create();
	subject = subject_start(measure, false);
	instance_create(subject.tid);
	instance_set("options/event-fork", "1");
	instance_set("tracing_on", "0");
	instance_enable("syscalls/sys_enter_getppid", NULL);
	subject_finish(&subject);
	cgroup_remove();
	require(count_in(instance_text(), STACK_ENTRY) == THREADS);
}
