// SPDX-License-Identifier: GPL-2.0
/*
 * Make the current task the process that an input describes.
 */
#include <sys/mman.h>

#include <linux/peek.h>
#include <linux/time64.h>

#include "../user/walk/walk.h"
#include "process.h"

/* The start of terabytes of addresses that ASan leaves to the program, and that nothing uses. */
#define VDSO_IMAGES	(1UL << 45)

#ifndef set_32bit_mode
#define set_32bit_mode(...)
#endif

char vdso_start[];

static const struct process *process;
static struct file *file;
static struct mm_struct mm;

static u8 image[FILE_PAGES * PAGE_SIZE] __aligned(PAGE_SIZE);
static struct vdso_image vdso;
static u8 stack[PAGE_SIZE];
static struct page file_pages[FILE_PAGES], stack_pages[STACK_PAGES];

static bool in_trouble;
static int nr_calls;

unsigned int mishap(void)
{
	const struct trouble *trouble;
	int since_first;

	if (!in_trouble)
		return 0;

	trouble = &process->trouble;
	since_first = nr_calls++ - trouble->first;
	if (since_first < 0 || since_first % (trouble->gap + 1))
		return 0;
	if (trouble->count != U8_MAX && since_first / (trouble->gap + 1) >= trouble->count)
		return 0;
	return trouble->kind + 1;
}

/* The ID of a vDSO is its address, since a real one never changes. So each gets a new address. */
static void renew_vdso(void)
{
	void *data = (void *)vdso.data ?: (void *)VDSO_IMAGES;

	munmap(data, sizeof(image));
	data = mmap(data + sizeof(image), sizeof(image), PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	assert(data != MAP_FAILED);
	vdso = (struct vdso_image) { memcpy(data, image, sizeof(image)), sizeof(image) };
	vdso_array = data;
}

static void map_file(void)
{
	for (int i = 0; i < FILE_PAGES; i++)
		file_pages[i] = (struct page) { .data = image + i * PAGE_SIZE };

	for (int i = 0; i < FILE_MAPPINGS; i++) {
		unsigned long end = (i + 1 < FILE_MAPPINGS ? i + 1 : FILE_PAGES) * PAGE_SIZE;
		enum backing backing = process->mappings[i].backing % NR_BACKINGS;
		struct vm_area_struct *vma = mm_add_vma(&mm, FILE_ADDR + i * PAGE_SIZE,
							FILE_ADDR + end,
							process->mappings[i].flags);

		vma->pages = &file_pages[i];
		vma->vm_pgoff = i;
		vma->vm_file = backing == BACKED_BY_FILE ? file : NULL;
		vma->vm_private_data = backing == BACKED_BY_VDSO ? &mm.context : NULL;
	}
	if (mm.mm_mt[JIT_OBJECTS].vm_private_data)
		renew_vdso();
	mm.context.vdso_image = &vdso;
	mm.context.vdso = (void *)FILE_ADDR;
}

static void map_jit_code(void)
{
	for (int i = 0; i < JIT_OBJECTS; i++) {
		unsigned long start = JIT_ADDR + 2 * i * PAGE_SIZE;

		/* Some hold the file's own code, and the others cannot be read. */
		mm_add_vma(&mm, start, start + PAGE_SIZE, VM_READ | VM_EXEC)->pages =
			i % 2 ? &file_pages[1] : NULL;
	}
}

static void map_stack(bool is_cold)
{
	unsigned long end = STACK_ADDR + STACK_PAGES * PAGE_SIZE;

	for (int offset = 0; offset < PAGE_SIZE; offset += sizeof(process->stack))
		memcpy(stack + offset, process->stack, sizeof(process->stack));

	for (int i = 0; i < STACK_PAGES; i++) {
		stack_pages[i] = (struct page) {
			.data	= stack,
			.state	= is_cold ? process->stack_states[i] % NR_PAGE_STATES : PAGE_MAPPED,
		};
	}
	mm_add_vma(&mm, STACK_ADDR, end, VM_READ | VM_WRITE)->pages = stack_pages;
	mm.start_stack = end - 64;
}

static void set_up_task(void)
{
	*current = (struct task_struct) { .mm = &mm };
	memcpy(&current->regs, process->regs, sizeof(process->regs));
	set_32bit_mode(&current->regs, process->is_32bit);
	current->regs.syscall_nr = process->syscall_nr;

	unwind_user_methods = process->methods & GENMASK(UNWIND_USER_FP, UNWIND_USER_SFRAME);
}

/**
 * process_start - start a process, with a file that no trace has seen yet
 * @input: the process
 * @file_size: how many bytes of a file it has
 * @is_cold: the file is on the disk, and the stack where the input says
 */
void process_start(const struct process *input, size_t file_size, bool is_cold)
{
	process = input;
	file_size = min(file_size, sizeof(image));
	memset(mempcpy(image, process->file, file_size), 0, sizeof(image) - file_size);

	file = file_create(image, file_size);
	if (!is_cold)
		filemap_fetch(file, 0, 0, FILE_PAGES);

	mm.map_count = 0;
	mm.unwind_id = 0;
	map_jit_code();
	map_file();
	map_stack(is_cold);
	set_up_task();
}

/* Let workers finish and be forgotten, and let the task touch its stack. */
void process_settle(void)
{
	run_workers();
	jiffies += 3600 * HZ;
	current->se.sum_exec_runtime += 3600 * NSEC_PER_SEC;

	for (int i = 0; i < STACK_PAGES; i++)
		stack_pages[i].state = PAGE_MAPPED;
}

/* No reference to a page or to the file may be left. */
void process_end(void)
{
	process_settle();
	run_shrinkers();
	file_destroy(file);

	for (int i = 0; i < FILE_PAGES; i++)
		assert(!file_pages[i].refs);
	for (int i = 0; i < STACK_PAGES; i++)
		assert(!stack_pages[i].refs);
}

void trouble_start(void)
{
	const struct trouble *trouble = &process->trouble;

	in_trouble = true;
	nr_calls = 0;

	unwind_user_methods ^= trouble->methods & GENMASK(UNWIND_USER_FP, UNWIND_USER_SFRAME);
	set_32bit_mode(&current->regs, process->is_32bit ^ trouble->has_other_abi);
	current->flags = trouble->is_exiting ? PF_EXITING : 0;
	current->is_realtime = trouble->is_realtime;
	current->has_signal = trouble->has_signal;
	file->mapping.is_mapped_writable = trouble->is_mapped_writable;
}

void trouble_end(void)
{
	run_workers();
	in_trouble = false;
	file->mapping.is_mapped_writable = false;

	/* The bytes that its reads have seen changed were its own, so it may have misled itself. */
	if (process->trouble.kind % 2)
		mm.unwind_id = 0;
	set_up_task();
}
