// SPDX-License-Identifier: GPL-2.0
/*
 * The order of the methods, for each kind of object.
 */
#include "order.h"

#ifdef CONFIG_UNWIND_USER_CODE
#define CODE_THEN_FP	&unwind_code_method, &unwind_fp_method
#else
#define CODE_THEN_FP	&unwind_fp_method
#endif

const struct unwind_method *const unwind_all_methods[] = {
	/* Before the tables, which say nothing or the wrong thing about a signal trampoline. */
	&unwind_signal_method,
#ifdef CONFIG_UNWIND_USER_SFRAME
	&unwind_sframe_method,
#endif
#ifdef CONFIG_UNWIND_USER_EH_FRAME
	&unwind_eh_frame_method,
#endif
	&unwind_context_end_method,
	CODE_THEN_FP,
	NULL
};

static const struct unwind_method *const without_tables[] = { CODE_THEN_FP, NULL };
static const struct unwind_method *const only_fp[] = { &unwind_fp_method, NULL };
static const struct unwind_method *const none[] = { NULL };

const struct unwind_order unwind_orders[NR_UNWIND_OBJECT_KINDS] = {
	[UNWIND_OBJECT_FILE]		= { unwind_all_methods,	without_tables },
	[UNWIND_OBJECT_VDSO]		= { unwind_all_methods,	without_tables },
	[UNWIND_OBJECT_IN_TASK]		= { unwind_all_methods,	without_tables },
	[UNWIND_OBJECT_PENDING]		= { none,		without_tables },
	[UNWIND_OBJECT_JIT]		= { only_fp,		without_tables },
	[UNWIND_OBJECT_UNEXAMINED]	= { only_fp,		none },
};

/* Placeholder for an unmapped PC. The frame pointer may still lead somewhere. */
static const struct unwind_object unmapped = {
	.kind = UNWIND_OBJECT_JIT, .id = UNWIND_ID_UNSHARED,
};

/**
 * unwind_query_begin - set up a query about a frame, for the methods that its object prefers
 * @query: the query, which needs unwind_query_end() if this succeeds
 * @walk: the trace
 * @state: the frame
 *
 * Return: 0, or -EAGAIN if the frame's mapping keeps changing.
 */
int unwind_query_begin(struct unwind_query *query, struct unwind_walk *walk,
		       const struct unwind_user_state *state)
{
	const struct unwind_object *object;

	object = unwind_object_at(&walk->io, &walk->objects, unwind_pc(state));
	if (object == ERR_PTR(-ENOENT))
		object = &unmapped;
	else if (IS_ERR(object))
		return PTR_ERR(object);

	*query = (struct unwind_query) {
		.io		= &walk->io,
		.object		= object,
		.abi		= state->abi,
		.methods	= unwind_orders[object->kind].preferred,
		.ip		= state->ip,
		.enabled	= unwind_methods_for(walk, !state->depth),
		.interrupted	= !state->depth,
	};
	return 0;
}
