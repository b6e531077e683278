// SPDX-License-Identifier: GPL-2.0
/*
 * A perf session gets the stacks of its own cookies, all of them, and no others.
 */
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "known_syscall.h"
#include "subject.h"

#define ANY_CPU		-1
#define RING_SIZE	(64 * 1024)
#define CALLS		10

/* More than the kernel has unwind works for. */
#define MANY_SESSIONS	12

struct buffer {
	int				fd;
	struct perf_event_mmap_page	*ring;
};

struct counts {
	unsigned int samples, stacks;
};

static struct perf_event_attr deferring(struct perf_event_attr attr)
{
	attr.size = sizeof(attr);
	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	attr.defer_callchain = 1;
	attr.defer_output = 1;
	return attr;
}

static struct perf_event_attr at_getppid(void)
{
	return deferring(tracepoint_event("syscalls/sys_enter_getppid"));
}

static struct perf_event_attr never(void)
{
	return deferring((struct perf_event_attr) {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
	});
}

static struct buffer open_buffer(struct perf_event_attr attr, pid_t tid, int cpu)
{
	struct buffer buffer = { syscall(SYS_perf_event_open, &attr, tid, cpu, -1, 0) };

	require(buffer.fd >= 0);
	buffer.ring = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			   buffer.fd, 0);
	require(buffer.ring != MAP_FAILED);
	return buffer;
}

/* Nothing is ever consumed, so the records start at the beginning and do not wrap. */
static struct counts count_records(struct buffer buffer)
{
	const char *data = (char *)buffer.ring + buffer.ring->data_offset;
	const struct perf_event_header *header;
	struct counts counts = {};

	require(!ioctl(buffer.fd, PERF_EVENT_IOC_DISABLE, 0));
	for (uint64_t at = 0; at < buffer.ring->data_head; at += header->size) {
		header = (const void *)(data + at);
		counts.samples += header->type == PERF_RECORD_SAMPLE;
		counts.stacks += header->type == PERF_RECORD_CALLCHAIN_DEFERRED;
	}
	return counts;
}

static void expect_records(struct buffer buffer, unsigned int samples, unsigned int stacks)
{
	struct counts counts = count_records(buffer);

	if (counts.samples != samples || counts.stacks != stacks)
		fail("%u samples and %u stacks, not %u and %u", counts.samples, counts.stacks,
		     samples, stacks);
}

static void make_calls(void)
{
	for (int i = 0; i < CALLS; i++)
		syscall(SYS_getppid);
}

CASE(perf_buffers_of_a_task)
{
	struct buffer busy = open_buffer(at_getppid(), 0, ANY_CPU);
	struct buffer twin = open_buffer(at_getppid(), 0, ANY_CPU);
	struct buffer idle = open_buffer(never(), 0, ANY_CPU);

	make_calls();
	expect_records(busy, CALLS, CALLS);
	expect_records(twin, CALLS, CALLS);
	expect_records(idle, 0, 0);
}

/* The child's session is for its own calls. */
CASE(perf_sessions_on_a_cpu)
{
	struct buffer idle;
	pid_t child;

	stay_on_cpu();
	idle = open_buffer(never(), -1, sched_getcpu());

	child = fork();
	if (!child) {
		struct buffer busy = open_buffer(at_getppid(), 0, sched_getcpu());

		make_calls();
		expect_records(busy, CALLS, CALLS);
		_exit(KSFT_PASS);
	}
	require_child_passed(child);
	expect_records(idle, 0, 0);
}

/* Return: whether there are two CPUs to run on. */
static bool find_cpus(int cpus[2])
{
	cpu_set_t allowed;
	int found = 0;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++) {
		if (CPU_ISSET(cpu, &allowed))
			cpus[found++] = cpu;
	}
	return found == 2;
}

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	require(!sched_setaffinity(0, sizeof(set), &set));
}

/* Each session is a child of the one before, and all are open when the last one samples. */
static void move_in_sessions(const int cpus[2], int sessions)
{
	struct perf_event_attr attr;
	struct buffer from, to;
	pid_t child;

	move_to(cpus[0]);
	attr = deferring(tracepoint_event("syscalls/sys_enter_sched_setaffinity"));
	from = open_buffer(attr, 0, cpus[0]);
	to = open_buffer(attr, 0, cpus[1]);

	if (sessions > 1) {
		child = fork();
		if (!child) {
			move_in_sessions(cpus, sessions - 1);
			_exit(KSFT_PASS);
		}
		require_child_passed(child);
	}

	move_to(cpus[1]);
	expect_records(from, 1, 0);
	expect_records(to, 0, 1);
}

CASE_IF(perf_stack_on_another_cpu, find_cpus((int [2]) {}))
{
	int cpus[2];

	find_cpus(cpus);
	move_in_sessions(cpus, MANY_SESSIONS);
}

CASE(perf_stacks_in_a_buffer_of_their_own)
{
	struct perf_event_attr attr = at_getppid();
	struct buffer samples, stacks;

	attr.defer_output = 0;
	samples = open_buffer(attr, 0, ANY_CPU);
	stacks = open_buffer(never(), 0, ANY_CPU);

	make_calls();
	expect_records(samples, CALLS, 0);
	expect_records(stacks, 0, CALLS);
}
