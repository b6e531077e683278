// SPDX-License-Identifier: GPL-2.0
/*
 * What the cases share. stress.sh runs them all at once, and traces the machine.
 */
#include <time.h>

#include "stress.h"

#define CASE_SECONDS	30

bool keep_going(void)
{
	static time_t end;

	end = end ?: time(NULL) + CASE_SECONDS;
	return time(NULL) < end;
}

void start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	/* Allocations fail on purpose here. */
	while (pthread_create(&thread, NULL, function, argument))
		require(keep_going());
}
