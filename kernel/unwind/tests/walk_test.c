// SPDX-License-Identifier: GPL-2.0
/*
 * Whole traces of frame-pointer stacks in a real address space, and their limits.
 */
#include <linux/mm.h>

#include "../user/walk/check.h"
#include "fixture.h"

#define FRAME_SIZE	256
#define NR_PLACES	2048

/* So many places are far enough apart to be on different stacks. */
#define FAR		(UNWIND_USER_MIN_SWITCH / FRAME_SIZE + 4)

/* A back chain names the caller's frame, so it goes wrong one frame sooner. */
#define SOONER		unwind_has_back_chain(NATIVE_ABI)

struct stack {
	unsigned long			base;
	unsigned long			code;
	int				places[TEST_MAX_FRAMES];
	struct unwind_test_trace	trace;
};

static unsigned long frame_addr(const struct stack *stack, int frame)
{
	return stack->base + stack->places[frame] * FRAME_SIZE;
}

/* Write a frame record, or a back chain, wherever the architecture has it. */
static void link_frame(struct kunit *test, int frame, unsigned long next, unsigned long ra)
{
	const struct unwind_rule rule = NATIVE_ABI->fp_rule;
	unsigned long addr = frame_addr(test->priv, frame);

	poke_user(test, addr, next);

	if (!(rule.flags & UNWIND_RULE_CFA_LOADED))
		poke_user(test, addr + rule.cfa.offset + rule.ra.offset, ra);
	else if (next)
		poke_user(test, next + rule.cfa.addend + rule.ra.offset, ra);
}

/* The code of each frame is @stride bytes after that of the last. */
static struct unwind_test_trace *build_stack(struct kunit *test, int frames, unsigned long stride)
{
	struct stack *stack = test->priv;
	struct unwind_test_trace *trace = &stack->trace;

	for (int i = 0; i < frames; i++)
		trace->want[i] = stack->code + 16 + i * stride;
	for (int i = 0; i < frames - 1; i++)
		link_frame(test, i, frame_addr(stack, i + 1), trace->want[i + 1]);
	poke_user(test, frame_addr(stack, frames - 1), 0);

	/* A chain is believed to end only where the code can be read, so that needs a page. */
	poke_user(test, trace->want[frames - 1], 0);

	/* On an architecture with a frame pointer, it is the last one that is zero. */
	if (frames > 1 && !unwind_has_back_chain(NATIVE_ABI))
		poke_user(test, frame_addr(stack, frames - 2), 0);

	trace->sp = frame_addr(stack, 0);
	trace->fp = trace->sp;
	return trace;
}

/* The first trace of code without tables takes slow steps, and later ones take fast ones. */
static void complete_in_either_mode(struct kunit *test)
{
	struct unwind_test_trace *trace = build_stack(test, 10, 8);

	EXPECT_TRACE(test, trace, IMMEDIATE, 10, UNWIND_USER_OUTERMOST);
	KUNIT_EXPECT_EQ(test, unwind_user_fp_frames(&trace->stats), 9);
	EXPECT_TRACE(test, trace, DEFERRED, 10, UNWIND_USER_OUTERMOST);
	KUNIT_EXPECT_EQ(test, unwind_user_fp_frames(&trace->stats), 9);
}

static void end_in_unreadable_code_is_not_believed(struct kunit *test)
{
	struct unwind_test_trace *trace = build_stack(test, 10, 8);
	struct stack *stack = test->priv;

	unwind_test_map(test, NULL, stack->code, PAGE_SIZE, PROT_READ | PROT_EXEC, 0);
	EXPECT_TRACE(test, trace, IMMEDIATE, 10, UNWIND_USER_NO_INFO);
}

/* With a link register, the entry point's SP is also that of a leaf that it has called. */
static void entry_point_is_outermost(struct kunit *test)
{
	struct unwind_test_trace *trace = build_stack(test, 1, 8);

	trace->fp = 0;
	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_NO_INFO);

	current->mm->start_stack = trace->sp;
	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_OUTERMOST);

	trace->link = trace->want[0] + 8;
	EXPECT_TRACE(test, trace, IMMEDIATE, 1,
		     NATIVE_ABI->has_link_register ? UNWIND_USER_NO_INFO : UNWIND_USER_OUTERMOST);
}

static void room_for_all_and_for_less(struct kunit *test)
{
	struct unwind_test_trace *trace = build_stack(test, 10, 8);

	for (trace->room = 1; trace->room <= 10; trace->room++) {
		EXPECT_TRACE(test, trace, IMMEDIATE, trace->room,
			     trace->room < 10 ? UNWIND_USER_DEPTH : UNWIND_USER_OUTERMOST);
		KUNIT_EXPECT_EQ(test, trace->entries[trace->room], 0);
	}
}

static void garbage_is_no_frame(struct kunit *test)
{
	struct stack *stack = test->priv;
	const unsigned long garbage[] = { -1, -4095, 1, stack->base + 8, (long)&current->mm };
	struct unwind_test_trace *trace = build_stack(test, 10, 8);

	for (int i = 0; i < ARRAY_SIZE(garbage); i++) {
		link_frame(test, 3, frame_addr(stack, 4), garbage[i]);
		EXPECT_TRACE(test, trace, IMMEDIATE, 4, UNWIND_USER_BAD_FRAME);
	}

	link_frame(test, 3, frame_addr(stack, 4), 0);
	EXPECT_TRACE(test, trace, IMMEDIATE, 4, UNWIND_USER_OUTERMOST);

	/* Such a top frame is left out, and there is no frame pointer to go on by. */
	trace->sp = stack->base + 8 * FRAME_SIZE + 64;
	trace->fp = 0;
	trace->want[0] = 0;
	EXPECT_TRACE(test, trace, IMMEDIATE, 0, UNWIND_USER_BAD_FRAME);
	trace->want[0] = -128;
	EXPECT_TRACE(test, trace, IMMEDIATE, 0, UNWIND_USER_BAD_FRAME);
}

static void stray_pointer_creates_no_page(struct kunit *test)
{
	struct unwind_test_trace *trace = build_stack(test, 10, 8);
	unsigned long pages = get_mm_counter_sum(current->mm, MM_ANONPAGES);
	struct stack *stack = test->priv;
	unsigned long untouched = stack->base + (NR_PLACES - 1) * FRAME_SIZE;

	poke_user(test, frame_addr(stack, 3), untouched);
	EXPECT_TRACE(test, trace, IMMEDIATE, 5 - SOONER, UNWIND_USER_FAULT);
	EXPECT_TRACE(test, trace, DEFERRED, 5 - SOONER, UNWIND_USER_FAULT);
	EXPECT_TRACE(test, trace, REMOTE, 5 - SOONER, UNWIND_USER_FAULT);
	KUNIT_EXPECT_EQ(test, get_mm_counter_sum(current->mm, MM_ANONPAGES), pages);
}

/* As in the middle of fork(), which write-locks every VMA. */
static void remote_trace_takes_no_lock(struct kunit *test)
{
	struct unwind_test_trace *trace = build_stack(test, 10, 8);
	struct stack *stack = test->priv;

	mmap_write_lock(current->mm);
	vma_start_write(vma_lookup(current->mm, stack->base));
	vma_start_write(vma_lookup(current->mm, stack->code));
	EXPECT_TRACE(test, trace, REMOTE, 10, UNWIND_USER_OUTERMOST);
	mmap_write_unlock(current->mm);
}

/* As if the stack had been swapped out, but was still in memory. */
static void deferred_trace_borrows_unmapped_pages(struct kunit *test)
{
	struct file *file = unwind_test_tmpfs_file(test, PAGE_SIZE);
	struct unwind_test_trace *trace = build_stack(test, 10, 8);
	void *copy = unwind_test_alloc(test, PAGE_SIZE);
	struct stack *stack = test->priv;

	KUNIT_ASSERT_EQ(test, copy_from_user(copy, (void __user *)stack->base, PAGE_SIZE), 0);
	unwind_test_write(test, file, 0, copy, PAGE_SIZE);
	unwind_test_map(test, file, stack->base, PAGE_SIZE, PROT_READ | PROT_WRITE, 0);

	EXPECT_TRACE(test, trace, DEFERRED, 10, UNWIND_USER_OUTERMOST);
	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_FAULT);
}

/* Link the frames at these places, in this order, and trace them. */
static void expect_route(struct kunit *test, const int *places, int count, unsigned int frames)
{
	struct stack *stack = test->priv;
	struct unwind_test_trace *trace;

	memmove(stack->places, places, count * sizeof(*places));
	trace = build_stack(test, count, 8);
	EXPECT_TRACE(test, trace, IMMEDIATE, frames,
		     frames == count ? UNWIND_USER_OUTERMOST : UNWIND_USER_BAD_FRAME);
}

static void switches_to_lower_stacks(struct kunit *test)
{
	static const int far[] = { 300, 301, 200, 201, 100, 101, 102 };
	static const int near[] = { 300, 301, 298, 299 };
	static const int back[] = { 100, 101, 300, 200, 201 };

	expect_route(test, far, ARRAY_SIZE(far), ARRAY_SIZE(far));
	expect_route(test, near, ARRAY_SIZE(near), 3 - SOONER);
	expect_route(test, back, ARRAY_SIZE(back), ARRAY_SIZE(back));
}

static void loop_over_two_stacks_ends(struct kunit *test)
{
	static const int places[] = { 100, 101, 102, 300, 301, 302 };
	struct unwind_test_trace *trace;
	struct stack *stack = test->priv;

	memcpy(stack->places, places, sizeof(places));
	trace = build_stack(test, ARRAY_SIZE(places), 8);
	poke_user(test, frame_addr(stack, 4), frame_addr(stack, 1));
	EXPECT_TRACE(test, trace, IMMEDIATE, 6 - SOONER, UNWIND_USER_BAD_FRAME);
}

static void switches_only_so_often(struct kunit *test)
{
	const int count = UNWIND_USER_MAX_SWITCHES + 5;
	struct stack *stack = test->priv;

	stack->places[0] = count * FAR;
	stack->places[1] = count * FAR + 1;
	for (int i = 2; i < count; i++)
		stack->places[i] = (count - i) * FAR;

	/* No frame pointer here is near its SP, so the code of each frame is read, once. */
	unwind_test_walk(build_stack(test, count, 8), DEFERRED);
	expect_route(test, stack->places, count, UNWIND_USER_MAX_SWITCHES + 3 - SOONER);
}

/* One object for each frame. */
static struct unwind_test_trace *build_scattered_stack(struct kunit *test, int frames)
{
	struct stack *stack = test->priv;

	for (int i = 0; i < frames; i++)
		unwind_test_map(test, NULL, stack->code + (2 * i + 1) * PAGE_SIZE, PAGE_SIZE,
				PROT_NONE, 0);
	return build_stack(test, frames, 2 * PAGE_SIZE);
}

static void unmapped_object_is_noticed(struct kunit *test)
{
	struct unwind_test_trace *trace = build_scattered_stack(test, 5);
	unsigned long page = trace->want[3] & PAGE_MASK;

	EXPECT_TRACE(test, trace, IMMEDIATE, 5, UNWIND_USER_OUTERMOST);

	unwind_test_map(test, NULL, page, PAGE_SIZE, PROT_READ, 0);
	EXPECT_TRACE(test, trace, IMMEDIATE, 3, UNWIND_USER_BAD_FRAME);

	unwind_test_map(test, NULL, page, PAGE_SIZE, PROT_READ | PROT_EXEC, 0);
	EXPECT_TRACE(test, trace, IMMEDIATE, 5, UNWIND_USER_OUTERMOST);
}

/* So many objects are beyond the budget of an immediate trace. */
static void frame_pointers_outlast_the_budget(struct kunit *test)
{
	struct unwind_test_trace *trace = build_scattered_stack(test, TEST_MAX_FRAMES);

	EXPECT_TRACE(test, trace, IMMEDIATE, TEST_MAX_FRAMES, UNWIND_USER_LIMIT);
	EXPECT_TRACE(test, trace, DEFERRED, TEST_MAX_FRAMES, UNWIND_USER_OUTERMOST);

	link_frame(test, TEST_MAX_FRAMES - 3, frame_addr(test->priv, TEST_MAX_FRAMES - 2), 1);
	EXPECT_TRACE(test, trace, IMMEDIATE, TEST_MAX_FRAMES - 2, UNWIND_USER_LIMIT);
	EXPECT_TRACE(test, trace, DEFERRED, TEST_MAX_FRAMES - 2, UNWIND_USER_BAD_FRAME);
}

static int walk_init(struct kunit *test)
{
	struct stack *stack = unwind_test_alloc(test, sizeof(*stack));

	stack->base = map_user(test, NR_PLACES * FRAME_SIZE, PROT_READ | PROT_WRITE);
	stack->code = map_user(test, 2 * TEST_MAX_FRAMES * PAGE_SIZE,
			       PROT_READ | PROT_WRITE | PROT_EXEC);
	for (int i = 0; i < TEST_MAX_FRAMES; i++)
		stack->places[i] = i;

	test->priv = stack;
	return 0;
}

static struct kunit_case walk_cases[] = {
	KUNIT_CASE(complete_in_either_mode),
	KUNIT_CASE(end_in_unreadable_code_is_not_believed),
	KUNIT_CASE(entry_point_is_outermost),
	KUNIT_CASE(room_for_all_and_for_less),
	KUNIT_CASE(garbage_is_no_frame),
	KUNIT_CASE(stray_pointer_creates_no_page),
	KUNIT_CASE(remote_trace_takes_no_lock),
	KUNIT_CASE(deferred_trace_borrows_unmapped_pages),
	KUNIT_CASE(switches_to_lower_stacks),
	KUNIT_CASE(loop_over_two_stacks_ends),
	KUNIT_CASE(switches_only_so_often),
	KUNIT_CASE(unmapped_object_is_noticed),
	KUNIT_CASE(frame_pointers_outlast_the_budget),
	{}
};

static struct kunit_suite walk_suite = {
	.name		= "unwind_walk",
	.init		= walk_init,
	.test_cases	= walk_cases,
};

kunit_test_suite(walk_suite);
