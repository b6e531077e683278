// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <stdint.h>
#include <sys/procfs.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#if defined(__x86_64__) || defined(__i386__)
#include <sys/reg.h>
#endif

#include "runner.h"
#include "tracee.h"

#define S390_PSW_ADDR	1
#define S390_GPR(n)	(2 + (n))

static void access_regs(int request, pid_t child, elf_greg_t *regs)
{
	struct iovec iov = { regs, sizeof(elf_gregset_t) };

	require(!ptrace(request, child, NT_PRSTATUS, &iov));
}

struct cpu tracee_cpu(pid_t child)
{
	elf_gregset_t regs;
	struct cpu cpu = {};

	access_regs(PTRACE_GETREGSET, child, regs);
#if defined(__x86_64__)
	cpu = (struct cpu) { regs[RIP], regs[RSP], ptrace(PTRACE_PEEKDATA, child, regs[RSP], 0) };
#elif defined(__i386__)
	cpu = (struct cpu) { regs[EIP], regs[UESP], ptrace(PTRACE_PEEKDATA, child, regs[UESP], 0) };
#elif defined(__aarch64__)
	cpu = (struct cpu) { regs[32], regs[31], regs[30] };
#elif defined(__s390x__)
	cpu = (struct cpu) { regs[S390_PSW_ADDR], regs[S390_GPR(15)], regs[S390_GPR(14)] };
#endif
	return cpu;
}

bool made_call(const struct cpu *before, const struct cpu *after)
{
#if defined(__aarch64__)
	return after->ra == before->ip + 4 && after->ip != after->ra;
#elif defined(__s390x__)
	/* The child is a fork, so its code is here too. */
	const uint16_t insn = *(uint16_t *)before->ip;
	const unsigned long table_size = 64;

	/* libffi points %r14 into a table of code that follows, and then jumps with br. */
	if ((insn & 0xfff0) == 0x07f0 && after->ip != after->ra)
		return after->ra - before->ip < table_size;

	/* brasl or basr, with %r14. */
	return insn == 0xc0e5 || (insn & 0xfff0) == 0x0de0;
#else
	const unsigned long max_insn_size = 15;
	/* The call in a retpoline never returns. What follows it only catches speculation. */
	const uint16_t pause_insn = 0x90f3;

	return after->sp == before->sp - sizeof(long) && after->ip != after->ra &&
	       after->ra > before->ip && after->ra <= before->ip + max_insn_size &&
	       *(uint16_t *)after->ra != pause_insn;
#endif
}

int tracee_wait(pid_t child)
{
	int status;

	require(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
	return WSTOPSIG(status);
}

#ifdef __s390x__
/* QEMU does not stop after most branches, so those are stepped with breakpoints. */
#define BREAKPOINT	0x0001UL
#define BREAKPOINT_SIZE	2

/* Return: where the next instruction leads if it is a branch and is taken, or 0. */
static unsigned long branch_target(const elf_greg_t *regs)
{
	const unsigned long ip = regs[S390_PSW_ADDR];
	const uint16_t *insn = (uint16_t *)ip;
	const unsigned int low = insn[0] & 15;

	switch (insn[0] >> 8) {
	case 0x07:	/* bcr */
		return low ? regs[S390_GPR(low)] : 0;
	case 0x84 ... 0x85:	/* brxh, brxle */
		return ip + 2 * (int16_t)insn[1];
	case 0xa7:	/* brc, bras, brct, brctg */
		return low >= 4 && low <= 7 ? ip + 2 * (int16_t)insn[1] : 0;
	case 0xc0:	/* brcl, brasl */
		return low == 4 || low == 5 ? ip + 2L * (int32_t)(insn[1] << 16 | insn[2]) : 0;
	case 0xec:	/* Compare and branch. */
		switch (insn[2] & 0xff) {
		case 0x44 ... 0x45: case 0x64 ... 0x65: case 0x76 ... 0x77: case 0x7c ... 0x7f:
			return ip + 2 * (int16_t)insn[1];
		case 0xe4 ... 0xe5: case 0xf6 ... 0xf7: case 0xfc ... 0xff:
			return regs[S390_GPR(insn[1] >> 12)] + (insn[1] & 0xfff);
		}
	}
	return 0;
}

static void poke_halfword(pid_t child, unsigned long addr, unsigned long value)
{
	unsigned long word = ptrace(PTRACE_PEEKTEXT, child, addr & -8, 0);
	unsigned int shift = 48 - 8 * (addr & 7);

	word = (word & ~(0xffffUL << shift)) | value << shift;
	require(!ptrace(PTRACE_POKETEXT, child, addr & -8, word));
}

static void run_to_either(pid_t child, unsigned long a, unsigned long b)
{
	poke_halfword(child, a, BREAKPOINT);
	poke_halfword(child, b, BREAKPOINT);
	require(!ptrace(PTRACE_CONT, child, NULL, NULL) && tracee_wait(child) == SIGTRAP);
	poke_halfword(child, a, *(uint16_t *)a);
	poke_halfword(child, b, *(uint16_t *)b);
}

static bool step_branch(pid_t child)
{
	unsigned long target, ip;
	elf_gregset_t regs;

	access_regs(PTRACE_GETREGSET, child, regs);
	target = branch_target(regs);
	if (!target)
		return false;

	/* The first two bits of an instruction give its length. */
	ip = regs[S390_PSW_ADDR];
	run_to_either(child, target, ip + ((*(uint8_t *)ip + 64) >> 7) * 2 + 2);

	/* The child is behind the breakpoint. Trap again, from just before that one. */
	access_regs(PTRACE_GETREGSET, child, regs);
	regs[S390_PSW_ADDR] -= 2 * BREAKPOINT_SIZE;
	access_regs(PTRACE_SETREGSET, child, regs);
	run_to_either(child, regs[S390_PSW_ADDR], regs[S390_PSW_ADDR]);
	return true;
}
#else
static bool step_branch(pid_t child)
{
	return false;
}
#endif

int tracee_step(pid_t child, int sig)
{
	if (!sig && step_branch(child))
		return SIGTRAP;

	require(!ptrace(PTRACE_SINGLESTEP, child, NULL, (long)sig));
	return tracee_wait(child);
}
