// SPDX-License-Identifier: GPL-2.0
/*
 * A server that hangs. Two threads are deadlocked, three wait for work, one is stuck in a
 * signal handler, and the main one is in epoll_wait().
 *
 * --pause:        only sleep, with no threads
 * --leader-exits: the main thread ends instead
 * --busy:         the main thread spins instead
 * --generated:    it spins in a copy of its code, which it lists in a perf map
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#define __opaque	__attribute__((__noipa__))
#define keep_frame()	({ asm volatile("" ::: "memory"); })

#define WORKERS		3
#define THREADS		(WORKERS + 3)
#define CODE_SIZE	32

static pthread_mutex_t locks[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static pthread_barrier_t started;

static __opaque void lock_both(int first)
{
	pthread_mutex_lock(&locks[first]);
	pthread_barrier_wait(&started);
	pthread_mutex_lock(&locks[!first]);
	keep_frame();
}

static __opaque void *deposit(void *unused)
{
	lock_both(0);
	return NULL;
}

static __opaque void *withdraw(void *unused)
{
	lock_both(1);
	return NULL;
}

static __opaque void wait_for_work(void)
{
	sigset_t none = {};

	for (;;)
		sigsuspend(&none);
}

static __opaque void *worker(void *unused)
{
	pthread_barrier_wait(&started);
	wait_for_work();
	return NULL;
}

static __opaque void handler(int sig)
{
	wait_for_work();
	keep_frame();
}

static __opaque void *signalled(void *unused)
{
	pthread_barrier_wait(&started);
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	return NULL;
}

static __opaque void event_loop(void)
{
	int fd = epoll_create1(0);
	struct epoll_event event;

	for (;;)
		epoll_wait(fd, &event, 1, -1);
}

static __opaque void spin(void)
{
	for (;;)
		keep_frame();
}

static __opaque void livelock(void (*loop)(void))
{
	loop();
	keep_frame();
}

static void *generate(void)
{
	char *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	memcpy(code, spin, CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	fprintf(map, "%lx %x generated code\n", (unsigned long)code, CODE_SIZE);
	fclose(map);
	return code;
}

int main(int argc, char **argv)
{
	void *(*const starts[THREADS])(void *) = {
		deposit, withdraw, signalled, worker, worker, worker
	};
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;

	/* Nothing is left behind for long, whatever becomes of the test. */
	alarm(600);
	if (!strcmp(mode, "--pause"))
		wait_for_work();

	pthread_barrier_init(&started, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&thread, NULL, starts[i], NULL))
			return 1;
	}
	pthread_barrier_wait(&started);
	puts("started");
	fflush(stdout);

	if (!strcmp(mode, "--leader-exits"))
		pthread_exit(NULL);
	if (!strcmp(mode, "--busy"))
		livelock(spin);
	if (!strcmp(mode, "--generated"))
		livelock(generate());
	event_loop();
	return 0;
}
