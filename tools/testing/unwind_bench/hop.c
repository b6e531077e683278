// SPDX-License-Identifier: GPL-2.0
/* Many copies of this library make a stack that changes object at every frame. */

void hop(void (**next)(void *));

void hop(void (**next)(void *))
{
	(*next)(next + 1);
	asm volatile("");
}
