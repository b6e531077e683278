/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The function of the libhop libraries, which calls the next one of a route.
 */
#ifndef UNWIND_HOP_H
#define UNWIND_HOP_H

struct hop;
typedef void hop_fn_t(const struct hop *next);

/* A route ends with a hop that has no function. */
struct hop {
	hop_fn_t	*fn;
	char		*store_to;
};

#endif /* UNWIND_HOP_H */
