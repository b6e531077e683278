/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_UNWIND_USER_TYPES_H
#define _LINUX_UNWIND_USER_TYPES_H

#include <linux/types.h>

struct unwind_stacktrace {
	unsigned int	nr;
	unsigned long	*entries;
};

#endif /* _LINUX_UNWIND_USER_TYPES_H */
