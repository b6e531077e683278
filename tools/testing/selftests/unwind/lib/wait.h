/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_WAIT_H
#define UNWIND_WAIT_H

#include <time.h>

#include "runner.h"

/* Only something that never happens takes this long, even in emulation. */
#define PATIENCE_MS	30000

static inline long now_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* A task earns its immediate traces' budget by running. This is time enough for a whole one. */
static inline void earn_budget(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 16; clock() < end; ) {
		/* clock() is a system call, and those are slow to emulate. */
		for (int i = 0; i < 100000; i++)
			asm volatile("");
	}
}

#define wait_until(condition)							\
	do {									\
		for (long end = now_ms() + PATIENCE_MS; !(condition); usleep(2000)) {	\
			if (now_ms() > end)					\
				fail("%s:%d: never true: %s", __FILE__, __LINE__, #condition); \
		}								\
	} while (0)

#endif /* UNWIND_WAIT_H */
