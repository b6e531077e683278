// SPDX-License-Identifier: GPL-2.0
/*
 * The order of the methods, for each kind of object. The first that has a rule gives it. If the
 * step by that rule fails, the next gets its turn.
 */
#include "check.h"
#include "order.h"

const struct unwind_method *const unwind_all_methods[] = {
#ifdef CONFIG_UNWIND_USER_SHADOW_STACK
	&unwind_shadow_stack_method,
#endif
	/* These come before the tables, which say nothing or the wrong thing about them. */
	&unwind_signal_method,
	&unwind_thunk_method,
#ifdef CONFIG_UNWIND_USER_SFRAME
	&unwind_sframe_method,
#endif
#ifdef CONFIG_UNWIND_USER_EH_FRAME
	&unwind_eh_frame_method,
#endif
	&unwind_context_end_method,
#ifdef CONFIG_UNWIND_USER_CODE
	&unwind_code_method,
#endif
	&unwind_fp_method,
	NULL
};

static const struct unwind_method *const pending_methods[] = {
#ifdef CONFIG_UNWIND_USER_CODE
	&unwind_code_method,
#endif
	&unwind_fp_method,
	NULL
};

static const struct unwind_method *const jit_methods[] = {
	&unwind_signal_method,
	&unwind_thunk_method,
	/* A look at the stack is much cheaper than a search of the code. */
	&unwind_own_fp_method,
#ifdef CONFIG_UNWIND_USER_CODE
	&unwind_code_method,
#endif
	&unwind_fp_method,
	NULL
};

static const struct unwind_method *const unexamined_methods[] = {
	&unwind_fp_method,
	NULL
};

static const struct unwind_method *const unmapped_methods[] = {
	&unwind_entry_method,
	&unwind_fp_method,
	NULL
};

static const struct unwind_method *const *const orders[NR_UNWIND_OBJECT_KINDS] = {
	[UNWIND_OBJECT_FILE]		= unwind_all_methods,
	[UNWIND_OBJECT_VDSO]		= unwind_all_methods,
	[UNWIND_OBJECT_IN_TASK]		= unwind_all_methods,
	[UNWIND_OBJECT_PENDING]		= pending_methods,
	[UNWIND_OBJECT_JIT]		= jit_methods,
	[UNWIND_OBJECT_UNEXAMINED]	= unexamined_methods,
	[UNWIND_OBJECT_UNMAPPED]	= unmapped_methods,
};

const struct unwind_object unwind_unmapped = {
	.kind = UNWIND_OBJECT_UNMAPPED, .id = UNWIND_ID_UNSHARED,
};

/* Return: the trace's one query, now about a frame in @object. It needs unwind_query_end(). */
struct unwind_query *unwind_query_begin(struct unwind_walk *walk,
					const struct unwind_user_state *state,
					const struct unwind_object *object)
{
	walk->query = (struct unwind_query) {
		.io		= &walk->io,
		.object		= object,
		.abi		= state->abi,
		.methods	= orders[object->kind],
		.ip		= state->ip,
		.enabled	= unwind_methods_for(walk, !state->depth),
		.interrupted	= !state->depth,
	};
	return &walk->query;
}

/* Add what the stack shows about a frame of JIT code. Only a cache miss is worth that. */
void unwind_query_examine_stack(struct unwind_query *query, const struct unwind_user_state *state)
{
	if (query->object->kind != UNWIND_OBJECT_JIT)
		return;

	/*
	 * Where a frame record can be anywhere in its frame, only the code gives the caller's SP.
	 * A caller without a record needs that, as a Java method does that has called native code.
	 */
	if (state->abi->can_lose_sp)
		return;

	query->fp_is_own = (query->enabled & BIT(UNWIND_USER_CHECKED_FP)) &&
			   (query->enabled & BIT(UNWIND_USER_FP)) && unwind_fp_is_own(state);

	/*
	 * The interpreter's return addresses follow no call, and a wrong FP must not spoil their
	 * few cached rules. Another task's FP can be out of date anywhere.
	 */
	query->lacks_saved_sp = !query->fp_is_own && !query->io->remote &&
				(query->interrupted ||
				 arch_unwind_user_follows_call(unwind_query_code(query))) &&
				unwind_lacks_saved_sp(state);

	/* A stack that could not be read now has shown nothing about the code. */
	query->is_provisional |= !query->fp_is_own &&
				 (query->io->retry || unwind_is_over_budget(query->io));
}
