/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loading the libhop libraries, and finding their parts.
 */
#ifndef UNWIND_HOP_LIB_H
#define UNWIND_HOP_LIB_H

#include "hop.h"
#include "objects.h"

struct hop_lib {
	void			*handle;
	hop_fn_t		*fn;
	struct dl_phdr_info	object;
};

/* Return: the path of libhop_@build.so, or NULL if the tools for it were missing. */
const char *hop_path(const char *build);

/* These skip the case if the library was not built. */
struct hop_lib load_hop(const char *build);
int open_hop(const char *build);

/* Load a copy that the case has made. */
struct hop_lib load_hop_fd(int fd);

/* Return: the pages of the library's segment that holds @addr, and their @size. */
void *segment_pages(const struct hop_lib *lib, const void *addr, size_t *size);

/* Return: the address of the table that the library's program header of @type is for. */
void *hop_table(const struct hop_lib *lib, unsigned int type);

#endif /* UNWIND_HOP_LIB_H */
