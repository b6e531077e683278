// SPDX-License-Identifier: GPL-2.0
/* Many copies of this library make a stack that changes object at every frame. */
#include "hop.h"

void hop(const struct hop *next)
{
	next->call(next + 1);
	asm volatile("");
}
