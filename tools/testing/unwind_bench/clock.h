/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_BENCH_CLOCK_H
#define UNWIND_BENCH_CLOCK_H

#include <time.h>

/* Under QEMU's "-icount shift=0,sleep=off", a nanosecond is an instruction. */
static inline long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000L + ts.tv_nsec;
}

#endif /* UNWIND_BENCH_CLOCK_H */
