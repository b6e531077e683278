// SPDX-License-Identifier: GPL-2.0
/*
 * Allocation and reclaim.
 */
#include "walker.h"

static struct shrinker *shrinkers;

/* Return: zeroed memory, aligned for any of the walker's structures, or NULL. */
void *allocate(size_t size)
{
	void *memory;

	might_sleep();
	if (mishap() || posix_memalign(&memory, 128, size))
		return NULL;
	return memset(memory, 0, size);
}

void shrinker_register(struct shrinker *shrinker)
{
	shrinker->next = shrinkers;
	shrinkers = shrinker;
}

/* Reclaim all that can be. */
void run_shrinkers(void)
{
	struct shrink_control control = { .nr_to_scan = ULONG_MAX };

	for (struct shrinker *shrinker = shrinkers; shrinker; shrinker = shrinker->next) {
		shrinker->scan_objects(shrinker, &control);
		assert(shrinker->count_objects(shrinker, &control) == SHRINK_EMPTY);
	}
}
