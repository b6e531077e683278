// SPDX-License-Identifier: GPL-2.0
/*
 * What a miss of the rule cache costs in the long functions of a real program.
 *
 * Usage: miss_cost FILE START END [START END]...
 *
 * Each pair is a function, as hexadecimal file offsets. The program is not run: a frame
 * of this one pretends to have been called from it. A miss costs what the first sample
 * with that return address takes more than the second. Prints the dearest first miss
 * in a function, and the dearest and the median of the later ones.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "clock.h"
#include "sampler.h"

#define MAX_FUNCTIONS	16
/* The addresses in each function, which are visited from the middle on, in strides. */
#define PLACES		16
#define STRIDE		7

static struct sampler sampler;

/* The return address follows the saved frame pointer on x86-64 and arm64. */
static __attribute__((noipa)) long sample_returning_to(void *address)
{
	void **slot = (void **)__builtin_frame_address(0) + 1;
	void *real = __atomic_exchange_n(slot, address, __ATOMIC_SEQ_CST);
	long cost;

	/* The walk looks up the rule for @address, but refuses it unless it follows a call. */
	wait_for_tick();
	cost = whole_sample_cost(&sampler, 2);
	__atomic_store_n(slot, real, __ATOMIC_SEQ_CST);
	return cost;
}

static __attribute__((noipa)) long miss_cost(void *address)
{
	/* If @address is accepted, its rule finds its caller in here, which ends the trace. */
	char zeroes[65536];
	long cost;

	explicit_bzero(zeroes, sizeof(zeroes));
	cost = sample_returning_to(address);
	return cost - sample_returning_to(address);
}

int main(int argc, char **argv)
{
	long later[MAX_FUNCTIONS * PLACES], first = 0, middle;
	int fd, count = 0;
	char *file;

	if (argc < 4 || argc % 2 || argc > 2 + 2 * MAX_FUNCTIONS)
		errx(2, "usage: miss_cost FILE START END [START END]...");
	fd = open(argv[1], O_RDONLY);
	if (fd < 0)
		err(1, "%s", argv[1]);
	file = map(NULL, lseek(fd, 0, SEEK_END), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd);

	/* Neither this program's rules nor finding the file's tables is to be counted. */
	sampler_open(&sampler, TRACE_DEFERRED, THIS_THREAD);
	miss_cost(file + strtol(argv[2], NULL, 16) + 1);

	for (int arg = 2; arg < argc; arg += 2) {
		long start = strtol(argv[arg], NULL, 16), end = strtol(argv[arg + 1], NULL, 16);

		for (int i = 0; i < PLACES; i++) {
			int place = (PLACES / 2 + i * STRIDE) % PLACES + 1;
			long cost = miss_cost(file + start + (end - start) * place / PLACES);

			if (i)
				later[count++] = cost;
			else
				first = MAX(first, cost);
		}
	}

	/* This sorts them too. */
	middle = median(later, count);
	printf("first %ld\nmedian %ld\nworst %ld\n", first, middle, later[count - 1]);
	return 0;
}
