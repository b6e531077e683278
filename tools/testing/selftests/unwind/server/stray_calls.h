/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_STRAY_CALLS_H
#define UNWIND_STRAY_CALLS_H

/* Call getpgid() with these registers. The table of the first says to follow %rbp. */
void call_with_table(void *rbp, void *rsp);
void call_without_table(void *rbp, void *rsp);

#endif /* UNWIND_STRAY_CALLS_H */
