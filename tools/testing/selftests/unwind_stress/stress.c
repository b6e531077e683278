// SPDX-License-Identifier: GPL-2.0
/*
 * What the cases share. stress.sh runs them all at once, and traces the machine.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <time.h>

#include "files.h"
#include "stress.h"
#include "tables.h"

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

struct hop_lib load_private_hop(int *fd)
{
	int original = open("libhop.so", O_RDONLY);
	struct hop_lib lib;
	char path[32];

	*fd = temp_file();
	require(original >= 0 && sendfile(*fd, original, NULL, INT_MAX) > 0);
	close(original);

	snprintf(path, sizeof(path), "/proc/self/fd/%d", *fd);
	lib.handle = dlopen(path, RTLD_NOW);
	require(lib.handle);
	lib.fn = dlsym(lib.handle, "hop");
	require(find_object((unsigned long)lib.fn, &lib.object));
	return lib;
}
