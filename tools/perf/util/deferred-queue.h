/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DEFERRED_QUEUE_H
#define __PERF_DEFERRED_QUEUE_H

#include <linux/types.h>
#include <stdbool.h>

struct deferred_queue;
struct ip_callchain;
struct perf_sample;
union perf_event;

/** struct deferred_event - An event as it leaves the queue. */
struct deferred_event {
	/** @event: The event, as it was added. */
	union perf_event *event;
	/** @user_callchain: The stack for a sample's cookie, or NULL. */
	const struct ip_callchain *user_callchain;
	/** @file_offset: Where it was read. */
	u64 file_offset;
	/** @file_path: The file that it was read from. */
	const char *file_path;
};

typedef int (*deferred_queue__deliver_t)(const struct deferred_event *event, void *data);

struct deferred_queue *deferred_queue__new(deferred_queue__deliver_t deliver, void *data,
					   size_t max_copied, bool is_sorted);
void deferred_queue__delete(struct deferred_queue *queue);

bool deferred_queue__must_wait(const struct deferred_queue *queue,
			       const struct perf_sample *sample);
int deferred_queue__add(struct deferred_queue *queue, union perf_event *event,
			const struct perf_sample *sample, const char *file_path);
int deferred_queue__flush(struct deferred_queue *queue);
u64 deferred_queue__nr_given_up(const struct deferred_queue *queue);

#endif /* __PERF_DEFERRED_QUEUE_H */
