// SPDX-License-Identifier: GPL-2.0
/*
 * Prints its process ID and a stack from backtrace(3), and waits for the end of its input.
 * With -DLIBRARY, this is the library in which that stack ends.
 */
#include <execinfo.h>
#include <stdio.h>
#include <unistd.h>

#include "subject.h"

#define __opaque	__attribute__((__noipa__))

#ifdef LIBRARY
static __opaque void inner(void)
{
	void *frames[4];

	backtrace(frames, 4);
	printf("%d %p %p %p %p\n", getpid(), frames[0], frames[1], frames[2], frames[3]);
	fflush(stdout);
	getchar();
}

void exported(void)
{
	inner();
}
#else
static __opaque void outer(void)
{
	exported();
}

int main(void)
{
	outer();
	return 0;
}
#endif
