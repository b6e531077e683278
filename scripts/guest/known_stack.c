// SPDX-License-Identifier: GPL-2.0
/*
 * What the suite "tools" points the tools at. It is built without frame pointers, and
 * does its work in spin(), block() or crash(), below middle(), outer() and main().
 *
 * Usage: known_stack spin SECONDS | block | crash
 * "block" prints the addresses of block()'s callers, as glibc's backtrace() finds them.
 */
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define opaque	__attribute__((noipa))

static int done;

/* A leaf without a frame: on arm64 and s390, only a register knows its caller. */
static opaque void spin(void)
{
	for (int i = 0; i < 100000; i++)
		asm volatile("");
}

static opaque void block(void)
{
	void *frames[32];
	int count = backtrace(frames, 32);

	for (int i = 1; i < count; i++)
		printf("%lx\n", (unsigned long)frames[i]);

	for (int i = 0; i < 10; i++) {
		syscall(SYS_getppid);
		usleep(20000);
	}
	done = 1;
}

int *nowhere;

static opaque void crash(void)
{
	*nowhere = 1;
}

static opaque void middle(void (*work)(void))
{
	while (!__atomic_load_n(&done, __ATOMIC_RELAXED))
		work();
}

static opaque void outer(void (*work)(void))
{
	middle(work);
}

static void stop(int sig)
{
	__atomic_store_n(&done, 1, __ATOMIC_RELAXED);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "spin")) {
		signal(SIGALRM, stop);
		alarm(atoi(argv[2]));
		outer(spin);
	} else if (argc == 2 && !strcmp(argv[1], "block")) {
		outer(block);
	} else if (argc == 2 && !strcmp(argv[1], "crash")) {
		outer(crash);
	} else {
		fprintf(stderr, "usage: %s spin SECONDS | block | crash\n", argv[0]);
		return 2;
	}
	return 0;
}
