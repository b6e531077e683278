// SPDX-License-Identifier: GPL-2.0
/*
 * Allocate what all traces share when the first tracer comes, so that a trace allocates
 * nothing, and a machine where nobody traces pays nothing. None of it is ever freed.
 */
#include <linux/mutex.h>
#include <linux/unwind_user_tracer.h>
#include <linux/vma_snapshot.h>

#include "immediate.h"
#include "io/fetch.h"
#include "object/file_id.h"
#include "object/jit.h"
#include "object/member.h"
#include "rules/cache.h"
#include "walk/order.h"

static DEFINE_MUTEX(prepare_mutex);

/* Each part does nothing if an earlier attempt has got that far. */
static int allocate_all(void)
{
	const struct unwind_method *method;
	int err;

	err = unwind_fetches_init() ?: unwind_handles_init() ?:
	      unwind_file_ids_init() ?: set_cache_alloc(&unwind_tables_cache) ?:
	      set_cache_alloc(&unwind_members) ?: set_cache_alloc(&unwind_jit_mappings) ?:
	      set_cache_alloc(&unwind_rule_cache);

	for_each_unwind_method(method, unwind_all_methods) {
		if (!err && method->init)
			err = method->init();
	}
	return err ?: IS_ENABLED(CONFIG_UNWIND_USER_IMMEDIATE) ? unwind_immediate_init() : 0;
}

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
	if (unwind_is_prepared())
		return;

	guard(mutex)(&prepare_mutex);
	vma_snapshot_enable();
	if (allocate_all())
		return;

	/* Pairs with the acquire in unwind_is_prepared(). */
	smp_store_release(&unwind_user_is_prepared, true);
}
