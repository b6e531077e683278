// SPDX-License-Identifier: GPL-2.0
/*
 * Which buffers get a deferred callchain.
 *
 * The record should go where the samples with its cookie went. But a task can have
 * samples in any number of buffers, and sleep for any time before it leaves the kernel,
 * so those buffers are not recorded. Instead, there are several unwind works. A sample requests
 * the work of its buffer, which costs one bit in the task, and each work's callback writes
 * only to its own buffers:
 *
 * - A buffer that follows one task sees one cookie at a time, and remembers it. All such
 *   buffers share a work.
 *
 * - A buffer for one CPU can only be written on that CPU. If the task has moved, the record
 *   has to go to the buffer that the same session has for the new one. perf does not know
 *   of sessions, so a work serves all the buffers that one process has set up. If there are
 *   more processes than works, some share one, and get records that they have no use for.
 *
 * - A buffer that has no event with defer_output relies on another one, which could be any.
 *   Its work writes to all.
 */
#include <linux/perf_event.h>
#include <linux/sched/signal.h>
#include <linux/unwind_deferred.h>

#include "internal.h"

/* Every work takes one of the BITS_PER_LONG slots that all tracers share. */
#define NR_CPU_WORKS	(BITS_PER_LONG / 8)

static struct unwind_work task_buffers_work, all_buffers_work;
static struct unwind_work cpu_buffers_works[NR_CPU_WORKS];

/* The buffers that have one of cpu_buffers_works, newest first. */
static HLIST_HEAD(cpu_buffers);
static DEFINE_SPINLOCK(cpu_buffers_lock);

/* Return: the work that @process has already, or else the one with the fewest buffers. */
static struct unwind_work *choose_work(const void *process)
{
	unsigned int buffers[NR_CPU_WORKS] = {};
	struct perf_buffer *rb;
	int best = 0;

	hlist_for_each_entry(rb, &cpu_buffers, deferred_node) {
		if (rb->deferred_process == process)
			return rb->deferred_work;
		buffers[rb->deferred_work - cpu_buffers_works]++;
	}

	for (int i = 1; i < NR_CPU_WORKS; i++) {
		if (buffers[i] < buffers[best])
			best = i;
	}
	return &cpu_buffers_works[best];
}

/* @event is about to write to @rb. */
void perf_deferred_attach(struct perf_event *event, struct perf_buffer *rb)
{
	if (!event->attr.defer_output)
		return;

	guard(spinlock_bh)(&cpu_buffers_lock);

	if (rb->deferred_work)
		return;

	if (event->cpu < 0) {
		WRITE_ONCE(rb->deferred_work, &task_buffers_work);
		return;
	}

	rb->deferred_process = current->signal;
	WRITE_ONCE(rb->deferred_work, choose_work(current->signal));
	hlist_add_head(&rb->deferred_node, &cpu_buffers);
}

/* @rb is about to be freed. */
void perf_deferred_forget(struct perf_buffer *rb)
{
	if (!rb->deferred_process)
		return;

	guard(spinlock_bh)(&cpu_buffers_lock);
	hlist_del(&rb->deferred_node);
}

/* Under rcu_read_lock(). The access is raw because the pointer is not declared __rcu. */
static struct perf_buffer *buffer_of(struct perf_event *event)
{
	return rcu_dereference_raw((event->parent ?: event)->rb);
}

/**
 * perf_deferred_request - Ask for the current task's user stack, for a sample of an event
 * @event: The event
 * @cookie: Receives the cookie for the sample
 *
 * Context: Any, including NMI.
 * Return: The work whose callback will have the stack, or NULL if there will be none.
 */
struct unwind_work *perf_deferred_request(struct perf_event *event, u64 *cookie)
{
	struct unwind_work *work = NULL;
	struct perf_buffer *rb;

	guard(rcu)();

	rb = buffer_of(event);
	if (rb)
		work = READ_ONCE(rb->deferred_work);

	/* An inherited event can be redirected to the buffer of its ancestor's task. */
	if (!work || (work == &task_buffers_work && event->parent))
		work = &all_buffers_work;

	if (unwind_deferred_request(work, cookie) < 0)
		return NULL;

	if (work == &task_buffers_work)
		rb->deferred_cookie = *cookie;
	return work;
}

/* Return: whether the callback of @work should write its record through @event. */
bool perf_deferred_wanted(struct perf_event *event, struct unwind_work *work, u64 cookie)
{
	struct perf_buffer *rb = buffer_of(event);

	if (!event->attr.defer_output || !rb)
		return false;
	if (work == &all_buffers_work)
		return true;
	if (work != READ_ONCE(rb->deferred_work))
		return false;
	return work != &task_buffers_work || rb->deferred_cookie == cookie;
}

void __init perf_deferred_init(unwind_callback_t callback)
{
	unwind_deferred_reserve(&task_buffers_work, callback);
	unwind_deferred_reserve(&all_buffers_work, callback);
	for (int i = 0; i < NR_CPU_WORKS; i++)
		unwind_deferred_reserve(&cpu_buffers_works[i], callback);
}
