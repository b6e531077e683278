// SPDX-License-Identifier: GPL-2.0
/*
 * What the cases share. stress.sh runs several at once, and traces the machine.
 */
#include <fcntl.h>
#include <time.h>

#include "stress.h"

bool keep_going(void)
{
	static time_t end;

	end = end ?: time(NULL) + atoi(getenv("CASE_SECONDS") ?: "30");
	return time(NULL) < end;
}

int scratch_file(void)
{
	int fd = open(rand() % 4 ? "/var/tmp" : P_tmpdir, O_TMPFILE | O_RDWR, 0700);

	require(fd >= 0);
	return fd;
}

void start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	/* Allocations fail on purpose here. */
	while (pthread_create(&thread, NULL, function, argument))
		usleep(1000);
}
