/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the audit knows of an architecture.
 */
#ifndef AUDIT_CPU_H
#define AUDIT_CPU_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <sys/user.h>

#if defined(__x86_64__)

/* NT_PRSTATUS, as an array. */
#define NR_REGS		27
enum { REG_IP = 16, REG_SP = 19, REG_LINK = -1, REG_SYSCALL_NR = 10, REG_RESULT = 10 };
#define SYSCALL_ARGS	{ 14, 13, 12, 7 }
#define SYSCALL_INSN	"\x0f\x05"
#define INSN_ALIGNMENT	1

#elif defined(__aarch64__)

#define NR_REGS		34
enum { REG_IP = 32, REG_SP = 31, REG_LINK = 30, REG_SYSCALL_NR = 8, REG_RESULT = 0 };
#define SYSCALL_ARGS	{ 0, 1, 2, 3 }
#define SYSCALL_INSN	"\x01\0\0\xd4"
#define INSN_ALIGNMENT	4

#elif defined(__s390x__)

#define NR_REGS		27
enum { REG_IP = 1, REG_SP = 17, REG_LINK = 16, REG_SYSCALL_NR = 3, REG_RESULT = 4 };
#define SYSCALL_ARGS	{ 4, 5, 6, 7 }
#define SYSCALL_INSN	"\x0a\0"
#define INSN_ALIGNMENT	2

#endif

#define SYSCALL_SIZE	(sizeof(SYSCALL_INSN) - 1)
#define HAS_LINK	(REG_LINK >= 0)

struct regs {
	unsigned long	of[NR_REGS];
};

/* Return: whether it has worked. It does not for a task with 32-bit words. */
static inline bool transfer_regs(int request, pid_t tid, struct regs *regs)
{
	struct iovec vector = { regs, sizeof(*regs) };

	return !ptrace(request, tid, NT_PRSTATUS, &vector) && vector.iov_len == sizeof(*regs);
}

#define get_regs(tid, regs)	transfer_regs(PTRACE_GETREGSET, tid, regs)
#define set_regs(tid, regs)	transfer_regs(PTRACE_SETREGSET, tid, regs)

/* s390 can have the number of the call in the second byte. */
static inline bool is_syscall(const uint8_t *insn)
{
	return !__builtin_memcmp(insn, SYSCALL_INSN, INSN_ALIGNMENT == 2 ? 1 : SYSCALL_SIZE);
}

/*
 * Linkers for arm64 and s390 put constants in the text's mapping. A word that points to one
 * must stay as it is. Return: whether the 8 bytes before an address may end in a call.
 */
static inline bool may_end_in_call(const uint8_t *code)
{
#if defined(__aarch64__)
	return (code[7] & 0xfc) == 0x94 || (code[7] & 0xfe) == 0xd6;
#elif defined(__s390x__)
	return code[2] == 0xc0 || code[4] == 0xa7 || code[6] == 0x0d;
#else
	/* Only a direct one. An indirect call has too many forms to tell by its last bytes. */
	return code[3] == 0xe8;
#endif
}

static inline unsigned long without_signature(unsigned long addr)
{
#ifdef __aarch64__
	register unsigned long link asm("x30") = addr;

	asm("xpaclri" : "+r"(link));
	return link;
#else
	return addr;
#endif
}

/*
 * Frames that longjmp() leaves never return, and would count against a trace that has them. glibc
 * scrambles a jmp_buf with a word in the thread's control block. Change that, and the task crashes
 * there instead.
 */
static inline void spoil_longjmp(pid_t tid, const struct regs *regs)
{
#ifdef __x86_64__
	const int reg_fs_base = 21, pointer_guard = 0x30;

	ptrace(PTRACE_POKEDATA, tid, regs->of[reg_fs_base] + pointer_guard, 0L);
#endif
}

/* Let the task return to addresses that it has not signed, if it signs any. */
static inline void ignore_signatures(pid_t tid)
{
#ifdef __aarch64__
	long keys = 0;

	ptrace(PTRACE_SETREGSET, tid, NT_ARM_PAC_ENABLED_KEYS,
	       &(struct iovec) { &keys, sizeof(keys) });
#endif
}

#endif /* AUDIT_CPU_H */
