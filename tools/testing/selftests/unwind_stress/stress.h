/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_STRESS_H
#define UNWIND_STRESS_H

#include <pthread.h>

#include "../unwind/hop.h"
#include "runner.h"

/* Return: false once the case has run for its time. */
bool keep_going(void);

void start_thread(void *(*function)(void *), void *argument);

/* Load a copy of the library that can be damaged through @fd. */
struct hop_lib load_private_hop(int *fd);

#endif /* UNWIND_STRESS_H */
