// SPDX-License-Identifier: GPL-2.0
/*
 * Whether rules that were seen once make later traces dearer for good.
 *
 * Prints the cost of a warm sample before 2,000 other rules were seen, and then that
 * of a warm sample through functions that were first seen after those.
 */
#include <stdio.h>

#include "hop.h"
#include "hop_asm.h"
#include "sampler.h"

#define DEPTH	20

static struct sampler sampler;
static long cost;

static void sample_once(const struct hop *next)
{
	cost = whole_sample_cost(&sampler, DEPTH);
}

static void sample_warm(const struct hop *next)
{
	cost = warm_sample_cost(&sampler, DEPTH, false);
}

/* Call @leaf through the DEPTH functions that start at @code. Return: the next one. */
static char *call_through(char *code, void (*leaf)(const struct hop *next))
{
	struct hop hops[DEPTH + 1];

	for (int i = 0; i < DEPTH; i++, code += HOP_SIZE)
		hops[i].call = (void *)code;
	hops[DEPTH].call = leaf;
	hops[0].call(hops + 1);
	return code;
}

int main(void)
{
	char *after, *other;

	sampler_open(&sampler, TRACE_DEFERRED, THIS_THREAD);

	after = call_through(distinct_rules, sample_warm);
	printf("before %ld\n", cost);

	for (other = after + DEPTH * HOP_SIZE; other < distinct_rules_end;)
		other = call_through(other, sample_once);

	call_through(after, sample_warm);
	printf("after %ld\n", cost);
	return 0;
}
