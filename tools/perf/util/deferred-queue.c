// SPDX-License-Identifier: GPL-2.0
/*
 * Join samples with their deferred user callchains, and keep events in order.
 *
 * Such a sample has a cookie in place of its user frames. They come in a
 * PERF_RECORD_CALLCHAIN_DEFERRED with the same cookie when the task leaves the
 * kernel, which can be any time later. Tools rely on the order of events, to
 * know a task's state, name and mappings at each sample. So a sample that waits
 * holds up all the events behind it.
 *
 * The record can be lost. A thread is in one kernel entry at a time, so its
 * next cookie, or its exit, shows that there is no point in waiting any more.
 */
#include "deferred-queue.h"

#include <errno.h>
#include <stdlib.h>

#include <linux/list.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "event.h"
#include "hashmap.h"
#include "sample.h"

/* What the queued samples of one kernel entry wait for. */
struct cookie {
	u64 id;
	u32 tid;
	unsigned int nr_samples;
	bool is_waiting;
	/* Points into the deferred record, which is in the queue behind the samples. */
	const struct ip_callchain *callchain;
};

struct entry {
	struct list_head node;
	union perf_event *event;
	struct cookie *cookie;
	u64 file_offset;
	const char *file_path;
};

struct deferred_queue {
	struct list_head entries;
	/* The cookies that have no callchain yet. Each is its own key. */
	struct hashmap waiting;
	/* The same by thread ID, for the samples that are known to be in order. */
	struct hashmap threads;
	bool is_sorted;
	deferred_queue__deliver_t deliver;
	void *data;
	size_t copied, max_copied;
	u64 nr_given_up;
};

static size_t cookie__hash(long key, void *ctx __maybe_unused)
{
	const struct cookie *cookie = (void *)key;

	/* One half is a CPU and the other a counter; size_t may hold only one. */
	return cookie->id ^ (cookie->id >> 32) * 65599;
}

static bool cookie__equal(long key1, long key2, void *ctx __maybe_unused)
{
	const struct cookie *a = (void *)key1, *b = (void *)key2;

	return a->id == b->id && a->tid == b->tid;
}

static size_t tid__hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool tid__equal(long key1, long key2, void *ctx __maybe_unused)
{
	return key1 == key2;
}

/**
 * deferred_queue__new() - Make an empty queue.
 * @deliver: Called for each event, in the order in which they were added.
 * @data: Passed to @deliver.
 * @max_copied: 0 if events stay valid for as long as the queue. Otherwise they
 *              are copied, and beyond this many bytes the oldest sample goes on
 *              without its user callchain.
 * @is_sorted: Events that have a time stamp are added in the order of those.
 */
struct deferred_queue *deferred_queue__new(deferred_queue__deliver_t deliver, void *data,
					   size_t max_copied, bool is_sorted)
{
	struct deferred_queue *queue = zalloc(sizeof(*queue));

	if (!queue)
		return NULL;

	INIT_LIST_HEAD(&queue->entries);
	hashmap__init(&queue->waiting, cookie__hash, cookie__equal, /*ctx=*/NULL);
	hashmap__init(&queue->threads, tid__hash, tid__equal, /*ctx=*/NULL);
	queue->is_sorted = is_sorted;
	queue->deliver = deliver;
	queue->data = data;
	queue->max_copied = max_copied;
	return queue;
}

static void stop_waiting(struct deferred_queue *queue, struct cookie *cookie)
{
	struct cookie *latest;

	if (hashmap__find(&queue->threads, cookie->tid, &latest) && latest == cookie)
		hashmap__delete(&queue->threads, cookie->tid, NULL, NULL);
	hashmap__delete(&queue->waiting, cookie, NULL, NULL);
	cookie->is_waiting = false;
}

static void remove_entry(struct deferred_queue *queue, struct entry *entry)
{
	struct cookie *cookie = entry->cookie;

	if (cookie && --cookie->nr_samples == 0) {
		if (cookie->is_waiting)
			stop_waiting(queue, cookie);
		free(cookie);
	}
	if (queue->max_copied) {
		queue->copied -= entry->event->header.size;
		free(entry->event);
	}
	list_del(&entry->node);
	free(entry);
}

void deferred_queue__delete(struct deferred_queue *queue)
{
	struct entry *entry, *next;

	if (!queue)
		return;

	list_for_each_entry_safe(entry, next, &queue->entries, node)
		remove_entry(queue, entry);
	hashmap__clear(&queue->waiting);
	hashmap__clear(&queue->threads);
	free(queue);
}

/* Deliver the events up to the first sample that has to wait on, or else all. */
static int deliver_entries(struct deferred_queue *queue, bool all)
{
	struct entry *entry, *next;

	list_for_each_entry_safe(entry, next, &queue->entries, node) {
		struct deferred_event event = {
			.event = entry->event,
			.user_callchain = entry->cookie ? entry->cookie->callchain : NULL,
			.file_offset = entry->file_offset,
			.file_path = entry->file_path,
		};
		int err;

		if (entry->cookie && entry->cookie->is_waiting && !all) {
			if (queue->copied <= queue->max_copied)
				break;
			queue->nr_given_up++;
		}

		err = queue->deliver(&event, queue->data);
		remove_entry(queue, entry);
		if (err < 0)
			return err;
	}
	return 0;
}

/*
 * Whether @sample comes after all the earlier events of its thread. Without
 * sorting, those can be in the buffer of another CPU. All tasks outside the
 * PID namespace of the recording have the ID 0.
 */
static bool is_in_thread_order(const struct deferred_queue *queue,
			       const struct perf_sample *sample)
{
	return queue->is_sorted && sample->time && sample->time != -1ULL &&
	       sample->tid && sample->tid != -1U;
}

/* If @event shows that its thread has left an earlier kernel entry, end the wait for that. */
static void release_older_samples(struct deferred_queue *queue, const union perf_event *event,
				  const struct perf_sample *sample)
{
	bool has_cookie = sample->deferred_callchain ||
			  event->header.type == PERF_RECORD_CALLCHAIN_DEFERRED;
	struct cookie *cookie;

	if (!is_in_thread_order(queue, sample) ||
	    !hashmap__find(&queue->threads, sample->tid, &cookie))
		return;

	if (has_cookie ? sample->deferred_cookie != cookie->id :
			 event->header.type == PERF_RECORD_EXIT)
		stop_waiting(queue, cookie);
}

static int wait_for_cookie(struct deferred_queue *queue, struct entry *entry, struct cookie *key,
			   const struct perf_sample *sample)
{
	struct cookie *cookie;

	if (!hashmap__find(&queue->waiting, key, &cookie)) {
		cookie = memdup(key, sizeof(*key));
		if (!cookie || hashmap__add(&queue->waiting, cookie, cookie)) {
			free(cookie);
			return -ENOMEM;
		}
		cookie->is_waiting = true;
	}
	cookie->nr_samples++;
	entry->cookie = cookie;

	if (!is_in_thread_order(queue, sample))
		return 0;
	return hashmap__set(&queue->threads, cookie->tid, cookie, NULL, NULL);
}

/* Whether the event that @sample was parsed from has to go through the queue. */
bool deferred_queue__must_wait(const struct deferred_queue *queue,
			       const struct perf_sample *sample)
{
	return sample->deferred_callchain || !list_empty(&queue->entries);
}

/* Append @event, which @sample was parsed from, and deliver what need not wait any more. */
int deferred_queue__add(struct deferred_queue *queue, union perf_event *event,
			const struct perf_sample *sample, const char *file_path)
{
	struct cookie key = { .id = sample->deferred_cookie, .tid = sample->tid };
	struct entry *entry = zalloc(sizeof(*entry));
	struct cookie *cookie;

	if (!entry)
		return -ENOMEM;

	if (queue->max_copied) {
		event = memdup(event, event->header.size);
		if (!event) {
			free(entry);
			return -ENOMEM;
		}
		queue->copied += event->header.size;
	}
	entry->event = event;
	entry->file_offset = sample->file_offset;
	entry->file_path = file_path;
	list_add_tail(&entry->node, &queue->entries);

	release_older_samples(queue, event, sample);

	if (event->header.type == PERF_RECORD_CALLCHAIN_DEFERRED) {
		if (hashmap__find(&queue->waiting, &key, &cookie)) {
			cookie->callchain = (struct ip_callchain *)&event->callchain_deferred.nr;
			stop_waiting(queue, cookie);
		}
	} else if (sample->deferred_callchain && wait_for_cookie(queue, entry, &key, sample)) {
		return -ENOMEM;
	}

	return deliver_entries(queue, /*all=*/false);
}

/* There are no more events, so the samples that still wait will get no callchain. */
int deferred_queue__flush(struct deferred_queue *queue)
{
	return deliver_entries(queue, /*all=*/true);
}

/* How many samples went on without their callchain to keep within max_copied. */
u64 deferred_queue__nr_given_up(const struct deferred_queue *queue)
{
	return queue->nr_given_up;
}
