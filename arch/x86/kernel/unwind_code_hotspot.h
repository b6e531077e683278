/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The instructions by which unwind_code.c knows the frames of HotSpot, the Java VM, on x86-64.
 */
#ifndef _X86_KERNEL_UNWIND_CODE_HOTSPOT_H
#define _X86_KERNEL_UNWIND_CODE_HOTSPOT_H

#include <linux/limits.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <linux/unwind_code_arch.h>

/* %r13 brings the caller's SP into the interpreter, and takes the return address out. */
#define HOTSPOT_LINK		13

/* How many bytes before a jump tell what it is for. */
#define HOTSPOT_CONTEXT		11

#define STARTS_WITH(code, bytes)	(!memcmp(code, bytes, sizeof(bytes) - 1))

/*
 * The interpreter has a piece of code for each bytecode, from which no path leads to a return. A
 * piece ends in "movabs $table, %r10; jmp *(%r10,%rbx,8)", where the table is not among the code as
 * that of a switch is. Or it calls a method: it pushes a return address, notes its SP by
 * "mov %reg, -16(%rbp)", and ends in "jmp *offset(%rbx)". @jump is a copy of the code there.
 */
static inline bool hotspot_ends_bytecode(struct unwind_insn *insn, const u8 *jump)
{
	if (insn->length == 3 && STARTS_WITH(jump, "\xff\x63"))
		return (get_unaligned_be32(jump - 4) & 0xfbffc7ff) == 0x488945f0;

	return insn->length == 4 && STARTS_WITH(jump, "\x41\xff\x24\xda") &&
	       STARTS_WITH(jump - 10, "\x49\xba") &&
	       !unwind_code_peek(insn, get_unaligned_le64(jump - 8), 1);
}

/*
 * It returns by "pop %r13; mov %rbx, %rsp; jmp *%r13". Since Java 19, a test that ends in
 * "movq $0, offset(%r15)" comes before the jump.
 */
static inline bool hotspot_returns(const struct unwind_insn *insn, const u8 *jump)
{
	return insn->length == 3 && STARTS_WITH(jump, "\x41\xff\xe5") &&
	       (STARTS_WITH(jump - 3, "\x48\x8b\xe3") || STARTS_WITH(jump - 11, "\x49\xc7\x87"));
}

/* Apply an indirect jump of the interpreter's. Return: %UNWIND_FLOW_INDIRECT for any other. */
static inline enum unwind_flow hotspot_jump(struct unwind_path *path, struct unwind_insn *insn)
{
	const u8 *jump;

	jump = unwind_code_peek(insn, path->ip - HOTSPOT_CONTEXT, HOTSPOT_CONTEXT + insn->length);
	if (!jump)
		return UNWIND_FLOW_INDIRECT;
	jump += HOTSPOT_CONTEXT;

	if (hotspot_returns(insn, jump)) {
		insn->link = HOTSPOT_LINK;
		return UNWIND_FLOW_RETURN;
	}
	if (!hotspot_ends_bytecode(insn, jump))
		return UNWIND_FLOW_INDIRECT;
	return unwind_path_leave_interpreter(path, insn, HOTSPOT_LINK, HOTSPOT_LINK);
}

/* "mov %eax, -n(%rsp)", by which a compiled method first makes sure that there is stack left. */
static inline bool hotspot_is_stack_bang(const u8 *code)
{
	return get_unaligned_le32(code) == 0x00248489 && code[6] == 0xff;
}

/* "movq $0, offset(%r15)", by which C1's code takes an exception from its thread. */
static inline bool hotspot_clears_exception(const u8 *end)
{
	return get_unaligned_be32(end - 11) >> 8 == 0x49c787 && !get_unaligned_le32(end - 4);
}

/*
 * "add $n, %rsp; pop %rbp", and then "cmp offset(%r15), %rsp" before a return, or a jump that
 * passes an exception on. Any compiler's tail call looks like the latter, so that needs a further
 * sign. Return: the length of the "add", or 0 if @pop is no part of this.
 */
static inline int hotspot_epilogue_before(const struct unwind_path *path, const u8 *pop)
{
	const bool jumps = get_unaligned_be16(pop) == 0x5de9;
	int length;

	if (!jumps && (get_unaligned_be32(pop) | 0xc0) != 0x5d493be7)
		return 0;

	if (get_unaligned_be32(pop - 4) >> 8 == 0x4883c4)
		length = 4;
	else if (get_unaligned_be32(pop - 7) >> 8 == 0x4881c4)
		length = 7;
	else
		return 0;

	return !jumps || path->in_hotspot || hotspot_clears_exception(pop - length) ? length : 0;
}

/* See arch_unwind_code_find_epilogue(). */
static inline int hotspot_find_epilogue(const struct unwind_path *path, const u8 *code, int size,
					bool backwards)
{
	const int step = backwards ? -8 : 8, end = backwards ? -8 : size;
	const u64 ones = 0x0101010101010101;

	for (int at = backwards ? size - 8 : 0; at != end; at += step) {
		u64 word = get_unaligned_le64(code + at), pops = word ^ 0x5d * ones;

		/* C1 loads a class that is not yet known by "movabs $0, %reg", and patches that. */
		if (!word && (get_unaligned_be16(code + at - 2) & 0xfef8) != 0x48b8)
			return INT_MAX;

		/* This has a bit for each byte that is a "pop %rbp", and perhaps for others. */
		for (pops = (pops - ones) & ~pops & 0x80 * ones; pops; pops &= pops - 1) {
			int pop = at + __builtin_ctzll(pops) / 8;
			int length = hotspot_epilogue_before(path, code + pop);

			if (length)
				return pop - length;
		}
	}
	return size;
}

#endif /* _X86_KERNEL_UNWIND_CODE_HOTSPOT_H */
