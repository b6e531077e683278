/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_BENCH_SAMPLER_H
#define UNWIND_BENCH_SAMPLER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#define PAGE		4096
/* A sampler's buffer has room for all the records of a run, so that none wraps. */
#define RING_SIZE	(512 * PAGE)

enum trace_kind { TRACE_NONE, TRACE_IMMEDIATE, TRACE_DEFERRED };
enum sampler_scope { THIS_THREAD, FIRST_CPU };

/* A perf event that samples page faults, and a page to fault on. */
struct sampler {
	enum trace_kind			kind;
	int				fd;
	struct perf_event_mmap_page	*ring;
	size_t				read;
	char				*page;
};

/* The cost runs from the fault to the records in perf's buffer. */
struct sample {
	long	cost;
	int	frames;
};

void *map(void *addr, size_t size, int prot, int flags, int fd);

void sampler_open(struct sampler *sampler, enum trace_kind kind, enum sampler_scope scope);
void sampler_close(struct sampler *sampler);
/* Return: the number of user frames in the next unread trace, or -1 if there is none. */
int sampler_read(struct sampler *sampler);

struct sample take_sample(struct sampler *sampler);

/* A trace that stops early is cheap, so these exit unless it has more than @frames. */
long whole_sample_cost(struct sampler *sampler, int frames);
/* With @churn, the address space changes before each sample. */
long warm_sample_cost(struct sampler *sampler, int frames, bool churn);

#endif /* UNWIND_BENCH_SAMPLER_H */
