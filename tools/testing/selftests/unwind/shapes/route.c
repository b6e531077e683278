// SPDX-License-Identifier: GPL-2.0
#include "route.h"
#include "shape.h"

struct hop_lib lib;
bool spoil_frame_pointer;

__opaque void travel(hop_fn_t * const *fns, unsigned int count)
{
	static struct hop route[MAX_STACK_FRAMES];

	for (unsigned int i = 1; i < count; i++)
		route[i - 1] = (struct hop) { .fn = fns[i] };
	route[count - 1] = (struct hop) { .store_to = trap_page };

	fns[0](route);
	keep_frame();
}

static void last_hop(const struct hop *next)
{
	trap_here();
}

void travel_through(hop_fn_t *fn)
{
	travel((hop_fn_t *[]) { fn, last_hop }, 2);
}

static void note_callers(const struct hop *unused)
{
	trap_stack.nr = 0;
	stack_add(&trap_stack, 0, true);
	stack_add(&trap_stack, 0, false);
	stack_add_callers(&trap_stack);
	keep_frame();
}

static void last_blind_hop(const struct hop *next)
{
	unsigned long *link = __builtin_frame_address(0), saved;

	/* On s390 that is already the caller's frame, which starts with its back chain. */
	saved = *link;
	if (spoil_frame_pointer)
		*link = 1;

	trap_stack.frames[1].ip = (unsigned long)__builtin_return_address(0);
	trap_top_only = true;
	trap_here();
	trap_top_only = false;
	__atomic_store_n(link, saved, __ATOMIC_RELAXED);
}

/* All are called from one place, so they have the same callers. */
static __opaque void call_each(hop_fn_t * const *fns, const struct hop *route)
{
	while (*fns)
		(*fns++)(route);
}

void travel_blindly(hop_fn_t *fn)
{
	call_each((hop_fn_t *[]) { note_callers, fn, NULL }, &(struct hop) { last_blind_hop });
}

void travel_blindly_through_lib(void)
{
	travel_blindly(lib.fn);
}
