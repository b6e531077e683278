// SPDX-License-Identifier: GPL-2.0
/*
 * Spectre v1, without a processor that speculates: make a decoder's bounds check take its
 * likely side whatever the condition is, and see what the code after it then accesses.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static bool mispredict;

/* Only the first check goes wrong. */
static bool branch_taken(bool condition, bool predicted)
{
	bool taken = mispredict ? predicted : condition;

	if (condition != predicted)
		mispredict = false;
	return taken;
}

#undef likely
#undef unlikely
#define likely(condition)	branch_taken(condition, true)
#define unlikely(condition)	branch_taken(condition, false)

#include "code_search.c"
#include "eh_frame_cfi.c"

#include "../../../arch/x86/include/asm/unwind_abi.h"

#define SECRET		0x5e
#define WINDOW_START	0x10000
#define WINDOW_SIZE	256

/* What the decoders may access, amid what they may not. */
static struct {
	u8					below[SZ_4K];
	union {
		u8				window[WINDOW_SIZE];
		struct unwind_reader		reader;
		struct unwind_code_scratch	code;
		struct eh_frame_scratch		eh_frame;
	};
	u8					above[SZ_64K];
} arena;

static struct unwind_memory mem;
static sigjmp_buf after_fault;

static bool has_secret(const void *data, size_t size)
{
	return memchr(data, SECRET, size);
}

static bool read_leaks(long offset, unsigned long window_size)
{
	u64 value = 0;

	memset(arena.window, 0, window_size);
	mem.window_start = WINDOW_START;
	mem.window_size = window_size;
	mem.window_bias = (unsigned long)arena.window - WINDOW_START;
	unwind_read(&mem, &value, WINDOW_START + offset, sizeof(value));
	return has_secret(&value, sizeof(value));
}

static bool read_after_window(void)
{
	return read_leaks(SZ_32K, WINDOW_SIZE);
}

static bool read_before_window(void)
{
	return read_leaks(-1, WINDOW_SIZE);
}

static bool read_across_end(void)
{
	return read_leaks(WINDOW_SIZE - 1, WINDOW_SIZE);
}

static bool read_in_closed_window(void)
{
	return read_leaks(0, 0);
}

static bool read_after_buffer(void)
{
	arena.reader = (struct unwind_reader) { .buf_len = 64, .pos = SZ_32K + 63 };
	u64 value = unwind_read_unsigned(&arena.reader, sizeof(value));

	return has_secret(&value, sizeof(value));
}

static struct unwind_code_scratch *start_scan(void)
{
	arena.code = (struct unwind_code_scratch) {
		.mem = &mem, .abi = &unwind_abi_x86_64, .text_size = sizeof(arena.code.text),
	};
	return &arena.code;
}

static bool peek_after_text(void)
{
	return has_secret(unwind_code_peek(&start_scan()->insn, SZ_32K, 8), 8);
}

static bool decode_after_text(void)
{
	struct unwind_code_scratch *scan = start_scan();

	unwind_path_init(scan->paths, scan->abi, SZ_32K);
	run_straight(scan, scan->paths);
	return has_secret(scan->insn.bytes, 1);
}

static bool row_stack_leaks(u8 op, u32 depth)
{
	struct unwind_reader reader = { .mem = &mem, .buf = { op }, .buf_len = 1 };
	struct eh_frame_scratch *state = &arena.eh_frame;

	memset(&state->now, 0, sizeof(state->now));
	state->now.depth = depth;
	run_op(state, &reader);
	return has_secret(&state->now.row, sizeof(state->now.row)) ||
	       *(u8 *)&state->loaded != SECRET;
}

static bool remember_too_many_rows(void)
{
	return row_stack_leaks(DW_CFA_remember_state, EH_FRAME_MAX_STATE_DEPTH);
}

static bool restore_too_many_rows(void)
{
	return row_stack_leaks(DW_CFA_restore_state, 0);
}

/* A masked pointer is NULL. Any other fault is an access out of bounds. */
static void handle_fault(int signal, siginfo_t *info, void *context)
{
	siglongjmp(after_fault, info->si_code != SI_KERNEL && (long)info->si_addr < SZ_4K ? 1 : 2);
}

static bool escapes(bool (*access)(void))
{
	int fault = sigsetjmp(after_fault, true);

	if (fault)
		return fault == 2;

	memset(&arena, SECRET, sizeof(arena));
	mem = (struct unwind_memory) { .work_left = LONG_MAX };
	mispredict = true;
	return access();
}

#define CASE(name)	{ #name, name }

static const struct {
	const char	*name;
	bool		(*access)(void);
} cases[] = {
	CASE(read_after_window), CASE(read_before_window), CASE(read_across_end),
	CASE(read_in_closed_window), CASE(read_after_buffer), CASE(peek_after_text),
	CASE(decode_after_text), CASE(remember_too_many_rows), CASE(restore_too_many_rows),
};

int main(void)
{
	struct sigaction action = { .sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO };
	int failures = 0;

	sigaction(SIGSEGV, &action, NULL);

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		bool escaped = escapes(cases[i].access);

		if (escaped || mispredict) {
			const char *what = escaped ? "out of bounds" : "no branch was mispredicted";

			printf("%s: %s\n", cases[i].name, what);
			failures++;
		}
	}
	return !!failures;
}
