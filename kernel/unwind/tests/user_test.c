// SPDX-License-Identifier: GPL-2.0
/*
 * Whole traces of frame-pointer stacks in a real address space, and their limits.
 */
#include "../user/walk.h"
#include "../user/object.h"
#include "user_memory.h"

#define FRAME_SIZE	256
#define MAX_FRAMES	(3 * UNWIND_USER_MAX_OBJECTS)

struct stack {
	unsigned long			base;
	unsigned long			code;
	unsigned long			want[MAX_FRAMES];
	unsigned long			entries[MAX_FRAMES];
	struct unwind_stacktrace	trace;
	struct unwind_user_stats	stats;
};

static unsigned long frame_addr(const struct stack *stack, int frame)
{
	return stack->base + frame * FRAME_SIZE;
}

static struct unwind_user_state top_frame(const struct stack *stack)
{
	return (struct unwind_user_state) {
		.ip = stack->want[0], .sp = stack->base, .fp = stack->base,
		.abi = ARCH_UNWIND_USER_NATIVE_ABI,
	};
}

/* Write a frame record, or a back chain, wherever the architecture has it. */
static void link_frame(struct kunit *test, int frame, unsigned long next, unsigned long ra)
{
	struct unwind_user_state state = top_frame(test->priv);
	unsigned long addr = frame_addr(test->priv, frame);
	struct unwind_rule rule = {};

	arch_unwind_user_fp_rule(&state, NULL, &rule);
	poke_user(test, addr, next);

	if (!(rule.flags & UNWIND_RULE_CFA_LOADED))
		poke_user(test, addr + rule.cfa.offset + rule.ra.offset, ra);
	else if (next)
		poke_user(test, next + rule.cfa.addend + rule.ra.offset, ra);
}

/* The code of each frame is @stride bytes after that of the last. */
static void build_stack(struct kunit *test, int frames, unsigned long stride)
{
	struct stack *stack = test->priv;

	for (int i = 0; i < frames; i++)
		stack->want[i] = stack->code + 16 + i * stride;
	for (int i = 0; i < frames - 1; i++)
		link_frame(test, i, frame_addr(stack, i + 1), stack->want[i + 1]);

	/* On an architecture with a frame pointer, it is the last one that is zero. */
	if (frames > 1 && ARCH_UNWIND_USER_NATIVE_ABI->sp_offset == 0)
		link_frame(test, frames - 2, 0, stack->want[frames - 1]);
}

static enum unwind_user_outcome trace_from(struct stack *stack,
					   const struct unwind_user_state *top, unsigned int room)
{
	stack->trace.entries = stack->entries;
	return unwind_user_from(top, &stack->trace, room, &stack->stats);
}

static void expect_trace(struct kunit *test, unsigned int room, unsigned int frames,
			 enum unwind_user_outcome outcome)
{
	struct stack *stack = test->priv;
	struct unwind_user_state top = top_frame(stack);

	KUNIT_EXPECT_EQ(test, trace_from(stack, &top, room), outcome);
	KUNIT_ASSERT_EQ(test, stack->trace.nr, frames);
	KUNIT_EXPECT_MEMEQ(test, stack->entries, stack->want, frames * sizeof(long));
}

static void complete_and_then_cached(struct kunit *test)
{
	struct stack *stack = test->priv;

	build_stack(test, 10, 8);
	KUNIT_EXPECT_NULL(test, current->mm->unwind_user);

	expect_trace(test, MAX_FRAMES, 10, UNWIND_USER_OUTERMOST);
	KUNIT_EXPECT_EQ(test, stack->stats.frames[UNWIND_USER_FP], 9);
	KUNIT_EXPECT_GT(test, stack->stats.misses, 0);

	expect_trace(test, MAX_FRAMES, 10, UNWIND_USER_OUTERMOST);
	KUNIT_EXPECT_EQ(test, stack->stats.misses, 0);
}

static void word_sizes_share_no_rule(struct kunit *test)
{
	struct unwind_abi narrow = *ARCH_UNWIND_USER_NATIVE_ABI;
	struct stack *stack = test->priv;
	struct unwind_user_state top;

	build_stack(test, 10, 8);
	expect_trace(test, MAX_FRAMES, 10, UNWIND_USER_OUTERMOST);

	narrow.word_size = sizeof(u32);
	top = top_frame(stack);
	top.abi = &narrow;
	trace_from(stack, &top, MAX_FRAMES);
	KUNIT_EXPECT_GT(test, stack->stats.misses, 0);
}

/* With a link register, the entry point's SP is also that of a leaf that it has called. */
static void entry_point_is_outermost(struct kunit *test)
{
	struct stack *stack = test->priv;
	struct unwind_user_state top;
	struct pt_regs regs = {};

	build_stack(test, 1, 8);
	top = top_frame(stack);
	top.fp = 0;
	top.regs = &regs;
	KUNIT_EXPECT_NE(test, trace_from(stack, &top, MAX_FRAMES), UNWIND_USER_OUTERMOST);

	current->mm->start_stack = stack->base;
	KUNIT_EXPECT_EQ(test, trace_from(stack, &top, MAX_FRAMES), UNWIND_USER_OUTERMOST);

	memset(&regs, 0x10, sizeof(regs));
	KUNIT_EXPECT_EQ(test, trace_from(stack, &top, MAX_FRAMES) != UNWIND_USER_OUTERMOST,
			top.abi->has_link_register);
}

static void room_for_all_and_for_one_less(struct kunit *test)
{
	build_stack(test, 10, 8);
	expect_trace(test, 10, 10, UNWIND_USER_OUTERMOST);
	expect_trace(test, 9, 9, UNWIND_USER_DEPTH);
}

static void garbage_is_no_frame(struct kunit *test)
{
	struct stack *stack = test->priv;
	const unsigned long garbage[] = { -1, -4095, 1, stack->base + 8, (long)&current->mm };

	build_stack(test, 10, 8);
	for (int i = 0; i < ARRAY_SIZE(garbage); i++) {
		link_frame(test, 3, frame_addr(stack, 4), garbage[i]);
		expect_trace(test, MAX_FRAMES, 4, UNWIND_USER_BAD_FRAME);
	}

	link_frame(test, 3, frame_addr(stack, 4), 0);
	expect_trace(test, MAX_FRAMES, 4, UNWIND_USER_OUTERMOST);

	stack->want[0] = 0;
	expect_trace(test, MAX_FRAMES, 0, UNWIND_USER_BAD_FRAME);
	stack->want[0] = -128;
	expect_trace(test, MAX_FRAMES, 0, UNWIND_USER_BAD_FRAME);
}

/* Link the frames at these places, in this order, and trace them. */
static void expect_route(struct kunit *test, const int *places, int count, unsigned int frames)
{
	struct stack *stack = test->priv;

	build_stack(test, count, 8);
	for (int i = 0; i < count - 1; i++)
		link_frame(test, places[i], frame_addr(stack, places[i + 1]), stack->want[i + 1]);
	poke_user(test, frame_addr(stack, places[count - 1]), 0);
	if (!ARCH_UNWIND_USER_NATIVE_ABI->sp_offset)
		poke_user(test, frame_addr(stack, places[count - 2]), 0);

	expect_trace(test, MAX_FRAMES, frames,
		     frames == count ? UNWIND_USER_OUTERMOST : UNWIND_USER_BAD_FRAME);
}

static void switches_to_lower_stacks(struct kunit *test)
{
	static const int far[] = { 0, 300, 200, 201, 100, 101, 102 };
	static const int near[] = { 0, 300, 298, 299 };
	static const int too_often[] = { 0, 300, 200, 100, 50, 51 };
	/* A back chain names the caller's frame, so it goes wrong one frame sooner. */
	const int sooner = !!ARCH_UNWIND_USER_NATIVE_ABI->sp_offset;

	expect_route(test, far, ARRAY_SIZE(far), ARRAY_SIZE(far));
	expect_route(test, near, ARRAY_SIZE(near), 3 - sooner);
	expect_route(test, too_often, ARRAY_SIZE(too_often), 5 - sooner);
}

static void map_code(struct kunit *test, unsigned long addr, unsigned long prot)
{
	KUNIT_ASSERT_EQ(test, vm_mmap(NULL, addr, PAGE_SIZE, prot,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, 0), addr);
}

/* One object for each frame. */
static void build_scattered_stack(struct kunit *test, int frames)
{
	struct stack *stack = test->priv;

	for (int i = 0; i < frames; i++)
		map_code(test, stack->code + (2 * i + 1) * PAGE_SIZE, PROT_NONE);
	build_stack(test, frames, 2 * PAGE_SIZE);
}

static void unmapped_object_is_noticed(struct kunit *test)
{
	struct stack *stack = test->priv;

	build_scattered_stack(test, 5);
	expect_trace(test, MAX_FRAMES, 5, UNWIND_USER_OUTERMOST);

	map_code(test, stack->want[3] & PAGE_MASK, PROT_READ);
	expect_trace(test, MAX_FRAMES, 3, UNWIND_USER_BAD_FRAME);

	map_code(test, stack->want[3] & PAGE_MASK, PROT_READ | PROT_EXEC);
	expect_trace(test, MAX_FRAMES, 5, UNWIND_USER_OUTERMOST);
}

static void more_objects_than_fit(struct kunit *test)
{
	const struct unwind_user_mm *umm;

	build_scattered_stack(test, MAX_FRAMES);
	expect_trace(test, MAX_FRAMES, MAX_FRAMES, UNWIND_USER_OUTERMOST);
	expect_trace(test, MAX_FRAMES, MAX_FRAMES, UNWIND_USER_OUTERMOST);

	umm = current->mm->unwind_user;
	KUNIT_ASSERT_EQ(test, umm->nr_objects, UNWIND_USER_MAX_OBJECTS);
	for (int i = 1; i < umm->nr_objects; i++)
		KUNIT_EXPECT_LE(test, umm->objects[i - 1].id.end, umm->objects[i].id.start);
	KUNIT_EXPECT_LE(test, sizeof(*umm), SZ_64K);
}

static int stack_init(struct kunit *test)
{
	struct stack *stack = kunit_kzalloc(test, sizeof(*stack), GFP_KERNEL);

	if (!stack)
		return -ENOMEM;

	stack->base = map_user(test, (MAX_FRAMES + 1) * FRAME_SIZE, PROT_READ | PROT_WRITE);
	stack->code = map_user(test, 2 * MAX_FRAMES * PAGE_SIZE, PROT_READ | PROT_EXEC);
	test->priv = stack;
	return 0;
}

static struct kunit_case cases[] = {
	KUNIT_CASE(complete_and_then_cached),
	KUNIT_CASE(word_sizes_share_no_rule),
	KUNIT_CASE(entry_point_is_outermost),
	KUNIT_CASE(room_for_all_and_for_one_less),
	KUNIT_CASE(garbage_is_no_frame),
	KUNIT_CASE(switches_to_lower_stacks),
	KUNIT_CASE(unmapped_object_is_noticed),
	KUNIT_CASE(more_objects_than_fit),
	{}
};

static struct kunit_suite user_suite = {
	.name		= "unwind_user",
	.init		= stack_init,
	.test_cases	= cases,
};

kunit_test_suite(user_suite);
