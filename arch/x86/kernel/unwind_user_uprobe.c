// SPDX-License-Identifier: GPL-2.0
/*
 * User stack traces that start inside the trampolines of uprobes.c, which move
 * SP and have no tables. The offsets here follow the code there.
 */
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/sched.h>
#include <linux/unaligned.h>
#include <linux/unwind_user_arch.h>
#include <linux/uprobes.h>

#include <asm/text-patching.h>

/* An optimized probe is "lea -128(%rsp), %rsp; call trampoline". */
#define RED_ZONE		128
#define LEA_SIZE		5

/* The first instruction after the system call, in both trampolines. */
#define AFTER_SYSCALL		13

/* How many words each has pushed, by the offset of the next instruction. */
static const u8 uretprobe_pushed[] = {
	[1] = 1, [2] = 2, [4] = 3, [11] = 3, [13] = 3, [15] = 2, [16] = 1,
};

static const u8 uprobe_pushed[] = {
	[1] = 1, [3] = 2, [4] = 3, [11] = 3, [13] = 3, [14] = 2, [16] = 1, [17] = 0,
};

/* The task chooses @offset. */
#define bytes_pushed(table, offset) \
	((table)[array_index_nospec(offset, ARRAY_SIZE(table))] * sizeof(long))

static int leave_uretprobe_trampoline(struct unwind_user_state *state, unsigned long offset)
{
	state->sp += bytes_pushed(uretprobe_pushed, offset);
	state->ip -= offset;
	if (offset < AFTER_SYSCALL)
		return 0;

	/* The return instance is gone, and its address is in the first word pushed. */
	return unwind_user_read_word(state, state->sp - sizeof(long), &state->ip);
}

static int leave_uprobe_trampoline(struct unwind_user_state *state, unsigned long offset)
{
	unsigned long slot = state->sp + bytes_pushed(uprobe_pushed, offset);
	unsigned long ret;
	int err;

	err = unwind_user_read_word(state, slot, &ret);
	if (err)
		return err;

	state->sp = slot + sizeof(long) + RED_ZONE;
	state->ip = offset < AFTER_SYSCALL ? ret - CALL_INSN_SIZE - LEA_SIZE : ret;
	return 0;
}

static bool in_trampoline(const struct unwind_user_state *state, unsigned long addr)
{
	return is_uprobe_trampoline_mapping(unwind_user_special_mapping(state, addr));
}

static bool at_call_to_trampoline(const struct unwind_user_state *state)
{
	u8 insn[CALL_INSN_SIZE];

	if (unwind_user_read(state, insn, state->ip, sizeof(insn)) || insn[0] != CALL_INSN_OPCODE)
		return false;

	return in_trampoline(state, state->ip + sizeof(insn) + (s32)get_unaligned_le32(insn + 1));
}

int arch_unwind_user_leave_uprobe(struct unwind_user_state *state)
{
	unsigned long trampoline, offset;

	if (state->abi->word_size != sizeof(long))
		return 0;

	trampoline = unwind_user_uretprobe_trampoline(state);
	offset = state->ip - trampoline;
	if (trampoline != UPROBE_NO_TRAMPOLINE_VADDR && offset < ARRAY_SIZE(uretprobe_pushed))
		return leave_uretprobe_trampoline(state, offset);

	offset = offset_in_page(state->ip);
	if (offset < ARRAY_SIZE(uprobe_pushed) && in_trampoline(state, state->ip))
		return leave_uprobe_trampoline(state, offset);

	if (at_call_to_trampoline(state)) {
		state->ip -= LEA_SIZE;
		state->sp += RED_ZONE;
	}
	return 0;
}
