// SPDX-License-Identifier: GPL-2.0
/*
 * Reads of the task's memory, while its page tables are not as a plain load needs them.
 */
#include <linux/kthread.h>
#include <linux/hugetlb.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/peek.h>
#include <linux/stacktrace.h>

#include <asm/tlbflush.h>

#include "../user/io/task_memory.h"
#include "fixture.h"

#define MARK		0x1122334455667788UL

#define CHAIN_FRAMES	127
#define CHAIN_STEP	256

static unsigned long marked_page(struct kunit *test)
{
	unsigned long addr = map_user(test, PAGE_SIZE, PROT_READ | PROT_WRITE);

	poke_user(test, addr, MARK);
	return addr;
}

/* Return: the word that an immediate trace reads at @addr, or 0. */
static unsigned long read_word(unsigned long addr)
{
	unsigned long word;
	struct unwind_io io;

	guard(pagefault)();
	guard(rcu)();
	unwind_io_init(&io, NATIVE_ABI, NULL, NULL, UNWIND_IMMEDIATE_BUDGET);
	return unwind_task_read(&io, &word, addr, sizeof(word)) ? 0 : word;
}

/* Do to a page what task_numa_work() does, on a machine with any number of nodes. */
static void set_numa_hint(unsigned long addr)
{
	struct vm_area_struct *vma;
	spinlock_t *ptl;
	pte_t *ptep, old;

	guard(mmap_read_lock)(current->mm);
	vma = vma_lookup(current->mm, addr);
	ptep = get_locked_pte(current->mm, addr, &ptl);
	if (!ptep)
		return;

	old = ptep_modify_prot_start(vma, addr, ptep);
	ptep_modify_prot_commit(vma, addr, ptep, old, pte_modify(old, PAGE_NONE));
	flush_tlb_range(vma, addr, addr + PAGE_SIZE);
	pte_unmap_unlock(ptep, ptl);
}

static bool faults(unsigned long addr)
{
	unsigned long word;

	guard(pagefault)();
	return !unwind_try_word(addr, sizeof(word), &word);
}

static void expect_read_through_hint(struct kunit *test, unsigned long addr)
{
	set_numa_hint(addr);
	KUNIT_ASSERT_TRUE(test, faults(addr));

	KUNIT_EXPECT_EQ(test, read_word(addr), MARK);
	KUNIT_EXPECT_TRUE(test, faults(addr));
}

static void numa_hint_is_read_through_and_stays(struct kunit *test)
{
	expect_read_through_hint(test, marked_page(test));
}

static void numa_hint_in_shared_memory(struct kunit *test)
{
	unsigned long addr;

	KUNIT_ASSERT_EQ(test, kunit_attach_mm(), 0);
	addr = vm_mmap(NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, 0);
	poke_user(test, addr, MARK);
	expect_read_through_hint(test, addr);
}

/* A chain of frame pointers, or a back chain, that returns to one place in JIT code. */
static void build_chain(struct kunit *test, struct unwind_test_trace *trace, unsigned long code)
{
	const struct unwind_rule rule = NATIVE_ABI->fp_rule;
	u8 call[16] = {};

	put_call(call + sizeof(call));
	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)code, call, sizeof(call)), 0);

	trace->sp = map_user(test, (CHAIN_FRAMES + 2) * CHAIN_STEP, PROT_READ | PROT_WRITE);
	trace->fp = trace->sp;
	trace->room = CHAIN_FRAMES;

	for (int i = 0; i <= CHAIN_FRAMES; i++) {
		unsigned long frame = trace->sp + i * CHAIN_STEP, next = frame + CHAIN_STEP;

		trace->want[i] = code + sizeof(call);
		poke_user(test, frame, next);
		poke_user(test, rule.ra.offset + (rule.flags & UNWIND_RULE_CFA_LOADED ?
						  next + rule.cfa.addend : frame + rule.cfa.offset),
			  trace->want[i]);
	}
}

/* Or else the task would run into debt, and its later traces would be short. */
static void deep_stack_under_hints_costs_less_than_a_trace_earns(struct kunit *test)
{
	unsigned long code = map_user(test, PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
	struct unwind_test_trace *trace = unwind_test_alloc(test, sizeof(*trace));

	build_chain(test, trace, code);
	EXPECT_TRACE(test, trace, IMMEDIATE, CHAIN_FRAMES, UNWIND_USER_DEPTH);

	set_numa_hint(code);
	for (unsigned long at = 0; at <= CHAIN_FRAMES * CHAIN_STEP; at += PAGE_SIZE)
		set_numa_hint(trace->sp + at);

	EXPECT_TRACE(test, trace, IMMEDIATE, CHAIN_FRAMES, UNWIND_USER_DEPTH);
	KUNIT_EXPECT_LT(test, UNWIND_IMMEDIATE_BUDGET - trace->work_left, UNWIND_EARNED_PER_TRACE);
	KUNIT_EXPECT_TRUE(test, faults(trace->sp));
}

/* Its page table entry is just like a hint. */
static void inaccessible_page_is_not_read(struct kunit *test)
{
	unsigned long addr = marked_page(test);

	set_numa_hint(addr);
	mmap_write_lock(current->mm);
	vm_flags_clear(vma_lookup(current->mm, addr), VM_ACCESS_FLAGS);
	mmap_write_unlock(current->mm);

	KUNIT_EXPECT_EQ(test, read_word(addr), 0);
}

#ifdef CONFIG_ARM64_CONTPTE
/* As from an interrupt in contpte_convert(), after it has written one entry of the block. */
static void half_written_contpte_block_is_not_waited_for(struct kunit *test)
{
	unsigned long addr = marked_page(test), word = 0;
	struct mm_struct *mm = unwind_test_leave_mm(test);
	spinlock_t *ptl;
	pte_t *ptep, old;

	ptep = get_locked_pte(mm, addr, &ptl);
	KUNIT_ASSERT_NOT_NULL(test, ptep);
	old = __ptep_get(ptep);
	__set_pte(ptep, pte_mkcont(old));

	scoped_guard(preempt) {
		peek_anon_user_page(mm, &word, addr, sizeof(word));
		peek_anon_user_flush();
	}

	__set_pte(ptep, old);
	pte_unmap_unlock(ptep, ptl);
	KUNIT_EXPECT_EQ(test, word, MARK);
}
#endif

static bool __maybe_unused count_entry(void *count, unsigned long ip)
{
	return ++*(int *)count < 10;
}

/* An NMI in context_switch() finds the next task's memory loaded, and the last task current. */
static void next_address_space_is_not_read(struct kunit *test)
{
	unsigned long addr = marked_page(test);
	struct mm_struct *next = unwind_test_leave_mm(test), *own = current->mm;
	struct pt_regs regs = {};
	int entries = 0;
	bool has_read;

#ifdef CONFIG_X86
	regs.cs = __USER_CS;
#endif
	KUNIT_ASSERT_TRUE(test, arch_unwind_user_can_walk_now(&regs));

	local_irq_disable();
	switch_mm(own, next, current);

	has_read = arch_unwind_user_can_walk_now(&regs) && !faults(addr);
#ifdef CONFIG_ARM64
	/* A trace that is declined goes to this walker. */
	regs.regs[29] = addr;
	arch_stack_walk_user(count_entry, &entries, &regs);
#endif

	switch_mm(next, own, current);
	local_irq_enable();

	/* s390 loads an address space in a second step, which this takes. */
	kthread_unuse_mm(own);
	kthread_use_mm(own);

	KUNIT_EXPECT_FALSE(test, has_read);
	KUNIT_EXPECT_LE(test, entries, 1);
}

static struct kunit_case task_memory_cases[] = {
	KUNIT_CASE(numa_hint_is_read_through_and_stays),
	KUNIT_CASE(numa_hint_in_shared_memory),
	KUNIT_CASE(deep_stack_under_hints_costs_less_than_a_trace_earns),
	KUNIT_CASE(inaccessible_page_is_not_read),
	KUNIT_CASE(next_address_space_is_not_read),
#ifdef CONFIG_ARM64_CONTPTE
	KUNIT_CASE(half_written_contpte_block_is_not_waited_for),
#endif
	{}
};

static struct kunit_suite task_memory_suite = {
	.name		= "unwind_io_task_memory",
	.test_cases	= task_memory_cases,
};

kunit_test_suite(task_memory_suite);
