// SPDX-License-Identifier: GPL-2.0
#include "route.h"
#include "shape.h"

struct hop_lib lib;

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

void travel_through_lib(void)
{
	travel_through(lib.fn);
}
