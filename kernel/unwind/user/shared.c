// SPDX-License-Identifier: GPL-2.0
/*
 * Allocate what all traces share when the first tracer comes, so that a trace allocates
 * nothing, and a machine where nobody traces pays nothing.
 */
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/unwind_user_tracer.h>
#include <linux/vmalloc.h>

#include "lookup.h"

/* Not accounted: whoever happens to be first does not pay for everyone. */
#define SHARED_GFP	(GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN)

struct unwind_shared *unwind_shared __read_mostly;

static DEFINE_MUTEX(prepare_mutex);

/**
 * unwind_user_prepare - get ready for user stack traces
 *
 * A tracer calls this before it takes any. If there is no memory, deferred traces end
 * after one frame and immediate ones follow frame pointers, until a later call succeeds.
 *
 * Context: May sleep.
 */
void unwind_user_prepare(void)
{
	struct unwind_shared *shared;

	if (unwind_get_shared())
		return;

	guard(mutex)(&prepare_mutex);
	if (unwind_shared)
		return;

	shared = __vmalloc(sizeof(*shared), SHARED_GFP);
	if (!shared)
		return;

	shared->lookups = alloc_percpu_gfp(struct unwind_lookups, SHARED_GFP);
	if (!shared->lookups ||
	    (IS_ENABLED(CONFIG_UNWIND_USER_EH_FRAME) && unwind_indexes_init(&shared->indexes))) {
		free_percpu(shared->lookups);
		vfree(shared);
		return;
	}
	unwind_lookups_init(shared->lookups);
	unwind_fetches_init(&shared->fetches);

	/* Pairs with the acquire in unwind_get_shared(). */
	smp_store_release(&unwind_shared, shared);
}
