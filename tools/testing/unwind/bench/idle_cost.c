// SPDX-License-Identifier: GPL-2.0
/*
 * What common operations cost when nobody traces, in guest instructions.
 * Prints a name and a cost on each line.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

#define ROUNDS	401

static void run_child(const char *program)
{
	pid_t pid = fork();
	int status;

	if (!pid)
		_exit(program ? execl(program, program, "exit", NULL) : 0);
	if (pid < 0 || waitpid(pid, &status, 0) != pid || status)
		errx(1, "the child failed");
}

static void do_fork(void)
{
	run_child(NULL);
}

static void do_exec(void)
{
	run_child("/proc/self/exe");
}

static void do_mmap(void)
{
	munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
}

static void do_syscall(void)
{
	syscall(SYS_getppid);
}

static void measure(const char *name, void (*operation)(void))
{
	long costs[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		costs[i] = -now();
		operation();
		costs[i] += now();
	}
	printf("%s %ld\n", name, median(costs, ROUNDS));
	fflush(stdout);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return 0;

	measure("fork", do_fork);
	measure("exec", do_exec);
	measure("mmap", do_mmap);
	measure("syscall", do_syscall);
	return 0;
}
