/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A route is a call chain through shared libraries, put together at run time.
 */
#ifndef UNWIND_ROUTE_H
#define UNWIND_ROUTE_H

#include "hop_lib.h"

/* Call @fns[0], which calls @fns[1], and so on. The last one springs the trap. */
void travel(hop_fn_t * const *fns, unsigned int count);

/* The library's frame is inside the stack, below one that is not. */
void travel_through(hop_fn_t *fn);

/* The library of the case, and travel_through() it in a form for trap_rehearse(). */
extern struct hop_lib lib;
void travel_through_lib(void);

#endif /* UNWIND_ROUTE_H */
