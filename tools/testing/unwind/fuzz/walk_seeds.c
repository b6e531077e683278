// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: walk_seeds LIBRARY PREFIX
 *
 * Write inputs for walk.c whose stacks are full of addresses in the library's
 * text, in JIT code and in the stack itself.
 */
#include <elf.h>
#include <err.h>
#include <stdio.h>

#include "process.h"

#define SEEDS	32

static u64 text_start, text_size;

/* Without pointers into the stack or JIT code, most steps by a table lead on. */
static u64 pick_word(int slot, int jit_share)
{
	if (jit_share && rand() % 3 == 0)
		return STACK_ADDR + sizeof(u64) * (slot + 1 + rand() % 6);
	if (rand() % 4 < jit_share)
		return JIT_ADDR + 16 + 2 * PAGE_SIZE * (rand() % JIT_OBJECTS);
	return FILE_ADDR + text_start + rand() % text_size;
}

/* It is the first function in .text, after a PLT of a few entries. */
static u64 in_long_fde(void)
{
	return FILE_ADDR + text_start + 64 + rand() % 128;
}

#define FIND_TEXT(file, ehdr_t, shdr_t) do {					\
	const ehdr_t *ehdr = (const void *)(file);				\
	const shdr_t *shdr = (const void *)ehdr + ehdr->e_shoff;		\
										\
	for (int i = 0; i < ehdr->e_shnum; i++, shdr++) {			\
		if (shdr->sh_flags & SHF_EXECINSTR) {				\
			text_start = text_start ?: shdr->sh_addr;		\
			text_size = shdr->sh_addr + shdr->sh_size - text_start;	\
		}								\
	}									\
} while (0)

/* Return: the flags of a mapping of these offsets. */
static u8 flags_of(u64 start, u64 end)
{
	return start < text_start + text_size && text_start < end ? VM_READ | VM_EXEC : VM_READ;
}

/* Most are plain. In the others the text has moved, all is loaded by hand, or it is a vDSO. */
static enum backing pick_backing(int seed, u8 flags)
{
	switch (seed % 8) {
	case 5:
		return flags & VM_EXEC ? BACKED_BY_NOTHING : BACKED_BY_FILE;
	case 6:
		return BACKED_BY_NOTHING;
	case 7:
		return BACKED_BY_VDSO;
	default:
		return BACKED_BY_FILE;
	}
}

static struct process make_process(int seed, bool is_32bit)
{
	struct process process = {
		.trouble	 = {
			.first		= rand() % 40,
			.count		= seed % 5 ?: U8_MAX,
			.gap		= rand() % 4,
			.kind		= rand(),
			.is_realtime	= seed % 9 == 1,
		},
		.methods	 = seed % 2 ? U8_MAX : 2 * (1 + seed % 7),
		.is_32bit	 = is_32bit,
		.stack_states	 = { rand(), rand(), rand() },
		.room		 = seed % 16 ? 40 : MAX_FRAMES - 1,
	};
	struct pt_regs regs = {
		.ip = FILE_ADDR + text_start + rand() % text_size,
		.sp = STACK_ADDR, .bp = STACK_ADDR + 32, .bx = STACK_ADDR + 64,
	};

	memcpy(process.regs, &regs, sizeof(process.regs));
	for (int i = 0; i < FILE_MAPPINGS; i++) {
		process.mappings[i].flags = flags_of(i * PAGE_SIZE, (i + 1) * PAGE_SIZE);
		process.mappings[i].backing = pick_backing(seed, process.mappings[i].flags);
	}
	for (int slot = 0; slot < STACK_WORDS; slot++) {
		process.stack[slot] = pick_word(slot, seed % 3);
		if (is_32bit)
			process.stack[slot] |= pick_word(slot, seed % 3) << 32;
	}

	/* A stack without end, all in the long FDE. */
	if (seed == 16 || seed == 17) {
		process.regs[offsetof(struct pt_regs, ip) / sizeof(u64)] = in_long_fde();
		for (int slot = 0; slot < STACK_WORDS; slot++)
			process.stack[slot] = in_long_fde() | (is_32bit ? in_long_fde() << 32 : 0);
	}
	return process;
}

int main(int argc, char **argv)
{
	static u8 file[FILE_PAGES * PAGE_SIZE] __aligned(8);
	FILE *in = argc == 3 ? fopen(argv[1], "r") : NULL;
	size_t size = in ? fread(file, 1, sizeof(file), in) : 0;
	bool is_32bit = file[EI_CLASS] == ELFCLASS32;

	if (!size)
		errx(2, "usage: walk_seeds LIBRARY PREFIX");
	if (!feof(in))
		errx(1, "%s is too large", argv[1]);

	if (is_32bit)
		FIND_TEXT(file, Elf32_Ehdr, Elf32_Shdr);
	else
		FIND_TEXT(file, Elf64_Ehdr, Elf64_Shdr);
	if (!text_size)
		errx(1, "%s has no text", argv[1]);

	for (int seed = 0; seed < SEEDS; seed++) {
		struct process process = make_process(seed, is_32bit);
		/* Section headers come last, and some files have lost them. */
		size_t cut = seed % 5 == 3 ? 512 : 0;
		char path[FILENAME_MAX];
		FILE *out;

		snprintf(path, sizeof(path), "%s-%d", argv[2], seed);
		out = fopen(path, "w");
		if (!out || !fwrite(&process, sizeof(process), 1, out) ||
		    !fwrite(file, size - cut, 1, out) || fclose(out))
			err(1, "%s", path);
	}
	return 0;
}
