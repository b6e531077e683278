/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Traces that are only counted, for cases that take too many to read.
 */
#ifndef UNWIND_TALLY_H
#define UNWIND_TALLY_H

struct tally {
	int event, ends;
};

void stay_on_this_cpu(void);

/*
 * Prepare deferred traces of each getpgid() call of the caller and its future
 * children, and count those whose unwind_user_end event passes @filter. All of
 * them stay on one CPU.
 */
struct tally tally_open(const char *filter);

void tally_start(struct tally tally);

/* Stop the traces. Return: the count. */
unsigned long tally_close(struct tally tally);

#endif /* UNWIND_TALLY_H */
