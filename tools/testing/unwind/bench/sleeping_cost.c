// SPDX-License-Identifier: GPL-2.0
/*
 * usage: sleeping_cost THREADS COMMAND
 *
 * Put that many threads to sleep, and print the processor time in nanoseconds of a shell
 * command that takes their stacks. It finds the process as $1. The command runs twice, and
 * the second run counts. What the threads spend on being stopped is left out.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEPTH		16
#define STACK_SIZE	(256 * 1024)

static pthread_barrier_t started;

/* The bits of @path choose the call sites, so that a tool gains nothing from equal stacks. */
static __attribute__((__noipa__)) void sleep_below(int depth, unsigned long path)
{
	if (depth && (path & 1)) {
		sleep_below(depth - 1, path >> 1);
		asm volatile("nop");
	} else if (depth) {
		sleep_below(depth - 1, path >> 1);
	} else {
		pthread_barrier_wait(&started);
		while (pause())
			;
	}
	asm volatile("");
}

static void *thread_main(void *number)
{
	sleep_below(DEPTH, (unsigned long)number);
	return NULL;
}

static long nanoseconds(struct timeval time)
{
	return (time.tv_sec * 1000000 + time.tv_usec) * 1000;
}

static long run(const char *command)
{
	struct rusage usage;
	char process[16];
	int status;
	pid_t pid;

	snprintf(process, sizeof(process), "%d", getpid());
	pid = vfork();
	if (!pid) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execl("/bin/sh", "sh", "-c", command, "sh", process, NULL);
		_exit(127);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) != pid || status)
		errx(1, "this has failed: %s", command);
	return nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
}

int main(int argc, char **argv)
{
	int threads = argc == 3 ? atoi(argv[1]) : 0;
	pthread_attr_t attr;
	pthread_t thread;

	if (threads < 1)
		errx(1, "usage: sleeping_cost THREADS COMMAND");

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	pthread_barrier_init(&started, NULL, threads);
	for (long i = 1; i < threads; i++) {
		if (pthread_create(&thread, &attr, thread_main, (void *)i))
			errx(1, "cannot start thread %ld", i);
	}
	pthread_barrier_wait(&started);
	sleep(1);

	run(argv[2]);
	printf("%ld\n", run(argv[2]));
	return 0;
}
