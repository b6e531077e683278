/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_BENCH_HOP_H
#define UNWIND_BENCH_HOP_H

/* An array of these is a call chain: each function is given the next element. */
struct hop {
	void (*call)(const struct hop *next);
};

void hop(const struct hop *next);

#endif /* UNWIND_BENCH_HOP_H */
