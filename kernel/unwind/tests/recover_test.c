// SPDX-License-Identifier: GPL-2.0
/*
 * Replay: traces through a function whose CFA counts from a register that the walk does not follow.
 */
#include <linux/mm.h>

#include "../user/walk/recover.h"
#include "program.h"

/* On no architecture does the walk follow this one. */
#define REG		12

#define FRAME_SIZE	PROGRAM_FRAME_SIZE
#define STACK_SIZE	((UNWIND_MAX_REPLAYED_FRAMES + 8) * FRAME_SIZE)

/* The functions, by what their tables say of REG. The last one is the program's outermost. */
enum function { KEEPS, SAVES, LOSES, COUNTS_FROM, OUTER, NR_FUNCTIONS };

#define START(function)		(PROGRAM_TEXT + ((function) + 1) * PROGRAM_FUNC_SIZE)
#define RETURN_TO(function)	(START(function) + 16)
#define FDE(function, ...) \
	{ (int)(START(function) - PROGRAM_TABLES), PROGRAM_FUNC_SIZE, \
	  .program = BYTES(__VA_ARGS__) }

/* The return address is the last word of a frame, and a saved REG the one before it. */
#define SLOT(nr)	((nr) - NATIVE_ABI->sp_offset / 8)
#define CFA_OFFSET	(FRAME_SIZE - NATIVE_ABI->sp_offset)
#define FRAME_FDE(function, reg, ...) \
	FDE(function, DW_CFA_def_cfa, reg, (CFA_OFFSET & 0x7f) | 0x80, CFA_OFFSET >> 7, \
	    DW_CFA_offset | NATIVE_ABI->ra, SLOT(1), ##__VA_ARGS__)

static unsigned long load_functions(struct kunit *test)
{
	struct program *program = make_program(test, FRAME_SIZE);
	const struct test_fde fdes[] = {
		FRAME_FDE(KEEPS, NATIVE_ABI->sp),
		FRAME_FDE(SAVES, NATIVE_ABI->sp, DW_CFA_offset | REG, SLOT(2)),
		FRAME_FDE(LOSES, NATIVE_ABI->sp, DW_CFA_undefined, REG),
		FRAME_FDE(COUNTS_FROM, REG),
		FDE(OUTER, DW_CFA_undefined, NATIVE_ABI->ra),
	};

	put_program_fdes(program, fdes, ARRAY_SIZE(fdes));
	for (int function = 0; function < NR_FUNCTIONS; function++)
		put_call((void *)program + RETURN_TO(function));
	return load_program(test, save_program(test, program));
}

/* Return: a stack of these functions, from the top one. */
static struct unwind_test_trace *call_functions(struct kunit *test, const enum function *functions)
{
	struct unwind_test_trace *trace = kunit_kzalloc(test, sizeof(*trace), GFP_KERNEL);
	unsigned long base = load_functions(test), sp;
	unsigned long saved_at = 0;

	KUNIT_ASSERT_NOT_NULL(test, trace);
	sp = map_user(test, STACK_SIZE, PROT_READ | PROT_WRITE);
	trace->sp = sp;
	trace->reg = REG;
	trace->reg_value = sp;

	for (int i = 0; ; i++) {
		trace->want[i] = base + RETURN_TO(functions[i]);
		if (i)
			poke_user(test, sp - sizeof(long), trace->want[i]);
		if (functions[i] == OUTER)
			return trace;

		/* Such a function has moved SP further down, so only REG locates its frame. */
		if (functions[i] == COUNTS_FROM) {
			sp += FRAME_SIZE;
			if (saved_at)
				poke_user(test, saved_at, sp);
			else
				trace->reg_value = sp;
		}

		sp += FRAME_SIZE;
		if (functions[i] == SAVES) {
			saved_at = sp - 2 * sizeof(long);
			poke_user(test, saved_at, trace->sp);
		}
	}
}

#define CALL(test, ...)	call_functions(test, (const enum function[]) { __VA_ARGS__, OUTER })

/* The second trace in each mode finds the rules in the cache, which has nothing on REG. */
#define EXPECT_IN_EACH_MODE(test, trace, frames, outcome) do {			\
	for (enum unwind_test_mode mode = IMMEDIATE; mode <= REMOTE; mode++) {	\
		EXPECT_TRACE(test, trace, mode, frames, outcome);		\
		EXPECT_TRACE(test, trace, mode, frames, outcome);		\
	}									\
} while (0)

static void register_is_still_live(struct kunit *test)
{
	struct unwind_test_trace *trace = CALL(test, KEEPS, KEEPS, COUNTS_FROM, KEEPS);

	EXPECT_IN_EACH_MODE(test, trace, 5, UNWIND_USER_OUTERMOST);
	KUNIT_EXPECT_EQ(test, trace->stats.frames[UNWIND_USER_EH_FRAME], 4);
}

static void nearest_callee_s_saved_value_counts(struct kunit *test)
{
	struct unwind_test_trace *trace = CALL(test, SAVES, KEEPS, SAVES, KEEPS, COUNTS_FROM);

	EXPECT_IN_EACH_MODE(test, trace, 6, UNWIND_USER_OUTERMOST);
}

/* The register does have the right value, but the walk cannot know that. */
static void undefined_register_ends_the_trace(struct kunit *test)
{
	struct unwind_test_trace *trace = CALL(test, KEEPS, LOSES, COUNTS_FROM);

	EXPECT_IN_EACH_MODE(test, trace, 3, UNWIND_USER_NO_INFO);
}

static void saved_value_makes_up_for_a_lost_one(struct kunit *test)
{
	struct unwind_test_trace *trace = CALL(test, LOSES, SAVES, COUNTS_FROM);

	EXPECT_IN_EACH_MODE(test, trace, 4, UNWIND_USER_OUTERMOST);
}

/* A table need not mention a scratch register that its function has changed. */
static void clobbered_register_gives_no_wrong_frame(struct kunit *test)
{
	struct unwind_test_trace *trace = CALL(test, KEEPS, COUNTS_FROM, KEEPS);
	const unsigned long right = trace->reg_value;
	const unsigned long wrong[] = { 1, right + 1, right + 16, right + SZ_4G, -4096 };

	/* One leads to an address in the text that follows no call. */
	poke_user(test, right + 16 + FRAME_SIZE - sizeof(long), trace->want[0] + 0x60);

	for (int i = 0; i < ARRAY_SIZE(wrong); i++) {
		trace->reg_value = wrong[i];
		EXPECT_IN_EACH_MODE(test, trace, 2, UNWIND_USER_NO_INFO);
	}
}

static void replay_is_limited(struct kunit *test)
{
	const int limit = UNWIND_MAX_REPLAYED_FRAMES;
	enum function functions[UNWIND_MAX_REPLAYED_FRAMES + 3] = {
		[UNWIND_MAX_REPLAYED_FRAMES + 1] = COUNTS_FROM, OUTER
	};
	struct unwind_test_trace *trace;

	trace = call_functions(test, functions + 1);
	EXPECT_IN_EACH_MODE(test, trace, limit + 2, UNWIND_USER_OUTERMOST);

	trace = call_functions(test, functions);
	EXPECT_IN_EACH_MODE(test, trace, limit + 2, UNWIND_USER_NO_INFO);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(register_is_still_live),
	KUNIT_CASE(nearest_callee_s_saved_value_counts),
	KUNIT_CASE(undefined_register_ends_the_trace),
	KUNIT_CASE(saved_value_makes_up_for_a_lost_one),
	KUNIT_CASE(clobbered_register_gives_no_wrong_frame),
	KUNIT_CASE(replay_is_limited),
	{}
};

static struct kunit_suite suite = {
	.name		= "unwind_walk_recover",
	.test_cases	= cases,
};

kunit_test_suite(suite);
