// SPDX-License-Identifier: GPL-2.0
/*
 * One step: by any rule, for a made-up ABI with and without an offset from CFA to SP, and
 * by the fast form of a rule, for this architecture's.
 */
#include "../user/walk/apply.h"
#include "../user/walk/fast.h"
#include "fixture.h"
#include "rules.h"

enum { SP = 100, FP, RA, AUX, OTHER };

#define STACK_SIZE	PAGE_SIZE
#define OLD_FP		0x100
#define OLD_AUX		0x200

/* Each stack slot holds its own address plus this, which shows what was read. */
#define MARK		0x40

struct step_case {
	const char		*name;
	struct unwind_rule	rule;
	enum unwind_user_outcome outcome;
	bool			sp_lost;
	/* From the old SP: the CFA, and the values of RA and FP. */
	long			cfa, ra, fp;
};

#define FP_IS_LOST	LONG_MIN

static const struct step_case step_cases[] = {
	{ "cfa from sp", { CFA(SP, 0x100), .ra = AT_CFA(-8) },
	  UNWIND_USER_STEPPED, .cfa = 0x100, .ra = 0xf8 + MARK, .fp = OLD_FP },
	{ "cfa from fp", { CFA(FP, 16), .ra = AT_CFA(-8), .fp = AT_CFA(-16) },
	  UNWIND_USER_STEPPED, .cfa = 0x110, .ra = 0x108 + MARK,
	  .fp = 0x100 + MARK },
	{ "offset 0 is an offset", { CFA(SP, 0x100), .ra = AT_CFA(8), .fp = AT_CFA(0) },
	  UNWIND_USER_STEPPED, .cfa = 0x100, .ra = 0x108 + MARK,
	  .fp = 0x100 + MARK },
	{ "loaded cfa", { .cfa = { .reg = SP, .offset = 8, .addend = 0x100 }, .ra = AT_CFA(-48),
			  .fp = LOST, .flags = UNWIND_RULE_CFA_LOADED },
	  UNWIND_USER_STEPPED, .cfa = 0x148, .ra = 0x118 + MARK,
	  .fp = FP_IS_LOST },
	{ "cfa from two loads", { .cfa = { .reg = SP, .offset = 8, .has_link = true,
					   .link_offset = -16, .addend = 0x100 },
				  .ra = AT_CFA(-48), .flags = UNWIND_RULE_CFA_LOADED },
	  UNWIND_USER_STEPPED, .cfa = 0x178, .ra = 0x148 + MARK, .fp = OLD_FP },
	{ "fp far from ra", { CFA(SP, 0x200), .ra = AT_CFA(-8), .fp = AT_CFA(-0x200) },
	  UNWIND_USER_STEPPED, .cfa = 0x200, .ra = 0x1f8 + MARK, .fp = MARK },
	{ "cfa from aux", { CFA(AUX, 32), .ra = AT_CFA(-8) },
	  UNWIND_USER_STEPPED, .cfa = 0x220, .ra = 0x218 + MARK, .fp = OLD_FP },
	{ "at a register", { CFA(SP, 0x100), .ra = AT_REG(FP, 8),
			     .fp = AT_REG(SP, 0) },
	  UNWIND_USER_STEPPED, .cfa = 0x100, .ra = 0x108 + MARK, .fp = MARK },
	{ "in a register", { CFA(SP, 0x100), .ra = IN_REG(AUX, 0),
			     .fp = IN_REG(SP, 24) },
	  UNWIND_USER_STEPPED, .cfa = 0x100, .ra = OLD_AUX, .fp = 24 },
	{ "fp in an unknown register", { CFA(SP, 0x100), .ra = AT_CFA(-8),
					 .fp = IN_REG(OTHER, 0) },
	  UNWIND_USER_STEPPED, .cfa = 0x100, .ra = 0xf8 + MARK, .fp = FP_IS_LOST },
	{ "signal frame goes down", { CFA(SP, -0x100), .ra = AT_CFA(0),
				      .flags = UNWIND_RULE_SIGNAL },
	  UNWIND_USER_INTERRUPTED, .cfa = -0x100, .ra = -0x100 + MARK, .fp = OLD_FP },
	{ "lost sp does not stop fp", { CFA(FP, 16), .ra = AT_CFA(-8) },
	  UNWIND_USER_STEPPED, .sp_lost = true, .cfa = 0x110,
	  .ra = 0x108 + MARK, .fp = OLD_FP },

	{ "outermost", OUTERMOST, UNWIND_USER_OUTERMOST },
	{ "lost sp is not guessed", { CFA(SP, 0x100), .ra = AT_CFA(-8) },
	  UNWIND_USER_NO_INFO, .sp_lost = true },
	{ "cfa in an unknown register", { CFA(OTHER, 0x100), .ra = AT_CFA(-8) },
	  UNWIND_USER_NO_INFO },
	{ "link register of a caller", { CFA(SP, 0x100) }, UNWIND_USER_NO_INFO },
	{ "cfa below sp", { CFA(SP, -8), .ra = AT_CFA(0) }, UNWIND_USER_BAD_FRAME },
	{ "misaligned cfa", { CFA(SP, 0x104), .ra = AT_CFA(-4) }, UNWIND_USER_BAD_FRAME },
	{ "ra is unmapped", { CFA(SP, 0x100), .ra = AT_CFA(STACK_SIZE) }, UNWIND_USER_FAULT },
	{ "fp is unmapped", { CFA(SP, 0x100), .ra = AT_CFA(-8), .fp = AT_CFA(STACK_SIZE) },
	  UNWIND_USER_FAULT },
};

KUNIT_ARRAY_PARAM_DESC(step, step_cases, name);

static const struct unwind_abi abis[] = {
#define ABI(offset) { .sp_offset = offset, .word_size = 8, .has_link_register = true, \
		      .can_lose_sp = true, .sp = SP, .fp = FP, .ra = RA, .aux = AUX,  \
		      .vg = UNWIND_REG_NONE }
	ABI(0), ABI(-160),
};

/* Return: a state in the middle of a marked stack, with nothing readable above it. */
static struct unwind_user_state make_state(struct kunit *test, const struct unwind_abi *abi)
{
	struct unwind_io *io = kunit_kzalloc(test, sizeof(*io), GFP_KERNEL);
	unsigned long stack = map_user(test, 2 * STACK_SIZE, PROT_READ | PROT_WRITE);
	unsigned long sp = stack + STACK_SIZE / 2;

	KUNIT_ASSERT_NOT_NULL(test, io);
	unwind_io_init(io, abi, NULL, NULL, LONG_MAX);

	unwind_test_map(test, NULL, stack + STACK_SIZE, STACK_SIZE, PROT_NONE, 0);
	for (unsigned long slot = stack; slot < stack + STACK_SIZE; slot += sizeof(long))
		poke_user(test, slot, slot + MARK);

	return (struct unwind_user_state) {
		.sp = sp, .fp = sp + OLD_FP, .aux = sp + OLD_AUX, .abi = abi, .io = io,
	};
}

static enum unwind_user_outcome apply(struct unwind_user_state *state,
				      const struct unwind_rule *rule)
{
	struct unwind_user_state caller;
	enum unwind_user_outcome outcome;

	guard(pagefault)();
	guard(rcu)();
	outcome = unwind_apply(state, rule, &caller);
	if (outcome >= UNWIND_USER_STEPPED)
		*state = caller;
	return outcome;
}

static void expect_caller(struct kunit *test, const struct unwind_user_state *state,
			  unsigned long old_sp)
{
	const struct step_case *want = test->param_value;

	KUNIT_EXPECT_EQ(test, state->sp, old_sp + want->cfa + state->abi->sp_offset);
	KUNIT_EXPECT_FALSE(test, state->sp_lost);
	KUNIT_EXPECT_EQ(test, state->ip, old_sp + want->ra);
	KUNIT_EXPECT_EQ(test, state->fp,
			want->fp == FP_IS_LOST ? UNWIND_USER_FP_LOST : old_sp + want->fp);
}

static void one_step(struct kunit *test)
{
	const struct step_case *want = test->param_value;

	for (int i = 0; i < ARRAY_SIZE(abis); i++) {
		struct unwind_user_state state = make_state(test, &abis[i]);
		unsigned long sp = state.sp;

		state.sp_lost = want->sp_lost;
		KUNIT_EXPECT_EQ(test, apply(&state, &want->rule), want->outcome);
		if (want->outcome >= UNWIND_USER_STEPPED)
			expect_caller(test, &state, sp);
	}
}

/* It is SP that has to move up, not the CFA. */
static void caller_must_make_progress(struct kunit *test)
{
	for (int i = 0; i < ARRAY_SIZE(abis); i++) {
		struct unwind_user_state state = make_state(test, &abis[i]);
		struct unwind_rule rule = { CFA(SP, -abis[i].sp_offset), .ra = AT_CFA(0) };

		KUNIT_EXPECT_EQ(test, apply(&state, &rule), UNWIND_USER_BAD_FRAME);
		rule.cfa.offset += 8;
		KUNIT_EXPECT_EQ(test, apply(&state, &rule), UNWIND_USER_STEPPED);
	}
}

static void aux_is_followed(struct kunit *test)
{
	const struct unwind_rule saves = { CFA(SP, 32), .ra = AT_CFA(-8), .aux = AT_CFA(-16) };
	const struct unwind_rule keeps = { CFA(SP, 16), .ra = AT_CFA(-8) };
	const struct unwind_rule loses = { CFA(SP, 16), .ra = AT_CFA(-8), .aux = LOST };
	const struct unwind_rule uses = { CFA(AUX, 8), .ra = AT_CFA(-8) };
	struct unwind_user_state state = make_state(test, &abis[0]);
	unsigned long sp = state.sp;

	KUNIT_ASSERT_EQ(test, apply(&state, &saves), UNWIND_USER_STEPPED);
	KUNIT_ASSERT_EQ(test, apply(&state, &keeps), UNWIND_USER_STEPPED);
	KUNIT_ASSERT_EQ(test, apply(&state, &uses), UNWIND_USER_STEPPED);
	KUNIT_EXPECT_EQ(test, state.sp, sp + 16 + MARK + 8);

	KUNIT_ASSERT_EQ(test, apply(&state, &loses), UNWIND_USER_STEPPED);
	KUNIT_EXPECT_EQ(test, apply(&state, &uses), UNWIND_USER_NO_INFO);
}

static void bound_cfa_loses_sp(struct kunit *test)
{
	const struct unwind_rule rule = { CFA(FP, 16), .ra = AT_CFA(-8),
					  .flags = UNWIND_RULE_CFA_BOUND };
	struct unwind_user_state state = make_state(test, &abis[0]);

	KUNIT_ASSERT_EQ(test, apply(&state, &rule), UNWIND_USER_STEPPED);
	KUNIT_EXPECT_TRUE(test, state.sp_lost);
}

static bool step_fast(const struct unwind_user_state *state, const struct unwind_rule *rule,
		      struct unwind_user_frame *caller)
{
	struct unwind_fast_rule fast = unwind_make_fast(state->abi, rule);
	unsigned long ra_slot;

	guard(pagefault)();
	*caller = state->frame;
	return unwind_apply_fast(state->abi, NULL, fast, caller, &ra_slot);
}

/* Return: whether @rule gives a fast step, which must then be the same as the slow one. */
static bool compare_steps(struct kunit *test, struct unwind_user_state state,
			  const struct unwind_rule *rule)
{
	struct unwind_user_frame fast;

	if (!step_fast(&state, rule, &fast))
		return false;
	if (fast.aux_slot & UNWIND_USER_AUX_LOST)
		fast.aux_slot = UNWIND_USER_AUX_LOST;

	KUNIT_ASSERT_EQ(test, apply(&state, rule), UNWIND_USER_STEPPED);
	KUNIT_ASSERT_EQ(test, fast.ip, state.ip);
	KUNIT_ASSERT_EQ(test, fast.sp, state.sp);
	KUNIT_ASSERT_EQ(test, fast.fp, state.fp);
	KUNIT_ASSERT_EQ(test, fast.aux_slot, state.aux_slot);
	KUNIT_ASSERT_EQ(test, fast.sp_lost, state.sp_lost);
	KUNIT_ASSERT_EQ(test, fast.method, state.method);
	return true;
}

/* Take the next digit of @number as an index into @array. */
#define PICK(array, number) ({				\
	u32 __index = (number) % ARRAY_SIZE(array);	\
							\
	(number) /= ARRAY_SIZE(array);			\
	(array)[__index];				\
})

/* The values are at the edges of the fields of the fast form, or would wrap into them. */
static void fast_steps_agree_with_slow_ones(struct kunit *test)
{
	const struct unwind_abi *abi = NATIVE_ABI;
	const u8 regs[] = { abi->sp, abi->fp, abi->aux };
	const s32 offsets[] = { 0, 0x104, 0x200, 0x10200, -abi->sp_offset };
	const u8 flags[] = {
		0, UNWIND_RULE_CFA_LOADED, UNWIND_RULE_CFA_INDEXED, UNWIND_RULE_SIGNAL,
		UNWIND_RULE_OUTERMOST, abi->can_lose_sp ? UNWIND_RULE_CFA_BOUND : 0,
	};
	static const struct unwind_loc ras[] = { AT_CFA(-8), AT_CFA(0xfff8), LOST };
	static const struct unwind_loc fps[] = {
		{}, AT_CFA(0), AT_CFA(-8), AT_CFA(-16), AT_CFA(-0x100), AT_CFA(-0x110), LOST,
	};
	static const struct unwind_loc auxes[] = {
		{}, AT_CFA(0), AT_CFA(-24), AT_CFA(-0x118), LOST
	};
	static const int losses[] = { 0, 1, 2 };
	const struct unwind_user_state start = make_state(test, abi);
	unsigned int nr_fast = 0;

	for (u32 combination = 0; ; combination++) {
		struct unwind_rule rule = { .method = UNWIND_USER_EH_FRAME };
		struct unwind_user_state state = start;
		u32 digits = combination;
		int loss = PICK(losses, digits);

		state.sp_lost = loss == 1 && abi->can_lose_sp;
		state.fp = loss == 2 ? UNWIND_USER_FP_LOST : start.fp;

		rule.cfa.reg = PICK(regs, digits);
		rule.cfa.offset = PICK(offsets, digits);
		rule.flags = PICK(flags, digits);
		rule.cfa.addend = rule.flags & UNWIND_RULE_CFA_LOADED ? 0x200 : 0;
		rule.ra = PICK(ras, digits);
		rule.fp = PICK(fps, digits);
		if (abi->aux != UNWIND_REG_NONE)
			rule.aux = PICK(auxes, digits);
		if (digits)
			break;

		nr_fast += compare_steps(test, state, &rule);
	}
	KUNIT_EXPECT_GT(test, nr_fast, 0);
}

static void usual_rules_are_fast(struct kunit *test)
{
	const struct unwind_user_state state = make_state(test, NATIVE_ABI);
	struct unwind_rule rule = { CFA(NATIVE_ABI->sp, 0x200), .ra = AT_CFA(-48) };

	KUNIT_EXPECT_TRUE(test, compare_steps(test, state, &rule));
	rule.fp = unwind_at_cfa(-72);
	KUNIT_EXPECT_TRUE(test, compare_steps(test, state, &rule));

	KUNIT_EXPECT_TRUE(test, compare_steps(test, state, &NATIVE_ABI->fp_rule));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(one_step, step_gen_params),
	KUNIT_CASE(caller_must_make_progress),
	KUNIT_CASE(aux_is_followed),
	KUNIT_CASE(bound_cfa_loses_sp),
	KUNIT_CASE(fast_steps_agree_with_slow_ones),
	KUNIT_CASE(usual_rules_are_fast),
	{}
};

static struct kunit_suite step_suite = {
	.name		= "unwind_walk_step",
	.test_cases	= cases,
};

kunit_test_suite(step_suite);
