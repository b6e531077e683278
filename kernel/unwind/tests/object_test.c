// SPDX-License-Identifier: GPL-2.0
/*
 * Whole traces by tables: which file an address belongs to, and what processes share of it.
 */
#include <linux/mm.h>
#include <linux/unwind_user_tracer.h>

#include "../user/object/handle.h"
#include "program.h"

#define OTHER_FRAME_SIZE	(PROGRAM_FRAME_SIZE + 0x40)

static struct file *usual_file(struct kunit *test)
{
	return save_program(test, make_program(test, PROGRAM_FRAME_SIZE));
}

/* Replace a page of a loaded program with anonymous memory that holds @data. */
static void replace_page(struct kunit *test, unsigned long addr, const void *data,
			 unsigned long prot)
{
	unwind_test_map(test, NULL, addr, PAGE_SIZE, prot | PROT_READ | PROT_WRITE, 0);
	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)addr, data, PAGE_SIZE), 0);
}

static void first_trace_is_whole_and_maps_nothing(struct kunit *test)
{
	struct file *file = usual_file(test);
	struct unwind_test_trace *trace = run_program(test, file);

	EXPECT_WHOLE(test, trace, IMMEDIATE);
	KUNIT_EXPECT_EQ(test, trace->stats.frames[UNWIND_USER_EH_FRAME], PROGRAM_DEPTH - 1);
	KUNIT_EXPECT_GT(test, trace->stats.misses, 0);
	KUNIT_EXPECT_EQ(test, get_mm_counter_sum(current->mm, MM_SHMEMPAGES), 0);
}

static void rules_serve_any_mapping_of_the_file(struct kunit *test)
{
	struct file *file = usual_file(test);
	struct unwind_test_trace *first = run_program(test, file);
	struct unwind_test_trace *second = run_program(test, file);

	EXPECT_WHOLE(test, first, IMMEDIATE);
	EXPECT_WHOLE(test, second, IMMEDIATE);
	KUNIT_EXPECT_EQ(test, second->stats.misses, 0);
}

static void objects_are_kept_until_a_mapping_changes(struct kunit *test)
{
	unsigned long base = load_program(test, usual_file(test));
	struct unwind_test_trace *trace = call_program(test, base, PROGRAM_FRAME_SIZE);
	long best = 0;

	/* Any one trace may come just when the objects expire. */
	for (int i = 0; i < 4; i++) {
		EXPECT_WHOLE(test, trace, IMMEDIATE);
		best = max(best, trace->work_left);
	}

	map_user(test, PAGE_SIZE, PROT_READ);
	EXPECT_WHOLE(test, trace, IMMEDIATE);
	if (IS_ENABLED(CONFIG_PER_VMA_LOCK))
		KUNIT_EXPECT_LE(test, trace->work_left, best - UNWIND_WORK_PER_MAPPING);

	KUNIT_ASSERT_EQ(test, vm_munmap(base, PROGRAM_SIZE), 0);
	unwind_test_walk(trace, IMMEDIATE);
	KUNIT_EXPECT_EQ(test, trace->nr, 1);
}

static void trace_inside_mmap_is_whole(struct kunit *test)
{
	struct unwind_test_trace *trace = run_program(test, usual_file(test));
	enum unwind_user_outcome outcome;

	mmap_write_lock(current->mm);
	vma_start_write(vma_lookup(current->mm, trace->want[0]));
	outcome = unwind_test_walk(trace, IMMEDIATE);
	mmap_write_unlock(current->mm);

	KUNIT_EXPECT_EQ(test, outcome, UNWIND_USER_OUTERMOST);
	KUNIT_EXPECT_EQ(test, trace->nr, PROGRAM_DEPTH);
}

static void rewritten_file_has_new_rules(struct kunit *test)
{
	struct file *file = usual_file(test);
	unsigned long base = load_program(test, file);
	struct unwind_test_trace *old = call_program(test, base, PROGRAM_FRAME_SIZE);
	struct unwind_test_trace *new = call_program(test, base, OTHER_FRAME_SIZE);

	/* No mapping changes from here on, so the first trace's object is kept. */
	EXPECT_WHOLE(test, old, IMMEDIATE);
	unwind_test_write(test, file, 0, make_program(test, OTHER_FRAME_SIZE), PROGRAM_SIZE);
	EXPECT_WHOLE(test, new, IMMEDIATE);
}

static int read_first_byte(struct unwind_io *io, const struct unwind_object *object)
{
	struct unwind_handle *handle = unwind_handle_open(io, object);
	u8 byte;
	int err;

	if (IS_ERR(handle))
		return PTR_ERR(handle);

	err = unwind_read(unwind_source_file(&handle->source), &byte, 0, sizeof(byte));
	unwind_handle_close(handle);
	return err;
}

/*
 * Once a file is unmapped, XFS can give its inode to another one, also while a trace is in its RCU
 * section. Here the test's own reference stands in for that section.
 */
static void unmapped_file_gives_no_byte_and_no_id(struct kunit *test)
{
	unsigned long base = load_program(test, usual_file(test));
	struct unwind_object object = {}, again = {};
	struct vma_snapshot mapping;
	struct unwind_io io;
	int err;

	unwind_user_prepare();
	unwind_io_init(&io, NATIVE_ABI, NULL, NULL, UNWIND_IMMEDIATE_BUDGET);
	scoped_guard(rcu)
		err = unwind_find_mapping(&io, base + PROGRAM_TEXT, &mapping);
	KUNIT_ASSERT_EQ(test, err ?: unwind_identify_file(&io, &mapping, &object), 0);

	map_user(test, PAGE_SIZE, PROT_READ);
	KUNIT_EXPECT_EQ(test, read_first_byte(&io, &object), 0);

	KUNIT_ASSERT_EQ(test, vm_munmap(base, PROGRAM_SIZE), 0);
	KUNIT_EXPECT_EQ(test, read_first_byte(&io, &object), -EAGAIN);
	KUNIT_EXPECT_EQ(test, unwind_identify_file(&io, &mapping, &again), -EAGAIN);
}

static void tables_in_the_task_do_not_count(struct kunit *test)
{
	unsigned long base = load_program(test, usual_file(test));
	struct unwind_test_trace *trace = call_program(test, base, PROGRAM_FRAME_SIZE);
	const void *forged = make_program(test, OTHER_FRAME_SIZE);

	replace_page(test, base + PROGRAM_TABLES, forged + PROGRAM_TABLES, 0);
	EXPECT_WHOLE(test, trace, IMMEDIATE);
}

static void moved_text_has_the_tables_of_its_file(struct kunit *test)
{
	struct program *program = make_program(test, PROGRAM_FRAME_SIZE);
	unsigned long base = load_program(test, save_program(test, program));
	struct unwind_test_trace *trace = call_program(test, base, PROGRAM_FRAME_SIZE);
	void *text = (void *)program + PROGRAM_TEXT;

	replace_page(test, base + PROGRAM_TEXT, text, PROT_EXEC);
	EXPECT_WHOLE(test, trace, IMMEDIATE);

	memset(text, 0xcd, PAGE_SIZE);
	replace_page(test, base + PROGRAM_TEXT, text, PROT_EXEC);
	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_NO_INFO);
}

/* Return: a trace in moved text, which fills only the first half of its page. */
static struct unwind_test_trace *run_moved_text(struct kunit *test)
{
	struct program *program = make_program(test, PROGRAM_FRAME_SIZE);
	unsigned long base;

	program->phdrs[PHDR_TEXT].p_filesz = PAGE_SIZE / 2;
	base = load_program(test, save_program(test, program));
	replace_page(test, base + PROGRAM_TEXT, (void *)program + PROGRAM_TEXT, PROT_EXEC);
	return call_program(test, base, PROGRAM_FRAME_SIZE);
}

/* Return: the object at @pc, for a task of this @abi and a CPU whose last trace left @objects. */
static const struct unwind_object *object_at(struct kunit *test, struct unwind_objects *objects,
					     const struct unwind_abi *abi, unsigned long pc)
{
	const struct unwind_object *object;
	struct unwind_io io;

	unwind_user_prepare();
	unwind_io_init(&io, abi, NULL, NULL, UNWIND_IMMEDIATE_BUDGET);
	scoped_guard(rcu) {
		guard(pagefault)();
		unwind_objects_revalidate(&io, objects);
		object = unwind_object_at(&io, objects, pc);
	}
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, object);
	return object;
}

static void address_beside_moved_text_spoils_no_trace(struct kunit *test)
{
	struct unwind_objects *objects = unwind_test_alloc(test, sizeof(*objects));
	struct unwind_test_trace *trace = run_moved_text(test);
	unsigned long pc = trace->want[0] + PAGE_SIZE / 2;

	KUNIT_EXPECT_EQ(test, object_at(test, objects, NATIVE_ABI, pc)->kind, UNWIND_OBJECT_JIT);
	EXPECT_WHOLE(test, trace, IMMEDIATE);
}

/* An x86 task can switch modes, and in 32-bit mode it has no use for a 64-bit file. */
static void other_mode_in_moved_text_spoils_no_trace(struct kunit *test)
{
	struct unwind_objects *objects = unwind_test_alloc(test, sizeof(*objects));
	unsigned long pc = run_moved_text(test)->want[0];
	struct unwind_abi compat = *NATIVE_ABI;

	/* With the ELF header right below it, the text would count as an image in the task. */
	unwind_test_map(test, NULL, (pc & PAGE_MASK) - PROGRAM_TEXT, PAGE_SIZE, PROT_NONE, 0);

	compat.word_size = sizeof(u32);
	KUNIT_EXPECT_EQ(test, object_at(test, objects, &compat, pc)->kind, UNWIND_OBJECT_JIT);
	KUNIT_EXPECT_EQ(test, object_at(test, objects, NATIVE_ABI, pc)->kind, UNWIND_OBJECT_FILE);
}

/* Two segments share the file's first page. By the second, the text would be in the JIT code. */
static void jit_code_below_a_file_is_kept(struct kunit *test)
{
	struct unwind_objects *objects = unwind_test_alloc(test, sizeof(*objects));
	struct program *program = make_program(test, PROGRAM_FRAME_SIZE);
	unsigned long jit = map_user(test, PROGRAM_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);

	program->phdrs[PHDR_TABLES].p_offset = 0;
	unwind_test_map(test, save_program(test, program), jit + PROGRAM_TABLES, PAGE_SIZE,
			PROT_READ, 0);
	poke_user(test, jit, 0);
	KUNIT_EXPECT_TRUE(test, object_at(test, objects, NATIVE_ABI, jit + 8)->is_reusable);
}

/* The headers of a neighbour claim that its text starts below address 0, and reaches up here. */
static void text_that_wraps_around_is_not_believed(struct kunit *test)
{
	struct program *program = make_program(test, PROGRAM_FRAME_SIZE);
	const unsigned long base = SZ_1M;
	struct unwind_test_trace *trace = call_program(test, base, PROGRAM_FRAME_SIZE);

	program->ehdr.e_phnum = PHDR_TEXT + 1;
	program->phdrs[PHDR_HEADERS].p_vaddr = SZ_1G;
	program->phdrs[PHDR_TEXT].p_vaddr = SZ_1G - base - PAGE_SIZE;
	program->phdrs[PHDR_TEXT].p_filesz = 2 * base;

	unwind_test_map(test, save_program(test, program), base, PAGE_SIZE, PROT_READ, 0);
	replace_page(test, base + PROGRAM_TEXT, (void *)program + PROGRAM_TEXT, PROT_EXEC);
	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_NO_INFO);
}

static void image_in_the_task_is_never_cached(struct kunit *test)
{
	unsigned long base = map_user(test, PROGRAM_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);

	for (u32 size = PROGRAM_FRAME_SIZE; size <= OTHER_FRAME_SIZE; size += 0x20) {
		struct unwind_test_trace *trace = call_program(test, base, size);
		const struct program *program = make_program(test, size);

		KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)base, program, PROGRAM_SIZE), 0);
		EXPECT_WHOLE(test, trace, IMMEDIATE);
	}
}

static void file_without_index_gets_one(struct kunit *test)
{
	struct program *program = make_program(test, PROGRAM_FRAME_SIZE);
	struct unwind_test_trace *trace;

	program->phdrs[PHDR_INDEX].p_type = PT_NULL;
	trace = run_program(test, save_program(test, program));

	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_NOT_RESIDENT);
	KUNIT_ASSERT_TRUE(test, unwind_test_becomes_whole(trace));
	EXPECT_WHOLE(test, trace, IMMEDIATE);
}

/* Cached rules that count from SP check nothing, so the walk has to. */
static void misaligned_sp_leads_nowhere(struct kunit *test)
{
	struct unwind_test_trace *trace = run_program(test, usual_file(test));

	EXPECT_WHOLE(test, trace, IMMEDIATE);
	EXPECT_WHOLE(test, trace, IMMEDIATE);
	KUNIT_EXPECT_EQ(test, trace->stats.frames[UNWIND_USER_EH_FRAME], PROGRAM_DEPTH - 1);

	trace->sp += sizeof(u32);
	poke_user(test, trace->sp + PROGRAM_FRAME_SIZE - sizeof(long), trace->want[1]);
	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_BAD_FRAME);
}

static void broken_table_is_the_reason(struct kunit *test)
{
	struct program *program = make_program(test, PROGRAM_FRAME_SIZE);
	struct eh_frame_entry *first = (void *)program + PROGRAM_TABLES + TEST_HDR_SIZE(0);
	struct unwind_test_trace *trace;

	first->fde = SZ_1G;
	trace = run_program(test, save_program(test, program));
	EXPECT_TRACE(test, trace, IMMEDIATE, 1, UNWIND_USER_BAD_TABLE);
}

static struct kunit_case object_cases[] = {
	KUNIT_CASE(first_trace_is_whole_and_maps_nothing),
	KUNIT_CASE(rules_serve_any_mapping_of_the_file),
	KUNIT_CASE(objects_are_kept_until_a_mapping_changes),
	KUNIT_CASE(trace_inside_mmap_is_whole),
	KUNIT_CASE(rewritten_file_has_new_rules),
	KUNIT_CASE(unmapped_file_gives_no_byte_and_no_id),
	KUNIT_CASE(tables_in_the_task_do_not_count),
	KUNIT_CASE(moved_text_has_the_tables_of_its_file),
	KUNIT_CASE(address_beside_moved_text_spoils_no_trace),
	KUNIT_CASE(other_mode_in_moved_text_spoils_no_trace),
	KUNIT_CASE(jit_code_below_a_file_is_kept),
	KUNIT_CASE(text_that_wraps_around_is_not_believed),
	KUNIT_CASE(image_in_the_task_is_never_cached),
	KUNIT_CASE(file_without_index_gets_one),
	KUNIT_CASE(misaligned_sp_leads_nowhere),
	KUNIT_CASE(broken_table_is_the_reason),
	{}
};

static struct kunit_suite object_suite = {
	.name		= "unwind_object",
	.test_cases	= object_cases,
};

kunit_test_suite(object_suite);
