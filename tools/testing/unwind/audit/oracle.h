/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AUDIT_ORACLE_H
#define AUDIT_ORACLE_H

#include "thread.h"

#define MAX_RETURNS	126

/* The addresses that a thread's frames were seen to return to, innermost first. */
struct returns {
	unsigned int	nr;
	unsigned long	to[MAX_RETURNS];
};

/* This leaves the ID that the copy had in @thread->child. */
void watch_returns(struct thread *thread, struct returns *returns);

#endif /* AUDIT_ORACLE_H */
