// SPDX-License-Identifier: GPL-2.0
/*
 * What the cases share. stress.sh runs several at once, and traces the machine.
 */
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
	char on_disk[] = "/var/tmp/stressXXXXXX", in_memory[] = P_tmpdir "/stressXXXXXX";
	char *path = rand() % 4 ? on_disk : in_memory;
	/* NFS has no O_TMPFILE. */
	int fd = mkstemp(path);

	require(fd >= 0 && !unlink(path));
	return fd;
}

void start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	/* Allocations fail on purpose here. */
	while (pthread_create(&thread, NULL, function, argument))
		usleep(1000);
}
