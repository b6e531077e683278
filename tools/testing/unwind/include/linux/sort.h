/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TOOLS_UNWIND_LINUX_SORT_H
#define _TOOLS_UNWIND_LINUX_SORT_H

#include <stdlib.h>

struct sort_call {
	int		(*compare)(const void *a, const void *b, const void *priv);
	const void	*priv;
};

static inline int sort_compare(const void *a, const void *b, void *data)
{
	const struct sort_call *call = data;

	return call->compare(a, b, call->priv);
}

static inline void sort_r(void *base, size_t num, size_t size,
			  int (*compare)(const void *a, const void *b, const void *priv),
			  void *unused_swap, const void *priv)
{
	qsort_r(base, num, size, sort_compare, &(struct sort_call) { compare, priv });
}

#endif /* _TOOLS_UNWIND_LINUX_SORT_H */
