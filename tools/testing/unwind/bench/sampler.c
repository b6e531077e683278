// SPDX-License-Identifier: GPL-2.0
/*
 * Take page-fault samples with call chains, and count their instructions.
 */
#include <err.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"
#include "sampler.h"

#define WARM_UP_ROUNDS	20
#define ROUNDS		21

void *map(void *addr, size_t size, int prot, int flags, int fd)
{
	addr = mmap(addr, size, prot, flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
	if (addr == MAP_FAILED)
		err(1, "mmap");
	return addr;
}

void sampler_open(struct sampler *sampler, enum trace_kind kind, enum sampler_scope scope)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
		.disabled = scope == THIS_THREAD,
		.exclude_callchain_user = kind == TRACE_NONE,
		.defer_callchain = kind == TRACE_DEFERRED,
		.defer_output = kind == TRACE_DEFERRED,
	};
	int pid = scope == THIS_THREAD ? 0 : -1, cpu = scope == THIS_THREAD ? -1 : 0;

	sampler->fd = syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
	if (sampler->fd < 0)
		err(1, "perf_event_open");

	sampler->kind = kind;
	sampler->read = 0;
	sampler->ring = map(NULL, PAGE + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			    sampler->fd);
	sampler->page = map(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1);

	/* The first sample must not pay for a page table, or for mapping the vDSO. */
	*sampler->page = now();
}

void sampler_close(struct sampler *sampler)
{
	munmap(sampler->page, PAGE);
	munmap(sampler->ring, PAGE + RING_SIZE);
	close(sampler->fd);
}

int sampler_read(struct sampler *sampler)
{
	const char *data = (const char *)sampler->ring + sampler->ring->data_offset;
	bool deferred = sampler->kind == TRACE_DEFERRED;

	while (sampler->read < __atomic_load_n(&sampler->ring->data_head, __ATOMIC_ACQUIRE)) {
		const struct perf_event_header *header = (const void *)(data + sampler->read);
		const __u64 *words = (const void *)(header + 1);

		sampler->read += header->size;

		/* The count follows the cookie. */
		if (deferred && header->type == PERF_RECORD_CALLCHAIN_DEFERRED)
			return words[1];
		/* The count follows the IP and the IDs, and includes PERF_CONTEXT_USER. */
		if (!deferred && header->type == PERF_RECORD_SAMPLE)
			return words[2] ? words[2] - 1 : 0;
	}
	return -1;
}

struct sample take_sample(struct sampler *sampler)
{
	struct sample sample;

	madvise(sampler->page, PAGE, MADV_DONTNEED);
	/* The clock can need a page of the stack that nothing has touched yet. */
	now();

	ioctl(sampler->fd, PERF_EVENT_IOC_ENABLE, 0);
	sample.cost = -now();
	__atomic_store_n(sampler->page, 1, __ATOMIC_RELAXED);
	sample.cost += now();
	ioctl(sampler->fd, PERF_EVENT_IOC_DISABLE, 0);

	sample.frames = sampler_read(sampler);
	if (sample.frames < 0 || sampler_read(sampler) >= 0)
		errx(1, "one page fault did not give one trace");
	return sample;
}

long whole_sample_cost(struct sampler *sampler, int frames)
{
	struct sample sample = take_sample(sampler);

	if (sample.frames <= frames)
		errx(1, "a trace has %d frames, and needs over %d", sample.frames, frames);
	return sample.cost;
}

/* Flattened, it adds only one frame to the stack that is measured. */
__attribute__((flatten))
long warm_sample_cost(struct sampler *sampler, int frames, bool churn)
{
	long costs[ROUNDS];

	for (int i = 0; i < WARM_UP_ROUNDS; i++)
		take_sample(sampler);

	for (int i = 0; i < ROUNDS; i++) {
		if (churn)
			munmap(map(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1), PAGE);
		costs[i] = whole_sample_cost(sampler, frames);
	}
	return median(costs, ROUNDS);
}
