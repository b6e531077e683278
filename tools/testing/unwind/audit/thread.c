// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "thread.h"

#define SYSCALL_STOP	(SIGTRAP | 0x80)

struct task {
	char	name[32], state;
	pid_t	parent;
	int	seccomp;
};

static bool read_task(pid_t tid, struct task *task)
{
	char line[256];
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", tid);
	file = fopen(line, "r");
	if (!file)
		return false;

	*task = (struct task) {};
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "Name: %31s", task->name) < 1 &&
		    sscanf(line, "State: %c", &task->state) < 1 &&
		    sscanf(line, "PPid: %d", &task->parent) < 1 &&
		    sscanf(line, "Seccomp: %d", &task->seccomp) == 1)
			break;
	}
	fclose(file);
	return true;
}

static bool is_below(pid_t pid, pid_t root)
{
	struct task task;

	for (; pid > root && read_task(pid, &task); pid = task.parent) {
		if (task.parent == root)
			return true;
	}
	return false;
}

static pid_t next_number(DIR *dir)
{
	struct dirent *entry;

	while (dir && (entry = readdir(dir))) {
		if (atoi(entry->d_name))
			return atoi(entry->d_name);
	}
	return 0;
}

pid_t pick_running_thread(pid_t root)
{
	DIR *processes = opendir("/proc");
	pid_t pid, tid, chosen = 0;
	int count = 0;

	if (!processes)
		err(1, "/proc");

	while ((pid = next_number(processes))) {
		struct task task;
		char path[32];
		DIR *threads;

		if (pid == getpid() || !is_below(pid, root))
			continue;

		snprintf(path, sizeof(path), "/proc/%d/task", pid);
		threads = opendir(path);
		while ((tid = next_number(threads))) {
			/* A filter could kill the thread for a system call that is not its own. */
			if (read_task(tid, &task) && task.state == 'R' && !task.seccomp &&
			    strcmp(task.name, "perf") && !(rand() % ++count))
				chosen = tid;
		}
		if (threads)
			closedir(threads);
	}
	closedir(processes);
	return chosen;
}

bool thread_read_mappings(struct thread *thread)
{
	char line[PATH_MAX + 128];
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/maps", thread->tid);
	file = fopen(line, "r");
	if (!file)
		return false;

	while (fgets(line, sizeof(line), file)) {
		struct mapping mapping = { .name = "[anonymous]" };

		if (sscanf(line, "%lx-%lx %4s %lx %*s %*s %127s", &mapping.start, &mapping.end,
			   mapping.rights, &mapping.offset, mapping.name) < 4)
			continue;

		thread->mappings = reallocarray(thread->mappings, thread->nr_mappings + 1,
						sizeof(mapping));
		if (!thread->mappings)
			err(1, "reading mappings");
		thread->mappings[thread->nr_mappings++] = mapping;
	}
	fclose(file);
	return true;
}

static int compare_mapping(const void *addr, const void *element)
{
	const struct mapping *mapping = element;

	return (unsigned long)addr < mapping->start ? -1 : (unsigned long)addr >= mapping->end;
}

const struct mapping *thread_mapping(const struct thread *thread, unsigned long addr)
{
	return bsearch((void *)addr, thread->mappings, thread->nr_mappings, sizeof(struct mapping),
		       compare_mapping);
}

/* Other threads go on running, so no code may be patched. The vDSO has the instruction. */
static bool find_syscall_insn(struct thread *thread)
{
	for (size_t i = 0; i < thread->nr_mappings; i++) {
		char code[4096];

		if (strcmp(thread->mappings[i].name, "[vdso]"))
			continue;

		for (unsigned long at = thread->mappings[i].start; at < thread->mappings[i].end;
		     at += sizeof(code)) {
			if (pread(thread->memory, code, sizeof(code), at) != sizeof(code))
				return false;
			for (size_t j = 0; j + SYSCALL_SIZE <= sizeof(code); j += INSN_ALIGNMENT) {
				thread->syscall_insn = at + j;
				if (!memcmp(code + j, SYSCALL_INSN, SYSCALL_SIZE))
					return true;
			}
		}
	}
	return false;
}

/* Return: the stop's event and signal, or 0 if the thread has died. */
static int wait_for_stop(struct thread *thread, pid_t tid)
{
	int status;

	if (waitpid(tid, &status, __WALL) != tid || !WIFSTOPPED(status))
		return 0;

	status >>= 8;
	if (status < NSIG && tid == thread->tid)
		thread->signal = status;
	return status;
}

static bool is_interrupt(int stop)
{
	return stop == (PTRACE_EVENT_STOP << 8 | SIGTRAP);
}

/* A call that is to be restarted would not survive those that are made in between. */
static bool is_at_syscall(const struct thread *thread)
{
	long code = ptrace(PTRACE_PEEKTEXT, thread->tid, thread->regs.of[REG_IP] - SYSCALL_SIZE, 0);

	return code == -1 || is_syscall((uint8_t *)&code) ||
	       is_syscall((uint8_t *)&code + SYSCALL_SIZE);
}

bool thread_stop(struct thread *thread, pid_t tid)
{
	const uint64_t all_signals = -1;
	char path[32];

	*thread = (struct thread) { .tid = tid };
	if (ptrace(PTRACE_SEIZE, tid, NULL, PTRACE_O_TRACECLONE | PTRACE_O_TRACESYSGOOD))
		return false;

	if (ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) ||
	    !is_interrupt(wait_for_stop(thread, tid)) || !get_regs(tid, &thread->regs) ||
	    is_at_syscall(thread) ||
	    ptrace(PTRACE_GETSIGMASK, tid, sizeof(thread->blocked), &thread->blocked)) {
		unsigned long child;

		/* It was making a thread, which is now traced too. */
		if (!ptrace(PTRACE_GETEVENTMSG, tid, NULL, &child) && child &&
		    wait_for_stop(thread, child))
			ptrace(PTRACE_DETACH, child, NULL, NULL);
		ptrace(PTRACE_DETACH, tid, NULL, (long)thread->signal);
		return false;
	}

	snprintf(path, sizeof(path), "/proc/%d/mem", tid);
	thread->memory = open(path, O_RDONLY);
	if (!ptrace(PTRACE_SETSIGMASK, tid, sizeof(all_signals), &all_signals) &&
	    thread_read_mappings(thread) && find_syscall_insn(thread))
		return true;

	thread_release(thread);
	return false;
}

bool thread_stop_again(struct thread *thread)
{
	/* The last request only waits until the thread has left its CPU. */
	return set_regs(thread->tid, &thread->regs) &&
	       !ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL) &&
	       !ptrace(PTRACE_CONT, thread->tid, NULL, NULL) &&
	       is_interrupt(wait_for_stop(thread, thread->tid)) &&
	       set_regs(thread->tid, &thread->regs);
}

long thread_syscall(struct thread *thread, pid_t tid, long nr, long a, long b, long c)
{
	static const int args[] = SYSCALL_ARGS;
	struct regs regs = thread->regs;
	unsigned long child;

	regs.of[REG_IP] = thread->syscall_insn;
	regs.of[REG_SYSCALL_NR] = nr;
	regs.of[args[0]] = a;
	regs.of[args[1]] = b;
	regs.of[args[2]] = c;
	regs.of[args[3]] = 0;
	if (!set_regs(tid, &regs))
		return -1;

	/* It stops on the way in, and on the way out. */
	for (int stops = 0; stops < 2;) {
		int stop = ptrace(PTRACE_SYSCALL, tid, NULL, NULL) ? 0 : wait_for_stop(thread, tid);

		if (!stop || (stop < NSIG && stop != SIGSTOP))
			return -1;
		if (stop >> 8 == PTRACE_EVENT_CLONE &&
		    !ptrace(PTRACE_GETEVENTMSG, tid, NULL, &child))
			thread->child = child;
		stops += stop == SYSCALL_STOP;
	}
	return get_regs(tid, &regs) ? regs.of[REG_RESULT] : -1;
}

void thread_release(struct thread *thread)
{
	set_regs(thread->tid, &thread->regs);
	ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof(thread->blocked), &thread->blocked);

	/* If it is being killed, its parent learns of that only after this process has. */
	if (ptrace(PTRACE_DETACH, thread->tid, NULL, NULL))
		waitpid(thread->tid, NULL, __WALL);
	else if (thread->signal)
		kill(thread->tid, thread->signal);

	close(thread->memory);
	free(thread->mappings);
}
