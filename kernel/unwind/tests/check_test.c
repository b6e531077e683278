// SPDX-License-Identifier: GPL-2.0
/*
 * The evidence that a step and the end of a stack need, in whole traces by tables.
 */
#include <linux/unwind_user_tracer.h>

#include "../user/walk/check.h"
#include "program.h"

/* An address in the program's inner function that follows no call. */
#define NOT_AFTER_CALL	(PROGRAM_INNER + 0x80)

struct running {
	unsigned long			base;
	struct unwind_test_trace	*trace;
};

/* Replace the return address that leads to the frame with this number. */
static void set_return(struct kunit *test, int frame, unsigned long ra)
{
	const struct running *running = test->priv;

	poke_user(test, running->trace->sp + frame * PROGRAM_FRAME_SIZE - sizeof(long), ra);
}

/* The second trace has its rules from the cache, and goes through the fast loop. */
#define EXPECT_COLD_AND_WARM(test, trace, frames, outcome) do {	\
	EXPECT_TRACE(test, trace, IMMEDIATE, frames, outcome);	\
	EXPECT_TRACE(test, trace, IMMEDIATE, frames, outcome);	\
} while (0)

static void table_must_lead_to_a_call(struct kunit *test)
{
	const struct running *running = test->priv;

	set_return(test, 2, running->base + NOT_AFTER_CALL);
	EXPECT_COLD_AND_WARM(test, running->trace, 2, UNWIND_USER_BAD_FRAME);
}

static void cached_rule_is_no_evidence(struct kunit *test)
{
	const struct running *running = test->priv;
	struct unwind_test_trace *trace = running->trace;

	trace->want[0] = running->base + NOT_AFTER_CALL;
	EXPECT_COLD_AND_WARM(test, trace, PROGRAM_DEPTH, UNWIND_USER_OUTERMOST);

	set_return(test, 2, trace->want[0]);
	EXPECT_COLD_AND_WARM(test, trace, 2, UNWIND_USER_BAD_FRAME);
}

static void slot_below_fp_rules_out_the_interpreter(struct kunit *test)
{
	const unsigned long stack = map_user(test, PAGE_SIZE, PROT_READ | PROT_WRITE);
	struct unwind_io io;
	struct unwind_user_state state = { .abi = NATIVE_ABI, .io = &io };
	const struct { unsigned long sp, word; bool lacks; } cases[] = {
		{ stack, 42, true },
		{ stack, stack + 80, false },
		{ stack, stack + SZ_512K, false },
		/* A prologue has yet to fill the slot. */
		{ stack + 64, 42, false },
	};

	unwind_user_prepare();
	unwind_io_init(&io, NATIVE_ABI, NULL, NULL, UNWIND_IMMEDIATE_BUDGET);
	state.fp = stack + 64;

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		bool lacks;

		state.sp = cases[i].sp;
		poke_user(test, state.fp - sizeof(long), cases[i].word);
		scoped_guard(rcu) {
			guard(pagefault)();
			lacks = unwind_lacks_saved_sp(&state);
		}
		KUNIT_EXPECT_EQ_MSG(test, lacks, cases[i].lacks, "case %d", i);
	}
}

static void zero_from_a_table_is_not_the_end(struct kunit *test)
{
	const struct running *running = test->priv;

	set_return(test, 3, 0);
	EXPECT_COLD_AND_WARM(test, running->trace, 3, UNWIND_USER_NO_INFO);
}

static void zero_near_the_initial_sp_is_the_end(struct kunit *test)
{
	const struct running *running = test->priv;

	set_return(test, 3, 0);
	current->mm->start_stack = running->trace->sp + 2 * PROGRAM_FRAME_SIZE + 16 -
				   NATIVE_ABI->sp_offset;
	EXPECT_COLD_AND_WARM(test, running->trace, 3, UNWIND_USER_OUTERMOST);
}

/* Make the top frame call @target, and stop there. Return: the trace from before. */
static const struct unwind_test_trace *call_unmapped(struct kunit *test, unsigned long target)
{
	const struct running *running = test->priv;
	struct unwind_test_trace *trace = running->trace;
	struct unwind_test_trace *before = call_program(test, running->base, PROGRAM_FRAME_SIZE);

	/* The inner frames are alike, so the second one can stand for the top one. */
	trace->sp += PROGRAM_FRAME_SIZE;
	if (NATIVE_ABI->has_link_register)
		trace->link = trace->want[1];
	else
		trace->sp -= sizeof(long);

	trace->want[0] = target;
	return before;
}

static void wild_call_keeps_its_caller(struct kunit *test)
{
	const struct running *running = test->priv;

	call_unmapped(test, running->base - PAGE_SIZE);
	EXPECT_COLD_AND_WARM(test, running->trace, PROGRAM_DEPTH, UNWIND_USER_OUTERMOST);
}

static void null_call_starts_with_its_caller(struct kunit *test)
{
	const struct unwind_test_trace *before = call_unmapped(test, 0);
	struct unwind_test_trace *trace = ((struct running *)test->priv)->trace;

	KUNIT_EXPECT_EQ(test, unwind_test_walk(trace, IMMEDIATE), UNWIND_USER_OUTERMOST);
	KUNIT_ASSERT_EQ(test, trace->nr, PROGRAM_DEPTH - 1);
	KUNIT_EXPECT_MEMEQ(test, trace->entries, before->want + 1, trace->nr * sizeof(long));
}

static void wild_jump_finds_no_caller(struct kunit *test)
{
	const struct running *running = test->priv;

	call_unmapped(test, running->base - PAGE_SIZE);
	running->trace->link = running->base + NOT_AFTER_CALL;
	poke_user(test, running->trace->sp, running->trace->link);

	KUNIT_EXPECT_NE(test, unwind_test_walk(running->trace, IMMEDIATE), UNWIND_USER_OUTERMOST);
	KUNIT_EXPECT_EQ(test, running->trace->nr, 1);
}

#ifdef CONFIG_ARM64
/* From Debian's python3. GCC's table counts from x29 at all of these instructions. */
static void stale_frame_pointer_in_an_epilogue(struct kunit *test)
{
	static const __le32 code[] = {
		[4] = cpu_to_le32(0xaa1903e0),	/* mov x0, x25 */
		cpu_to_le32(0xa9417bfd),	/* ldp x29, x30, [sp, #16] */
		cpu_to_le32(0xa94253f3),	/* ldp x19, x20, [sp, #32] */
		cpu_to_le32(0xa9435bf5),	/* ldp x21, x22, [sp, #48] */
		cpu_to_le32(0xa94463f7),	/* ldp x23, x24, [sp, #64] */
		cpu_to_le32(0xa9456bf9),	/* ldp x25, x26, [sp, #80] */
		cpu_to_le32(0xa94673fb),	/* ldp x27, x28, [sp, #96] */
		cpu_to_le32(0x910303ff),	/* add sp, sp, #192 */
		cpu_to_le32(0xd65f03c0),	/* ret */
		[16] = 0,
	};
	const struct unwind_rule table = {
		.cfa = { .reg = 29, .offset = 176 },
		.ra = UNWIND_LOC_AT_CFA(-168), .fp = UNWIND_LOC_AT_CFA(-176),
	};
	const struct unwind_rule restored = { .cfa = { .reg = 31, .offset = 192 } };

	for (int at = 4; at <= 11; at++) {
		struct unwind_rule rule = table;

		arch_unwind_user_correct_rule(NATIVE_ABI, (const u8 *)(code + at), &rule);
		KUNIT_EXPECT_MEMEQ(test, &rule, at <= 5 ? &table : &restored, sizeof(rule));
	}
}

/* From Debian's rg. LLVM frees large locals while x29 is still the frame's own. */
static void frame_pointer_before_its_restore(struct kunit *test)
{
	static const __le32 code[] = {
		[5] = cpu_to_le32(0x911003ff),	/* add sp, sp, #1024 */
		cpu_to_le32(0xa9424ff4),	/* ldp x20, x19, [sp, #32] */
		cpu_to_le32(0xa8c37bfd),	/* ldp x29, x30, [sp], #48 */
		cpu_to_le32(0xd65f03c0),	/* ret */
		[12] = 0,
	};
	const struct unwind_rule table = {
		.cfa = { .reg = 29, .offset = 48 },
		.ra = UNWIND_LOC_AT_CFA(-40), .fp = UNWIND_LOC_AT_CFA(-48),
	};

	for (int at = 4; at <= 7; at++) {
		struct unwind_rule rule = table;

		arch_unwind_user_correct_rule(NATIVE_ABI, (const u8 *)(code + at), &rule);
		KUNIT_EXPECT_MEMEQ(test, &rule, &table, sizeof(rule));
	}
}
#endif

static int check_init(struct kunit *test)
{
	struct running *running = kunit_kzalloc(test, sizeof(*running), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, running);
	running->base = load_program(test,
				     save_program(test, make_program(test, PROGRAM_FRAME_SIZE)));
	running->trace = call_program(test, running->base, PROGRAM_FRAME_SIZE);
	test->priv = running;
	return 0;
}

static struct kunit_case check_cases[] = {
	KUNIT_CASE(table_must_lead_to_a_call),
	KUNIT_CASE(cached_rule_is_no_evidence),
	KUNIT_CASE(slot_below_fp_rules_out_the_interpreter),
	KUNIT_CASE(zero_from_a_table_is_not_the_end),
	KUNIT_CASE(zero_near_the_initial_sp_is_the_end),
	KUNIT_CASE(wild_call_keeps_its_caller),
	KUNIT_CASE(null_call_starts_with_its_caller),
	KUNIT_CASE(wild_jump_finds_no_caller),
#ifdef CONFIG_ARM64
	KUNIT_CASE(stale_frame_pointer_in_an_epilogue),
	KUNIT_CASE(frame_pointer_before_its_restore),
#endif
	{}
};

static struct kunit_suite check_suite = {
	.name		= "unwind_walk_check",
	.init		= check_init,
	.test_cases	= check_cases,
};

kunit_test_suite(check_suite);
