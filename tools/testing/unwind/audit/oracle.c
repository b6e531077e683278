// SPDX-License-Identifier: GPL-2.0
/*
 * The right stack of any program, from no table, frame pointer or decoded instruction: let a
 * copy of the thread run on, and see where it returns to.
 *
 * Single-stepping would take minutes for one loop. Instead, each word on the copy's stack
 * that points to code is replaced by an unmapped address of its own, and so is each register
 * that points past a call. A return then faults, and tells which word it has taken, while stale
 * words are never used. The copy must not affect anything, so it cannot write to shared memory,
 * and ends at its first system call. Frames that have not returned by then, or within a short
 * time, stay unknown.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "oracle.h"

#define MAX_WORDS	6000
/*
 * A word's mark is this plus four times its index, which is below any program and
 * unlike a size that it may have in a register.
 */
#define FIRST_MARK	0x1a34
#define MARK_STEP	4
/* The registers have the indexes after those of the stack's words. */
#define NR_MARKS	(MAX_WORDS + NR_REGS)

#define RUN_TIME_NS	(30 * 1000 * 1000)

static unsigned long original[NR_MARKS];

static bool may_follow_call(const struct thread *thread, unsigned long addr)
{
	uint8_t before[8];

	return pread(thread->memory, before, 8, addr - 8) != 8 || may_end_in_call(before);
}

/* Return: what to put in the place of @word. */
static unsigned long mark(const struct thread *thread, unsigned long word, size_t index)
{
	unsigned long addr = without_signature(word);
	const struct mapping *target = thread_mapping(thread, addr);

	original[index] = addr;
	if (!target || target->rights[2] != 'x' || addr % INSN_ALIGNMENT)
		return word;
	if ((HAS_LINK || index >= MAX_WORDS) && !may_follow_call(thread, addr))
		return word;
	return FIRST_MARK + index * MARK_STEP;
}

/* Return: whether the words from SP on could be marked. */
static bool mark_stack(const struct thread *thread, pid_t copy)
{
	const unsigned long sp = thread->regs.of[REG_SP];
	const struct mapping *stack = thread_mapping(thread, sp);
	static unsigned long words[MAX_WORDS];
	char path[32];
	size_t size;
	int memory;
	bool ok;

	/* Writing to a shared one would change the original too. */
	if (!stack || stack->rights[3] != 'p')
		return false;
	size = stack->end - sp < sizeof(words) ? stack->end - sp : sizeof(words);

	snprintf(path, sizeof(path), "/proc/%d/mem", copy);
	memory = open(path, O_RDWR);
	ok = pread(memory, words, size, sp) == size;

	for (size_t i = 0; ok && i < size / sizeof(long); i++)
		words[i] = mark(thread, words[i], i);

	ok = ok && pwrite(memory, words, size, sp) == size;
	close(memory);
	return ok;
}

static bool protect_shared_memory(struct thread *thread, pid_t copy)
{
	for (size_t i = 0; i < thread->nr_mappings; i++) {
		const struct mapping *mapping = &thread->mappings[i];

		if (mapping->rights[1] == 'w' && mapping->rights[3] == 's' &&
		    thread_syscall(thread, copy, SYS_mprotect, mapping->start,
				   mapping->end - mapping->start,
				   PROT_READ | (mapping->rights[2] == 'x' ? PROT_EXEC : 0)))
			return false;
	}
	return true;
}

/* Return: whether the copy has stopped at a fault, before a system call and in time. */
static bool run_to_fault(pid_t copy, struct regs *regs)
{
	const struct timespec limit = { .tv_nsec = RUN_TIME_NS };
	sigset_t stopped;
	int status;

	sigemptyset(&stopped);
	sigaddset(&stopped, SIGCHLD);
	sigprocmask(SIG_BLOCK, &stopped, NULL);

	/* With this request, a system call is not made even if the copy is killed at its stop. */
	if (!set_regs(copy, regs) || ptrace(PTRACE_SYSEMU, copy, NULL, NULL))
		return false;

	while (waitpid(copy, &status, __WALL | WNOHANG) != copy) {
		if (sigtimedwait(&stopped, NULL, &limit) < 0)
			return false;
	}
	return WIFSTOPPED(status) && WSTOPSIG(status) == SIGSEGV && get_regs(copy, regs);
}

static bool is_in_a_register(const struct regs *regs, unsigned long value)
{
	for (int reg = 0; reg < NR_REGS; reg++) {
		if (reg != REG_IP && regs->of[reg] == value)
			return true;
	}
	return false;
}

enum jump { RETURN, THROUGH_POINTER, UNCERTAIN };

/* Return: how the copy has come to the mark with @index. */
static enum jump kind_of_jump(const struct thread *thread, const struct regs *regs, size_t index)
{
	const unsigned long ip = regs->of[REG_IP], sp = regs->of[REG_SP];
	const unsigned long slot = thread->regs.of[REG_SP] + index * sizeof(long);

	if (HAS_LINK)
		return regs->of[HAS_LINK ? REG_LINK : 0] == ip ? RETURN : UNCERTAIN;

	/* A word from further up, or from a register, is returned to by "push" and "ret". */
	if (slot >= sp)
		return ptrace(PTRACE_PEEKDATA, thread->child, sp - sizeof(long), NULL) == ip &&
		       may_follow_call(thread, original[index]) ? RETURN : THROUGH_POINTER;

	/* One that has been popped into a register may be either. */
	return slot + sizeof(long) == sp && !is_in_a_register(regs, ip) ? RETURN : UNCERTAIN;
}

static void follow_copy(const struct thread *thread, pid_t copy, struct returns *returns)
{
	struct regs regs = thread->regs;
	unsigned long *link = &regs.of[HAS_LINK ? REG_LINK : REG_IP];

	if (!mark_stack(thread, copy))
		return;

	/* A function may have moved its return address to any register, as PCRE2's do. */
	for (int reg = 0; reg < NR_REGS; reg++) {
		if (reg != REG_IP)
			regs.of[reg] = mark(thread, regs.of[reg], MAX_WORDS + reg);
	}
	ignore_signatures(copy);
	spoil_longjmp(copy, &regs);

	for (int faults = 0; faults < MAX_RETURNS && run_to_fault(copy, &regs); faults++) {
		unsigned long index = (regs.of[REG_IP] - FIRST_MARK) / MARK_STEP;
		enum jump jump;

		if (index >= NR_MARKS || regs.of[REG_IP] % MARK_STEP)
			return;

		jump = kind_of_jump(thread, &regs, index);
		if (jump == UNCERTAIN)
			return;
		if (jump == RETURN)
			returns->to[returns->nr++] = original[index];

		regs.of[REG_IP] = original[index];
		*link = original[index];
	}
}

void watch_returns(struct thread *thread, struct returns *returns)
{
	/* Without an exit signal, the program's own wait() does not see this child. */
	long pid = thread_syscall(thread, thread->tid, SYS_clone, 0, 0, 0);
	pid_t copy = thread->child;
	int status;

	returns->nr = 0;
	if (!copy)
		return;

	if (waitpid(copy, &status, __WALL) == copy && WIFSTOPPED(status) &&
	    !ptrace(PTRACE_SETOPTIONS, copy, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD) &&
	    protect_shared_memory(thread, copy))
		follow_copy(thread, copy, returns);

	kill(copy, SIGKILL);
	while (waitpid(copy, &status, __WALL) == copy && WIFSTOPPED(status))
		;
	if (pid > 0)
		thread_syscall(thread, thread->tid, SYS_wait4, pid, 0, __WCLONE);
}
