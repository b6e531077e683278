/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A route is a call chain through shared libraries, put together at run time.
 */
#ifndef UNWIND_HOP_H
#define UNWIND_HOP_H

#include <link.h>

struct hop;
typedef void hop_fn_t(const struct hop *next);

/* A route ends with a hop that has no function. */
struct hop {
	hop_fn_t	*fn;
	char	*store_to;
};

struct hop_lib {
	void			*handle;
	hop_fn_t			*fn;
	struct dl_phdr_info	object;
};

/* Return: the path of libhop_@build.so, or NULL if the tools for it were missing. */
const char *hop_path(const char *build);

struct hop_lib load_hop_file(const char *path);
struct hop_lib load_hop(const char *build);
int open_hop(const char *build);

/* Write one file over another. Return: @to. */
int copy_file(int from, int to);

/* Call @fns[0], which calls @fns[1], and so on. The last one springs the trap. */
void travel(hop_fn_t * const *fns, unsigned int count);

/* The library's frame is inside the stack, below one that is not. */
void travel_through(hop_fn_t *fn);

/* Return: the pages of the library's segment that holds @addr, and their @size. */
void *segment_pages(const struct hop_lib *lib, const void *addr, size_t *size);

/* Return: the address of the table that the library's program header of @type is for. */
void *hop_table(const struct hop_lib *lib, unsigned int type);

#endif /* UNWIND_HOP_H */
