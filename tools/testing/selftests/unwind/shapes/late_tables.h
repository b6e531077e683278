/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tables that a kernel worker must first fetch, index or read through. Each @subject
 * springs the trap once. Frame pointers are turned off, so that nothing but the
 * tables can make a trace whole.
 */
#ifndef UNWIND_LATE_TABLES_H
#define UNWIND_LATE_TABLES_H

/* The first deferred trace is whole, unless it has waited for as long as it may. */
void expect_deferred_to_wait(void (*subject)(void));

/* Immediate traces have no wrong frame, and become whole. */
void expect_immediate_to_catch_up(void (*subject)(void));

#endif /* UNWIND_LATE_TABLES_H */
