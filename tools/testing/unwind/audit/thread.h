/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread of another process, stopped for a moment. It can die at any time, so all of these
 * return whether they have worked.
 */
#ifndef AUDIT_THREAD_H
#define AUDIT_THREAD_H

#include <limits.h>

#include "cpu.h"

struct mapping {
	unsigned long	start, end, offset;
	char		rights[5];
	char		name[128];
};

struct thread {
	pid_t			tid;
	int			memory;
	int			signal;		/* One that it is owed. */
	pid_t			child;		/* The last that it has made. */
	uint64_t		blocked;
	unsigned long		syscall_insn;
	struct regs		regs;
	struct mapping		*mappings;
	size_t			nr_mappings;
};

/* Return: a descendant of @root that is running, or 0. Processes named "perf" do not count. */
pid_t pick_running_thread(pid_t root);

/* This fails unless the thread was in 64-bit code of its own. */
bool thread_stop(struct thread *thread, pid_t tid);

/* Have it leave the CPU once more with its own registers, and without running an instruction. */
bool thread_stop_again(struct thread *thread);

/* Return: the result of a system call that @tid makes, which is the thread or its copy. */
long thread_syscall(struct thread *thread, pid_t tid, long nr, long a, long b, long c);

void thread_release(struct thread *thread);

/* thread_stop() does this itself. */
bool thread_read_mappings(struct thread *thread);

const struct mapping *thread_mapping(const struct thread *thread, unsigned long addr);

#endif /* AUDIT_THREAD_H */
