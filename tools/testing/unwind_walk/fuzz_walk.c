// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzz whole traces: ELF discovery, objects, the cache, the x86 hooks and the
 * state machine. An input is a process: its registers, a stack and an ELF file.
 *
 * Besides memory errors, a finding is a frame that perf would misread, or a
 * trace that the cache changes.
 */
#include <linux/unwind_user.h>

#include "../../../kernel/unwind/user/object.h"
#include "fuzz_walk.h"

struct task_struct the_task;
unsigned int unwind_user_methods;

static const struct process *process;
static size_t file_size;
static unsigned int reads;
static bool is_hostile;

static const u8 *translate(unsigned long addr, size_t size)
{
	static const u8 zeroes[PAGE_SIZE];

	if (addr - STACK_ADDR < STACK_SIZE && size <= STACK_SIZE - (addr - STACK_ADDR))
		return (const u8 *)process->stack + (addr - STACK_ADDR);
	if (addr - FILE_ADDR < file_size && size <= file_size - (addr - FILE_ADDR))
		return process->file + (addr - FILE_ADDR);

	assert(size <= sizeof(zeroes));
	return vma_lookup(current->mm, addr) ? zeroes : NULL;
}

long copy_from_user_nofault(void *dst, const void *src, size_t size)
{
	const u8 *bytes = translate((unsigned long)src, size);

	reads++;
	if (!bytes || (is_hostile && reads - process->first_failure < process->failures))
		return -EFAULT;

	memcpy(dst, bytes, size);
	if (is_hostile && reads == process->changed_read)
		((u8 *)dst)[process->changed_byte % size] ^= process->change;
	return 0;
}

vm_fault_t handle_mm_fault(struct vm_area_struct *vma, unsigned long addr, unsigned int flags,
			   struct pt_regs *regs)
{
	return process->fault_result & (VM_FAULT_ERROR | VM_FAULT_RETRY);
}

static void add_vma(unsigned long start, unsigned long size, unsigned long pgoff,
		    unsigned long flags, struct inode *file)
{
	struct mm_struct *mm = current->mm;

	mm->vmas[mm->map_count++] = (struct vm_area_struct) {
		start, start + size, pgoff, flags, file, mm
	};
}

static void build_address_space(struct inode *file)
{
	current->mm->map_count = 0;

	for (int i = 0; i < JIT_OBJECTS; i++)
		add_vma(JIT_ADDR + 2 * i * PAGE_SIZE, PAGE_SIZE, 0, VM_READ | VM_EXEC, NULL);

	add_vma(FILE_ADDR, PAGE_SIZE, 0, process->header_flags, file);
	add_vma(FILE_ADDR + PAGE_SIZE, FILE_MAX - PAGE_SIZE, 1, process->text_flags, file);
	add_vma(STACK_ADDR, STACK_SIZE, 0, VM_READ, NULL);
}

static unsigned int take_trace(unsigned long *entries)
{
	struct unwind_stacktrace trace = { .entries = entries };

	assert(!unwind_user(&trace, 1 + process->room % MAX_FRAMES));
	assert(trace.nr <= 1 + process->room % MAX_FRAMES);

	for (int i = 0; i < trace.nr; i++)
		assert(entries[i] && !IS_ERR_VALUE(entries[i]));
	return trace.nr;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	unsigned long cold[MAX_FRAMES], warm[MAX_FRAMES];
	struct mm_struct mm = { .start_stack = STACK_ADDR + STACK_SIZE - 64 };
	struct inode file = { .i_ino = 1 };
	unsigned int nr;

	if (size < sizeof(*process))
		return -1;
	process = (const void *)data;
	file_size = min(size - sizeof(*process), FILE_MAX);

	the_task = (struct task_struct) { .mm = &mm };
	memcpy(&current->regs, process->regs, sizeof(process->regs));
	current->regs.is_32bit = process->is_32bit;
	current->regs.syscall_nr = process->syscall_nr;
	unwind_user_methods = process->methods & GENMASK(UNWIND_USER_FP, UNWIND_USER_SFRAME);
	build_address_space(&file);

	/* A warm trace may get further within its budgets, but no other way. */
	is_hostile = false;
	nr = take_trace(cold);
	mm.lock_seq += process->lock_seq_step;
	assert(take_trace(warm) >= nr && !memcmp(cold, warm, nr * sizeof(*cold)));

	/* Replace the file, so that all is read again, this time with trouble. */
	file.i_ino++;
	mm.lock_seq += 2;
	is_hostile = true;
	reads = 0;
	current->flags = process->is_exiting ? PF_EXITING : 0;
	if (mm.unwind_user && process->has_few_keys)
		mm.unwind_user->next_key = BIT(UNWIND_OBJECT_KEY_BITS) - UNWIND_CACHE_BLOCK;
	take_trace(cold);

	unwind_user_mm_free(&mm);
	return 0;
}
