// SPDX-License-Identifier: GPL-2.0
/*
 * For the tools to look at. It prints a line once it is below main(), outer(),
 * middle() and inner(), and from then on computes, sleeps and leaks there.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runner.h"

#define NUMBERS	200

static __opaque int compare(const void *a, const void *b)
{
	return *(int *)a - *(int *)b;
}

static __opaque void compute(void)
{
	int numbers[NUMBERS];

	for (int i = 0; i < NUMBERS; i++)
		numbers[i] = rand();
	qsort(numbers, NUMBERS, sizeof(*numbers), compare);
}

static __opaque void leak(void)
{
	asm volatile("" : : "r"(malloc(32)));
}

static __opaque void inner(void)
{
	for (puts("ready"); !fflush(stdout); usleep(1000)) {
		for (int i = 0; i < 4; i++)
			compute();
		leak();
	}
}

static __opaque void middle(void)
{
	inner();
	keep_frame();
}

static __opaque void outer(void)
{
	middle();
	keep_frame();
}

int main(void)
{
	outer();
	return 1;
}
