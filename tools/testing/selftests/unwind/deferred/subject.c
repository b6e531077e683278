// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <sched.h>

#include "runner.h"
#include "subject.h"

static int ready[2], go[2];

static void *wait_and_run(void *run)
{
	pid_t tid = gettid();
	char byte;

	require(write(ready[1], &tid, sizeof(tid)) == sizeof(tid));
	require(read(go[0], &byte, 1) == 1);
	((void (*)(void))run)();
	_exit(KSFT_PASS);
}

struct subject subject_start(void (*run)(void), bool in_thread)
{
	struct subject subject;
	pthread_t thread;

	require(!pipe(ready) && !pipe(go));
	subject.go = go[1];
	subject.pid = fork();
	require(subject.pid >= 0);

	if (!subject.pid) {
		close(go[1]);
		if (!in_thread)
			wait_and_run(run);
		require(!pthread_create(&thread, NULL, wait_and_run, run));
		pthread_join(thread, NULL);
		_exit(KSFT_FAIL);
	}

	require(read(ready[0], &subject.tid, sizeof(pid_t)) == sizeof(pid_t));
	return subject;
}

void subject_release(const struct subject *subject)
{
	require(write(subject->go, "", 1) == 1);
}

void subject_finish(const struct subject *subject)
{
	subject_release(subject);
	require_child_passed(subject->pid);
}

void stay_on_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	require(!sched_setaffinity(0, sizeof(cpus), &cpus));
}
