// SPDX-License-Identifier: GPL-2.0
/*
 * The userstacktrace_delay option and the userstacktrace trigger: a cookie after an
 * event, and the stack that it stands for before the task returns to user space.
 *
 * See Documentation/unwind/ftrace.rst.
 */
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/unwind_deferred.h>

#include "trace_user_unwind.h"
#include "trace_user_unwind_entries.h"

/* An instance has one, and so a deferred-work slot, while it has the option or a trigger. */
struct trace_user_unwind {
	struct unwind_work	work;
	struct trace_array	*tr;
	unsigned int		users;
};

/* For trace_array.user_unwind and its count of users. */
static DEFINE_MUTEX(users_mutex);

/* A request raises events of its own. One bit for each interrupt_context_level(). */
static DEFINE_PER_CPU(unsigned int, requesting);

static bool request_stack(struct trace_array *tr, u64 *cookie)
{
	unsigned int context = BIT(interrupt_context_level());
	struct trace_user_unwind *unwind;
	int ret;

	/* Pairs with synchronize_rcu() in user_unwind_disable(). */
	guard(preempt_notrace)();

	unwind = rcu_dereference_raw_check(tr->user_unwind);
	if (!unwind || (__this_cpu_read(requesting) & context))
		return false;

	/* An interrupt leaves the other bits as it found them. */
	__this_cpu_or(requesting, context);
	barrier();
	ret = unwind_deferred_request(&unwind->work, cookie);
	barrier();
	__this_cpu_and(requesting, ~context);

	return ret >= 0;
}

void __trace_user_unwind_cookie(struct trace_array *tr, struct trace_buffer *buffer,
				unsigned int trace_ctx)
{
	struct user_unwind_cookie_entry *entry;
	struct ring_buffer_event *event;
	u64 cookie;

	if (!request_stack(tr, &cookie))
		return;

	event = trace_buffer_lock_reserve(buffer, TRACE_USER_UNWIND_COOKIE, sizeof(*entry),
					  trace_ctx);
	if (!event)
		return;

	entry = ring_buffer_event_data(event);
	entry->cookie = cookie;
	trace_buffer_unlock_commit_nostack(buffer, event);
}

static void write_stack(struct trace_array *tr, const struct unwind_stacktrace *trace, u64 cookie)
{
	struct trace_buffer *buffer = tr->array_buffer.buffer;
	struct user_unwind_stack_entry *entry;
	struct ring_buffer_event *event;
	size_t room, size;

	room = ring_buffer_max_event_size(buffer) - sizeof(*entry);
	size = min_t(size_t, trace->nr, room / sizeof(long)) * sizeof(long);

	event = trace_buffer_lock_reserve(buffer, TRACE_USER_UNWIND_STACK, sizeof(*entry) + size,
					  tracing_gen_ctx());
	if (!event)
		return;

	entry = ring_buffer_event_data(event);
	entry->cookie = cookie;
	entry->tgid = current->tgid;
	entry->stack_loc = user_unwind_data_loc(entry, entry->data, size);
	memcpy(entry->data, trace->entries, size);
	trace_buffer_unlock_commit_nostack(buffer, event);
}

static void user_unwind_callback(struct unwind_work *work, struct unwind_stacktrace *trace,
				 u64 cookie)
{
	struct trace_array *tr = container_of(work, struct trace_user_unwind, work)->tr;

	/* The maps go first, so that a reader can name the frames as they arrive. */
	if (tr->trace_flags & TRACE_ITER(USERSTACKTRACE_MAPS))
		trace_user_unwind_maps(tr, trace, cookie);

	write_stack(tr, trace, cookie);
}

static int user_unwind_enable(struct trace_array *tr)
{
	struct trace_user_unwind *unwind = kzalloc_obj(*unwind);
	int ret;

	if (!unwind)
		return -ENOMEM;

	unwind->tr = tr;
	unwind->users = 1;
	ret = unwind_deferred_init(&unwind->work, user_unwind_callback);
	if (ret) {
		kfree(unwind);
		return ret;
	}

	rcu_assign_pointer(tr->user_unwind, unwind);
	return 0;
}

static void user_unwind_disable(struct trace_array *tr)
{
	struct trace_user_unwind *unwind;

	unwind = rcu_replace_pointer(tr->user_unwind, NULL, lockdep_is_held(&users_mutex));

	/* Wait for requests, which must not see a cancelled work, then for callbacks. */
	synchronize_rcu();
	unwind_deferred_cancel(&unwind->work);
	kfree(unwind);
}

static struct trace_user_unwind *user_unwind_of(struct trace_array *tr)
{
	return rcu_dereference_protected(tr->user_unwind, lockdep_is_held(&users_mutex));
}

/*
 * Called when the option changes, and when a trigger is added or removed.
 * Return: 0, -ENOMEM, or -EBUSY if all deferred-work slots are taken.
 */
int trace_user_unwind_set(struct trace_array *tr, bool enable)
{
	struct trace_user_unwind *unwind;

	guard(mutex)(&users_mutex);

	unwind = user_unwind_of(tr);
	if (enable && !unwind)
		return user_unwind_enable(tr);

	if (enable)
		unwind->users++;
	else if (!--unwind->users)
		user_unwind_disable(tr);
	return 0;
}

/* A trigger whose event has gone with its module is never removed, and still counts. */
void trace_user_unwind_remove(struct trace_array *tr)
{
	guard(mutex)(&users_mutex);

	if (user_unwind_of(tr))
		user_unwind_disable(tr);
}
