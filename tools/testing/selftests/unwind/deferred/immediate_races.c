// SPDX-License-Identifier: GPL-2.0
/*
 * Immediate traces in an address space that is new, or that keeps changing.
 */
#include <linux/sched.h>
#include <pthread.h>
#include <sys/mman.h>

#include "immediate.h"
#include "known_syscall.h"
#include "objects.h"
#include "subject.h"

/* The parent sleeps until the child has gone, so the child has the first fault. */
static __opaque void fork_and_exit(void)
{
	pid_t child = known_fork(CLONE_VFORK);

	if (!child)
		_exit(KSFT_PASS);
	require_child_passed(child);
}

/* The outer frames are then in pages that the child has never touched. */
static __opaque void fork_below_large_frame(void)
{
	char large[128 * 1024];

	asm volatile("" : : "r"(large) : "memory");
	fork_and_exit();
	keep_frame();
}

/* A child has no file mapped yet, so it faults on its very first instruction. */
CASE(immediate_in_child_just_after_fork)
{
	stay_on_cpu();
	immediate_watch((struct perf_event_attr) {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, .inherit = 1,
	}, NULL);
	use_fresh_copy(fork_and_exit);
	expect_immediate(fork_below_large_frame, 1);
}

static void map_and_unmap(void)
{
	void *pages = mmap(NULL, 4 * getpagesize(), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	require(pages != MAP_FAILED && !munmap(pages, 4 * getpagesize()));
}

static void split_and_merge(void)
{
	static char data[3 * 64 * 1024];
	void *page = (void *)((unsigned long)(data + sizeof(data) / 2) & -getpagesize());

	require(!mprotect(page, 1, PROT_READ) && !mprotect(page, 1, PROT_READ | PROT_WRITE));
}

/* This locks every mapping for writing, also those that the trace goes through. */
static void fork_and_wait(void)
{
	pid_t child = fork();

	if (!child)
		_exit(KSFT_PASS);
	require_child_passed(child);
}

struct sibling {
	void		(*change)(void);
	unsigned int	rounds;
};

static void *keep_changing(void *data)
{
	struct sibling *sibling = data;

	for (;;) {
		sibling->change();
		__atomic_add_fetch(&sibling->rounds, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

static void call_getppid(void)
{
	known_syscall_at_depth(10);
}

#define MIN_ROUNDS	20
#define MIN_TRACES	500

static void trace_beside(void (*change)(void))
{
	static struct sibling sibling;
	pthread_t thread;

	sibling.change = change;
	immediate_watch(tracepoint_event("syscalls/sys_enter_getppid"), NULL);
	use_fresh_copy(change);
	require(!pthread_create(&thread, NULL, keep_changing, &sibling));

	while (!__atomic_load_n(&sibling.rounds, __ATOMIC_RELAXED))
		usleep(1000);
	do {
		expect_immediate(call_getppid, MIN_TRACES);
	} while (__atomic_load_n(&sibling.rounds, __ATOMIC_RELAXED) < MIN_ROUNDS);
}

CASE(immediate_while_sibling_maps)
{
	trace_beside(map_and_unmap);
}

CASE(immediate_while_sibling_protects)
{
	trace_beside(split_and_merge);
}

CASE(immediate_while_sibling_forks)
{
	trace_beside(fork_and_wait);
}
