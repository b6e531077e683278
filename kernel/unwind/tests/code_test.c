// SPDX-License-Identifier: GPL-2.0
/*
 * Whole traces through functions that have neither a table nor a frame pointer, so that only
 * their instructions lead to their callers.
 */
#include <linux/mm.h>

#include "../decode/code.h"
#include "code_samples.h"
#include "program.h"

/* Copies of one function fill the text after those that have tables. */
#define FUNCTIONS	(PROGRAM_OUTER + PROGRAM_FUNC_SIZE)
#define NR_FUNCTIONS	100
#define DEPTH		4
#define STACK_SIZE	(NR_FUNCTIONS * 256)

/* From the caller's SP. On s390, the caller provides an area for %r14 and %r15. */
#define RA_OFFSET	(IS_ENABLED(CONFIG_S390) ? 112 : -8)
#define S390_SP_OFFSET	120

#define EXPECT_ALL(test, trace, mode, depth) \
	EXPECT_TRACE(test, trace, mode, (depth) + 1, UNWIND_USER_OUTERMOST)

static struct program *program_of(struct kunit *test, const struct code_sample *sample)
{
	struct program *program = make_program(test, PROGRAM_FRAME_SIZE);

	for (int i = 0; i < NR_FUNCTIONS; i++)
		memcpy((void *)program + FUNCTIONS + i * SAMPLE_SIZE, sample->code, SAMPLE_SIZE);
	put_call((void *)program + PROGRAM_OUTER_RETURN);
	return program;
}

static unsigned long load_sample(struct kunit *test, const struct code_sample *sample)
{
	return load_program(test, save_program(test, program_of(test, sample)));
}

/*
 * Return: a stack of @depth frames in different copies of @sample, and the outermost one. Every
 * other word is a stale return address, which a rule that is a slot off would find.
 */
static struct unwind_test_trace *call_sample(struct kunit *test, unsigned long base,
					     const struct code_sample *sample, int depth)
{
	struct unwind_test_trace *trace = kunit_kzalloc(test, sizeof(*trace), GFP_KERNEL);
	const unsigned long stale = base + FUNCTIONS + sample->after_call;
	unsigned long sp = map_user(test, STACK_SIZE, PROT_READ | PROT_WRITE);

	KUNIT_ASSERT_NOT_NULL(test, trace);
	for (unsigned long slot = sp; slot < sp + STACK_SIZE; slot += sizeof(long))
		poke_user(test, slot, stale);

	trace->sp = sp;
	trace->link = stale;
	trace->want[0] = base + FUNCTIONS + sample->at_call;
	for (int i = 1; i <= depth; i++) {
		trace->want[i] = i < depth ? stale + i * SAMPLE_SIZE : base + PROGRAM_OUTER_RETURN;
		sp += sample->frame_size;
		poke_user(test, sp + RA_OFFSET, trace->want[i]);
		if (IS_ENABLED(CONFIG_S390))
			poke_user(test, sp + S390_SP_OFFSET, sp);
	}

	/* This marks the end in a kernel that cannot read the outermost function's table. */
	current->mm->start_stack = sp;
	return trace;
}

static struct unwind_test_trace *run_sample(struct kunit *test, const struct code_sample *sample,
					    int depth)
{
	return call_sample(test, load_sample(test, sample), sample, depth);
}

static void epilogue_leads_to_the_caller(struct kunit *test)
{
	for (enum unwind_test_mode mode = IMMEDIATE; mode <= REMOTE; mode++) {
		struct unwind_test_trace *trace = run_sample(test, &unwind_sample_plain, DEPTH);

		EXPECT_ALL(test, trace, mode, DEPTH);
		KUNIT_EXPECT_EQ(test, trace->stats.frames[UNWIND_USER_CODE], DEPTH);

		EXPECT_ALL(test, trace, mode, DEPTH);
		KUNIT_EXPECT_EQ(test, trace->stats.frames[UNWIND_USER_CODE], DEPTH);
		KUNIT_EXPECT_EQ(test, trace->stats.misses, 0);
	}
}

static void prologue_leads_out_of_a_noreturn_function(struct kunit *test)
{
	struct unwind_test_trace *trace = run_sample(test, &unwind_sample_noreturn, DEPTH);

	EXPECT_ALL(test, trace, DEFERRED, DEPTH);
}

/* Only the sample can be read. The search for its prologue looks at the bytes before it too. */
static int read_only_the_sample(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	if (addr < PAGE_SIZE)
		return -EFAULT;
	if (addr + len > PAGE_SIZE + SZ_1K)
		return -EINVAL;

	memset(dst, 0, len);
	if (addr < PAGE_SIZE + SAMPLE_SIZE)
		memcpy(dst, unwind_sample_noreturn.code + (addr - PAGE_SIZE),
		       umin(len, PAGE_SIZE + SAMPLE_SIZE - addr));
	return 0;
}

/* Any other answer would be cached for all processes, and outlast the damage. */
static void damaged_page_of_a_file_is_an_error(struct kunit *test)
{
	struct unwind_code_scratch *scratch = kunit_kzalloc(test, sizeof(*scratch), GFP_KERNEL);
	struct unwind_memory mem = { .read = read_only_the_sample, .work_left = LONG_MAX };
	const unsigned long ip = PAGE_SIZE + unwind_sample_noreturn.after_call;
	struct unwind_rule rule;

	KUNIT_ASSERT_NOT_NULL(test, scratch);
	KUNIT_EXPECT_NE(test, unwind_code_find(&mem, NATIVE_ABI, ip, 0, &rule, scratch), -EFAULT);
	KUNIT_EXPECT_EQ(test, unwind_code_find(&mem, NATIVE_ABI, ip, UNWIND_CODE_FROM_FILE, &rule,
					       scratch), -EFAULT);
}

static void first_and_last_instruction_have_no_frame(struct kunit *test)
{
	const struct code_sample *sample = &unwind_sample_plain;
	struct unwind_test_trace *trace = run_sample(test, sample, DEPTH);

	trace->sp += sample->frame_size;
	if (NATIVE_ABI->has_link_register) {
		trace->link = trace->want[1];
		poke_user(test, trace->sp + RA_OFFSET, 0);
	} else {
		trace->sp += RA_OFFSET;
	}

	trace->want[0] -= sample->at_call;
	EXPECT_ALL(test, trace, IMMEDIATE, DEPTH);
	trace->want[0] += sample->at_return;
	EXPECT_ALL(test, trace, IMMEDIATE, DEPTH);
}

static void return_address_must_follow_a_call(struct kunit *test)
{
	const struct code_sample *sample = &unwind_sample_plain;
	struct unwind_test_trace *trace = run_sample(test, sample, DEPTH);

	/* The second pass has the rules in the cache. */
	for (int pass = 0; pass < 2; pass++) {
		unsigned long slot = trace->sp + 2 * sample->frame_size + RA_OFFSET;

		poke_user(test, slot, trace->want[2] - sample->after_call + sample->at_return);
		EXPECT_TRACE(test, trace, IMMEDIATE, 2, UNWIND_USER_NO_INFO);
		poke_user(test, slot, trace->want[2]);
		EXPECT_ALL(test, trace, IMMEDIATE, DEPTH);
	}
}

static void write_text(struct kunit *test, unsigned long base, const struct code_sample *sample)
{
	const void *text = (void *)program_of(test, sample) + PROGRAM_TEXT;

	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)base + PROGRAM_TEXT, text, PAGE_SIZE), 0);
}

/* The rules are shared, so a debugger's breakpoints or a task's own patches must not shape them. */
static void private_changes_to_the_text_are_not_seen(struct kunit *test)
{
	struct file *file = save_program(test, program_of(test, &unwind_sample_plain));
	unsigned long base = load_program(test, file);
	struct unwind_test_trace *trace = call_sample(test, base, &unwind_sample_plain, DEPTH);

	unwind_test_map(test, file, base + PROGRAM_TEXT, PAGE_SIZE,
			PROT_READ | PROT_WRITE | PROT_EXEC, PROGRAM_TEXT);
	write_text(test, base, &unwind_sample_larger);
	EXPECT_ALL(test, trace, IMMEDIATE, DEPTH);
}

static void rewritten_file_has_new_rules(struct kunit *test)
{
	struct file *file = save_program(test, program_of(test, &unwind_sample_plain));
	unsigned long base = load_program(test, file);
	struct unwind_test_trace *trace = call_sample(test, base, &unwind_sample_plain, DEPTH);

	EXPECT_ALL(test, trace, IMMEDIATE, DEPTH);

	unwind_test_write(test, file, 0, program_of(test, &unwind_sample_larger), PROGRAM_SIZE);
	trace = call_sample(test, base, &unwind_sample_larger, DEPTH);
	EXPECT_ALL(test, trace, IMMEDIATE, DEPTH);
}

static void jit_code_that_changes_in_place_has_new_rules(struct kunit *test)
{
	const struct code_sample *samples[] = { &unwind_sample_plain, &unwind_sample_larger };
	unsigned long base = map_user(test, PROGRAM_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);

	for (int i = 0; i < ARRAY_SIZE(samples); i++) {
		struct unwind_test_trace *trace = call_sample(test, base, samples[i], DEPTH);

		write_text(test, base, samples[i]);
		EXPECT_ALL(test, trace, DEFERRED, DEPTH);
		EXPECT_ALL(test, trace, IMMEDIATE, DEPTH);
	}
}

#ifdef CONFIG_X86_64
/* One rule is cached for a long run of code, but not if the return address can move in the run. */
static void popped_return_address_may_leave_its_slot(struct kunit *test)
{
	const struct popped_sample *popped = &unwind_sample_popped;
	unsigned long base = map_user(test, PROGRAM_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
	struct unwind_test_trace *trace = call_sample(test, base, &unwind_sample_plain, DEPTH);
	const unsigned long start = base + FUNCTIONS + (DEPTH + 1) * SAMPLE_SIZE;
	const unsigned long slot = trace->sp + POPPED_SLOT;

	write_text(test, base, &unwind_sample_plain);
	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)start, popped->code, POPPED_SIZE), 0);

	memmove(trace->want + 2, trace->want + 1, DEPTH * sizeof(long));
	trace->want[0] = start;
	trace->want[1] = base + FUNCTIONS + unwind_sample_plain.after_call;
	poke_user(test, slot, trace->want[1]);
	EXPECT_ALL(test, trace, DEFERRED, DEPTH + 1);

	trace->want[0] = start + popped->in_register;
	trace->reg = POPPED_REG;
	trace->reg_value = trace->want[1];
	poke_user(test, slot, trace->want[2]);
	EXPECT_ALL(test, trace, DEFERRED, DEPTH + 1);
}
#endif

/* That a search was beyond one trace's budget must not be cached as "no rule". */
static void later_traces_go_on_where_the_budget_ran_out(struct kunit *test)
{
	struct unwind_test_trace *trace = run_sample(test, &unwind_sample_plain, NR_FUNCTIONS);

	KUNIT_EXPECT_EQ(test, unwind_test_walk(trace, IMMEDIATE), UNWIND_USER_LIMIT);
	KUNIT_EXPECT_LT(test, trace->nr, NR_FUNCTIONS);
	KUNIT_EXPECT_MEMEQ(test, trace->entries, trace->want, trace->nr * sizeof(long));

	KUNIT_EXPECT_TRUE(test, unwind_test_becomes_whole(trace));
	EXPECT_ALL(test, trace, IMMEDIATE, NR_FUNCTIONS);
}

/* Likewise that the code was not in memory. */
static void code_on_disk_is_fetched(struct kunit *test)
{
	const struct code_sample *sample = &unwind_sample_plain;
	struct unwind_test_disk *disk = unwind_test_disk(test);
	struct file *file = unwind_test_disk_file(test, disk, program_of(test, sample),
						  PROGRAM_SIZE);
	unsigned long base = load_program(test, file);
	struct unwind_test_trace *trace = call_sample(test, base, sample, DEPTH);

	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_NOT_RESIDENT);
	complete_all(&disk->spinning);
	KUNIT_EXPECT_TRUE(test, unwind_test_becomes_whole(trace));
	EXPECT_ALL(test, trace, IMMEDIATE, DEPTH);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(epilogue_leads_to_the_caller),
	KUNIT_CASE(prologue_leads_out_of_a_noreturn_function),
	KUNIT_CASE(damaged_page_of_a_file_is_an_error),
	KUNIT_CASE(first_and_last_instruction_have_no_frame),
	KUNIT_CASE(return_address_must_follow_a_call),
	KUNIT_CASE(private_changes_to_the_text_are_not_seen),
	KUNIT_CASE(rewritten_file_has_new_rules),
	KUNIT_CASE(jit_code_that_changes_in_place_has_new_rules),
#ifdef CONFIG_X86_64
	KUNIT_CASE(popped_return_address_may_leave_its_slot),
#endif
	KUNIT_CASE(later_traces_go_on_where_the_budget_ran_out),
	KUNIT_CASE(code_on_disk_is_fetched),
	{}
};

static struct kunit_suite suite = {
	.name		= "unwind_rules_code",
	.test_cases	= cases,
};

kunit_test_suite(suite);
