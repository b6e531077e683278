// SPDX-License-Identifier: GPL-2.0
/*
 * What tools.sh records. Every system call of interest comes from inner(),
 * called by outer(), and neither has a frame pointer.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"

#define PROCESSES	8
#define SIGNALS		25

static __opaque void inner(long nr, long arg1, long arg2)
{
	syscall(nr, arg1, arg2, 0);
	keep_frame();
}

static __opaque void outer(long nr, long arg1, long arg2)
{
	inner(nr, arg1, arg2);
	keep_frame();
}

static void *exec_true(void *unused)
{
	static const char * const argv[] = { "true", NULL };

	outer(SYS_execve, (long)"/bin/true", (long)argv);
	abort();
}

static void handler(int sig)
{
}

/* Sleep and take signals, then leave by exit or by exec. */
static __opaque void churn(bool by_exec)
{
	signal(SIGUSR1, handler);
	for (int i = 0; i < SIGNALS; i++) {
		outer(SYS_kill, getpid(), SIGUSR1);
		usleep(10);
	}
	if (by_exec)
		exec_true(NULL);
	outer(SYS_exit_group, 0, 0);
}

int main(int argc, char **argv)
{
	const char *mode = argc == 2 ? argv[1] : "";
	pthread_t thread;

	if (!strcmp(mode, "thread-exec")) {
		outer(SYS_getppid, 0, 0);
		if (!pthread_create(&thread, NULL, exec_true, NULL))
			pthread_join(thread, NULL);
		return 1;
	}

	if (!strcmp(mode, "churn")) {
		for (int i = 0; i < PROCESSES; i++) {
			if (!fork())
				churn(i % 2);
		}
		while (wait(NULL) > 0)
			;
		return 0;
	}

	fprintf(stderr, "usage: %s thread-exec|churn\n", argv[0]);
	return 2;
}
