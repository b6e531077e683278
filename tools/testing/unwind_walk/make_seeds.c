// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: make_seeds LIBRARY DIRECTORY
 *
 * Write inputs for fuzz_walk whose stacks are full of addresses in the library's
 * text, in JIT code and in the stack itself.
 */
#include <elf.h>
#include <err.h>
#include <stdio.h>

#include "fuzz_walk.h"

#define SEEDS	64

static u64 text_start, text_size;

static u64 pick_word(int slot, int jit_share)
{
	if (rand() % 3 == 0)
		return STACK_ADDR + sizeof(u64) * (slot + 1 + rand() % 6);
	if (rand() % 4 < jit_share)
		return JIT_ADDR + 16 + 2 * PAGE_SIZE * (rand() % JIT_OBJECTS);
	return FILE_ADDR + text_start + rand() % text_size;
}

#define FIND_TEXT(file, ehdr_t, phdr_t) do {					\
	const ehdr_t *ehdr = (const void *)(file);				\
	const phdr_t *phdr = (const void *)ehdr + ehdr->e_phoff;		\
										\
	for (int i = 0; i < ehdr->e_phnum; i++, phdr++) {			\
		if (phdr->p_type == PT_LOAD && (phdr->p_flags & PF_X)) {	\
			text_start = phdr->p_vaddr;				\
			text_size = phdr->p_filesz;				\
		}								\
	}									\
} while (0)

int main(int argc, char **argv)
{
	static u8 file[3 * PAGE_SIZE] __aligned(8);
	FILE *in = argc == 3 ? fopen(argv[1], "r") : NULL;
	bool is_32bit;

	if (!in || !fread(file, 1, sizeof(file), in))
		errx(2, "usage: make_seeds LIBRARY DIRECTORY");

	is_32bit = file[EI_CLASS] == ELFCLASS32;
	if (is_32bit)
		FIND_TEXT(file, Elf32_Ehdr, Elf32_Phdr);
	else
		FIND_TEXT(file, Elf64_Ehdr, Elf64_Phdr);
	if (!text_size)
		errx(1, "the library has no text");

	for (int seed = 0; seed < SEEDS; seed++) {
		struct process process = {
			.first_failure = rand(), .failures = seed % 5,
			.methods = 2 * (1 + seed % 7), .room = MAX_FRAMES - 1,
			.header_flags = VM_READ, .text_flags = VM_READ | VM_EXEC,
			.is_32bit = is_32bit, .lock_seq_step = seed % 3,
		};
		struct pt_regs regs = {
			.ip = FILE_ADDR + text_start + rand() % text_size,
			.sp = STACK_ADDR, .bp = STACK_ADDR + 32, .bx = STACK_ADDR + 64,
		};
		char path[FILENAME_MAX];
		FILE *out;

		memcpy(process.regs, &regs, sizeof(process.regs));
		for (int slot = 0; slot < STACK_SIZE / sizeof(u64); slot++) {
			process.stack[slot] = pick_word(slot, seed % 3);
			if (is_32bit)
				process.stack[slot] |= pick_word(slot, seed % 3) << 32;
		}

		snprintf(path, sizeof(path), "%s/seed%d-%d", argv[2], is_32bit ? 32 : 64, seed);
		out = fopen(path, "w");
		if (!out || !fwrite(&process, sizeof(process), 1, out) ||
		    !fwrite(file, sizeof(file), 1, out) || fclose(out))
			err(1, "%s", path);
	}
	return 0;
}
