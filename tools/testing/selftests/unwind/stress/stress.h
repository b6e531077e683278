/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_STRESS_H
#define UNWIND_STRESS_H

#include <pthread.h>

#include "hop_lib.h"
#include "runner.h"

/* Return: false once the case has run for its time. */
bool keep_going(void);

/* Return: a new file without a name, most often in /var/tmp, which should be on a disk. */
int scratch_file(void);

void start_thread(void *(*function)(void *), void *argument);

#endif /* UNWIND_STRESS_H */
