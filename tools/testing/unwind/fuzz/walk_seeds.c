// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: walk_seeds LIBRARY PREFIX
 *
 * Write inputs for walk.c whose stacks are full of addresses in the library's
 * text, in JIT code and in the stack itself. Half of them also have a chain of frame
 * pointers, which chance would hardly ever make, and which most fallbacks need.
 */
#include <elf.h>
#include <err.h>
#include <stdio.h>

#include <linux/unwind_user_arch.h>

#include "process.h"

#define ABI	ARCH_UNWIND_USER_NATIVE_ABI

#define SEEDS		64
#define POISONED_SEEDS	16

/* The &trouble.kind that picks -EHWPOISON from errors[] in the shim's filemap_peek(). */
#define KIND_POISON	4

struct addresses {
	u64	list[256];
	int	count;
};

static u8 file[FILE_PAGES * PAGE_SIZE] __aligned(8);
static u64 text_start, text_size;
static struct addresses after_calls, trampolines;

static u64 pick_from(const struct addresses *addresses)
{
	return addresses->list[rand() % addresses->count];
}

static u64 pick_text(void)
{
	return FILE_ADDR + text_start + round_down(rand() % text_size, ABI->insn_alignment);
}

static u64 pick_jit(void)
{
	return JIT_ADDR + 16 + 2 * PAGE_SIZE * (rand() % JIT_OBJECTS);
}

static u64 slot_addr(int slot)
{
	return STACK_ADDR + slot * sizeof(u64);
}

/* Without pointers into the stack or JIT code, most steps by a table lead on. */
static u64 pick_word(int slot, int jit_share)
{
	if (jit_share && rand() % 3 == 0)
		return slot_addr(slot + 1 + rand() % 6);
	return rand() % 4 < jit_share ? pick_jit() : pick_text();
}

/* It is the first function in .text, after a PLT of a few entries. */
static u64 in_long_fde(void)
{
	return FILE_ADDR + text_start + 64 + round_down(rand() % 128, ABI->insn_alignment);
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

#define SWAP(field) \
	((field) = __builtin_bswap64(field) >> (BITS_PER_LONG - BITS_PER_TYPE(field)))

/* Give a big-endian file's headers the host's byte order, as its own kernel would see them. */
static void swap_headers(void)
{
	Elf64_Ehdr *ehdr = (void *)file;
	Elf64_Phdr *phdr = (void *)file + SWAP(ehdr->e_phoff);
	Elf64_Shdr *shdr = (void *)file + SWAP(ehdr->e_shoff);

	SWAP(ehdr->e_type);
	SWAP(ehdr->e_machine);
	SWAP(ehdr->e_shstrndx);
	SWAP(ehdr->e_phentsize);
	SWAP(ehdr->e_shentsize);

	for (int left = SWAP(ehdr->e_phnum); left; left--, phdr++) {
		SWAP(phdr->p_type);
		SWAP(phdr->p_flags);
		SWAP(phdr->p_offset);
		SWAP(phdr->p_vaddr);
		SWAP(phdr->p_filesz);
		SWAP(phdr->p_memsz);
	}
	for (int left = SWAP(ehdr->e_shnum); left; left--, shdr++) {
		SWAP(shdr->sh_name);
		SWAP(shdr->sh_type);
		SWAP(shdr->sh_flags);
		SWAP(shdr->sh_addr);
		SWAP(shdr->sh_offset);
		SWAP(shdr->sh_size);
	}
}

static void note(struct addresses *addresses, u64 offset)
{
	if (addresses->count < ARRAY_SIZE(addresses->list))
		addresses->list[addresses->count++] = FILE_ADDR + offset;
}

static void find_return_addresses(void)
{
	for (u64 at = text_start; at < text_start + text_size; at += ABI->insn_alignment) {
		if (arch_unwind_user_follows_call(file + at))
			note(&after_calls, at);
		if (arch_unwind_user_sigreturn_rule(ABI, file + at, &(struct unwind_rule) {}))
			note(&trampolines, at);
	}
}

static u64 pick_return_address(void)
{
	/* On arm64, a signature. */
	u64 signature = ABI->signs_ra && rand() % 4 == 0 ? 0x2aUL << 48 : 0;

	if (trampolines.count && rand() % 8 == 0)
		return pick_from(&trampolines);
	return signature | (rand() % 3 ? pick_from(&after_calls) : pick_jit());
}

#if defined(CONFIG_S390)

/* Back chains, with %r14 and %r15 saved as a prologue does. */
static void make_chain(struct process *process, struct pt_regs *regs)
{
	const int size = sizeof(struct stack_frame_user) / sizeof(u64);
	int slot = 0;

	for (int next; (next = slot + size + rand() % 4) + size <= STACK_WORDS; slot = next) {
		process->stack[slot] = rand() % 8 ? slot_addr(next) : 0;
		process->stack[next + 14] = pick_return_address();
		process->stack[next + 15] = slot_addr(next);
	}
	process->stack[slot] = 0;
}

#else

#ifdef CONFIG_ARM64
/* Return: the slot of the frame record above a signal frame that starts at @slot or higher. */
static int make_signal_frame(struct process *process, int slot)
{
	struct { struct siginfo info; struct ucontext uc; } *frame;
	int record;

	slot += 2 * (rand() % 3);
	record = slot + sizeof(*frame) / sizeof(u64) + 2 * (rand() % 3);
	if (record + 4 > STACK_WORDS)
		return record;

	frame = (void *)process + offsetof(struct process, stack[slot]);
	frame->uc.uc_mcontext.__reserved[0] = FPSIMD_MAGIC;
	frame->uc.uc_mcontext.sp = slot_addr(record + 2);
	frame->uc.uc_mcontext.regs[29] = slot_addr(record + 2);
	return record;
}
#endif

/* Frame records. */
static void make_chain(struct process *process, struct pt_regs *regs)
{
	bool is_above_signal = false;
	int slot = 2 * (rand() % 3);

	frame_pointer(regs) = slot_addr(slot);
	while (slot + 2 <= STACK_WORDS) {
		int next = slot + 2 + (is_above_signal ? 0 : 2 * (rand() % 4));

		process->stack[slot + 1] = pick_return_address();
#ifdef CONFIG_ARM64
		is_above_signal = !is_above_signal && rand() % 4 == 0;
		if (is_above_signal) {
			process->stack[slot + 1] = trampolines.list[0];
			next = make_signal_frame(process, slot + 2);
		}
#endif
		process->stack[slot] = next + 2 <= STACK_WORDS ? slot_addr(next) : 0;
		slot = next;
	}
}

#endif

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
	const u8 *trace_exit = memmem(file + PAGE_SIZE, PAGE_SIZE, "\x90\x6a\x01\xe9", 4);
	struct pt_regs regs = {};

	for (int i = 0; i < NR_SHIM_REGS; i++)
		((u64 *)&regs)[i] = rand() % 4 ? slot_addr(2 * (rand() % 16)) : rand() % 4;
	instruction_pointer(&regs) = pick_text();
	user_stack_pointer(&regs) = STACK_ADDR;
	frame_pointer(&regs) = STACK_ADDR + 32;
#ifdef link_register
	link_register(&regs) = pick_return_address();
#endif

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
		instruction_pointer(&regs) = in_long_fde();
		for (int slot = 0; slot < STACK_WORDS; slot++)
			process.stack[slot] = in_long_fde() | (is_32bit ? in_long_fde() << 32 : 0);
	}

	if (seed >= SEEDS / 2 && !is_32bit) {
		for (int slot = 0; slot < STACK_WORDS; slot++)
			process.stack[slot] = rand() % 2 ? pick_return_address() : 0;
		if (seed % 3 == 0)
			instruction_pointer(&regs) = pick_jit();
		make_chain(&process, &regs);
	}

	/* The second object of JIT code is a copy of the file's second page; see library.c. */
	if (trace_exit && seed % 8 == 1)
		instruction_pointer(&regs) = JIT_ADDR + PAGE_SIZE + (trace_exit - file);

	memcpy(process.regs, &regs, sizeof(process.regs));
	return process;
}

/*
 * Seed 3 has all methods on. Move its text to anonymous memory, so that only the mapping of the ELF
 * header leads to the file. The @nth call into the kernel fails, which for some @nth reads a page.
 */
static struct process make_poisoned_process(int nth, bool is_32bit)
{
	struct process process = make_process(3, is_32bit);

	process.trouble = (struct trouble) { .first = nth, .count = 1, .kind = KIND_POISON };
	for (int i = 1; i < FILE_MAPPINGS; i++)
		process.mappings[i].backing = BACKED_BY_NOTHING;
	return process;
}

int main(int argc, char **argv)
{
	FILE *in = argc == 3 ? fopen(argv[1], "r") : NULL;
	size_t size = in ? fread(file, 1, sizeof(file), in) : 0;
	bool is_32bit = file[EI_CLASS] == ELFCLASS32;

	if (!size)
		errx(2, "usage: walk_seeds LIBRARY PREFIX");
	if (!feof(in))
		errx(1, "%s is too large", argv[1]);

	if (file[EI_DATA] == ELFDATA2MSB)
		swap_headers();
	if (is_32bit)
		FIND_TEXT(file, Elf32_Ehdr, Elf32_Shdr);
	else
		FIND_TEXT(file, Elf64_Ehdr, Elf64_Shdr);
	find_return_addresses();
	if (!after_calls.count)
		errx(1, "%s has no calls", argv[1]);

	for (int seed = 0; seed < SEEDS + POISONED_SEEDS; seed++) {
		struct process process = seed < SEEDS ? make_process(seed, is_32bit) :
					 make_poisoned_process(seed - SEEDS, is_32bit);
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
