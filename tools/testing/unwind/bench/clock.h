/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_BENCH_CLOCK_H
#define UNWIND_BENCH_CLOCK_H

#include <stdlib.h>
#include <time.h>

/* Under QEMU's "-icount shift=0,sleep=off", a nanosecond is an instruction. */
static inline long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000L + ts.tv_nsec;
}

/*
 * Sleep until just after a timer tick, so that no tick falls into a measurement that
 * cannot be repeated. Ticks come at multiples of their period, and for each usual HZ
 * that divides 20 ms.
 */
static inline void wait_for_tick(void)
{
	const long period = 20000000, length_of_tick = 100000;
	long wake = (now() / period + 1) * period + length_of_tick;
	struct timespec ts = { wake / 1000000000L, wake % 1000000000L };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &ts, NULL);
}

static inline int compare_costs(const void *a, const void *b)
{
	return *(const long *)a - *(const long *)b;
}

/* Ticks and allocators make some rounds dearer and some cheaper. */
static inline long median(long *costs, int count)
{
	qsort(costs, count, sizeof(*costs), compare_costs);
	return costs[count / 2];
}

#endif /* UNWIND_BENCH_CLOCK_H */
