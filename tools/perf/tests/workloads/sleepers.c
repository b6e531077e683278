// SPDX-License-Identifier: GPL-2.0
/*
 * Some threads sleep in one system call while the main thread takes many naps.
 */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/compiler.h>

#include "../tests.h"

/* Not static, so that LTO keeps the names. A walk of frame pointers may miss the first. */
noinline void sleepers_block(void);
noinline void *sleepers_thread(void *arg);

static pthread_barrier_t barrier;

noinline void sleepers_block(void)
{
	pthread_barrier_wait(&barrier);
}

noinline void *sleepers_thread(void *arg)
{
	sleepers_block();
	return arg;
}

static int sleepers(int argc, const char **argv)
{
	int nr_threads = argc > 0 ? atoi(argv[0]) : 4;
	int naps = argc > 1 ? atoi(argv[1]) : 20;
	pthread_attr_t attr;
	pthread_t *threads;

	if (nr_threads < 0 || naps < 0) {
		fprintf(stderr, "usage: %s [threads [naps]]\n", __func__);
		return 1;
	}

	threads = calloc(nr_threads + 1, sizeof(*threads));
	if (!threads) {
		perror("calloc");
		return 1;
	}

	pthread_barrier_init(&barrier, NULL, nr_threads + 1);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN + 128 * 1024);
	for (int i = 0; i < nr_threads; i++) {
		int err = pthread_create(&threads[i], &attr, sleepers_thread, NULL);

		if (err) {
			fprintf(stderr, "pthread_create: %s\n", strerror(err));
			exit(1);
		}
	}

	while (naps--)
		usleep(1000);

	pthread_barrier_wait(&barrier);
	for (int i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	free(threads);
	return 0;
}

DEFINE_WORKLOAD(sleepers);
