/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ARM64_TESTS_SAMPLER_H
#define __ARM64_TESTS_SAMPLER_H

#include <linux/types.h>

struct kunit;

#define CHAIN_MAX_LINKS	8

/* Whichever it is, a trace that is called reliable has to be exactly right. */
enum verdict {
	RELIABLE,
	UNRELIABLE,
	EITHER,
};

/**
 * struct chain - functions of which each calls, or jumps to, the next
 * @links: each function, with the verdict on traces that start in it
 * @caller_verdict: the verdict on traces that start in the caller of the first
 * @args: for the first function, whose first argument also counts the rounds if 0
 * @library_func: what the last link calls, if anything. It may be of any shape. It
 *	is sampled a number of times, and has to be reliable.
 */
struct chain {
	struct {
		void		*func;
		enum verdict	verdict;
	} links[CHAIN_MAX_LINKS];
	enum verdict	caller_verdict;
	unsigned long	args[3];
	void		*library_func;
};

enum sample_context {
	IRQ_IN_TASK,
	/* A softirq, on the IRQ stack, that has itself interrupted a leaf. */
	IRQ_IN_SOFTIRQ,
	NMI_IN_TASK,
};

void sample_chain(struct kunit *test, const struct chain *chain, enum sample_context context);

#endif /* __ARM64_TESTS_SAMPLER_H */
