// SPDX-License-Identifier: GPL-2.0
/*
 * The dearest immediate walks that a process can cause.
 *
 * Each attack builds a stack and takes a few samples on it, of which the first is cold.
 * A walk costs what its sample takes more than one without a user call chain. Prints the
 * name of each attack, its dearest walk, and the frames that this walk found.
 *
 * The files that it makes are in the working directory, for a moment each.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clock.h"
#include "hop.h"
#include "hop_asm.h"
#include "hostile_image.h"
#include "sampler.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

#define ROUNDS		4
#define SAVING_ROUNDS	56
/* The kernel looks below anonymous text for a header, through mappings like these. */
#define NEIGHBOURS	20
/* So many more mappings make each lookup of one as deep as it gets, or nearly. */
#define CROWD		20000
#define ARENA_SIZE	(256UL << 20)
#define PROT_TEXT	(PROT_READ | PROT_EXEC)

static const struct padding paddings[] = {
	{ "remember_state", 2, { 0x0a, 0x0b } },
	{ "nop", 1, { 0x00 } },
	{ "restore", 1, { 0xc0 + HOP_RA } },
	{ "same_value", 2, { 0x08, HOP_RA } },
	/* DW_OP_bregN 0, for the return address, and then for the CFA. */
	{ "expression", 5, { 0x10, HOP_RA, 2, 0x70 + HOP_SP, 0 } },
	{ "cfa_expression", 4, { 0x0f, 2, 0x70 + HOP_SP, 0 } },
	/* The same with a run of DW_OP_deref. */
	{ "long_expression", 16,
	  { 0x0f, 14, 0x70 + HOP_SP, 0, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6 } },
};

static struct sampler sampler;
static long bare_cost;
static struct sample worst;
static struct hop hops[HOSTILE_DEPTH + 1];
/* An attack maps its code in here, one piece after the other. */
static char *arena, *arena_free;

static void take_samples(const struct hop *next)
{
	/* The interrupt that starts a worker would run the RCU callbacks of the set-up too. */
	usleep(200000);

	for (int i = 0; i < ROUNDS; i++) {
		struct sample sample;

		wait_for_tick();
		sample = take_sample(&sampler);
		if (sample.cost > worst.cost)
			worst = sample;
	}
}

/* A task earns budget with each trace. So many cheap ones pay any debt, and save up all it can. */
static void save_up_budget(void)
{
	for (int i = 0; i < SAVING_ROUNDS; i++)
		take_sample(&sampler);
}

static void report(const char *name)
{
	printf("%s %ld\n%s.frames %d\n", name, worst.cost - bare_cost, name, worst.frames);
	worst.cost = 0;
	save_up_budget();
}

static void run_hops(const char *name)
{
	hops[HOSTILE_DEPTH].call = take_samples;
	hops[0].call(hops + 1);
	report(name);

	arena_free = map(arena, ARENA_SIZE, PROT_NONE, MAP_PRIVATE | MAP_FIXED, -1);
}

static char *map_next(size_t size, int prot, int fd)
{
	char *addr = map(arena_free, size, prot, MAP_PRIVATE | MAP_FIXED, fd);

	arena_free += size;
	return addr;
}

static char *map_copy(const char *bytes, size_t size)
{
	char *addr = memcpy(map_next(size, PROT_READ | PROT_WRITE, -1), bytes, size);

	__builtin___clear_cache(addr, addr + size);
	if (mprotect(addr, size, PROT_TEXT))
		err(1, "mprotect");

	/* A gap keeps the next copy from merging with this one. */
	arena_free += PAGE;
	return addr;
}

static int new_file(const struct image *image)
{
	int fd = creat("hostile", 0700);

	if (fd < 0 || write(fd, image->bytes, image->size) != image->size || close(fd))
		err(1, "writing a file");
	fd = open("hostile", O_RDONLY);
	if (fd < 0 || unlink("hostile"))
		err(1, "opening a file");
	return fd;
}

/* Each of these puts an image somewhere, and returns the address of its text. */
typedef char *(*place_fn)(const struct image *image);

static char *in_new_file(const struct image *image)
{
	int fd = new_file(image);
	char *addr = map_next(image->size, PROT_TEXT, fd);

	close(fd);
	return addr + image->text;
}

static char *in_same_file(const struct image *image)
{
	static int fd;

	fd = fd ?: new_file(image);
	return map_next(image->size, PROT_TEXT, fd) + image->text;
}

static char *in_memory(const struct image *image)
{
	return map_copy(image->bytes, image->size) + image->text;
}

static char *text_beside_file(const struct image *image)
{
	arena_free = in_new_file(image);
	return map_copy(image->bytes + image->text, image->size - image->text);
}

static char *text_above_neighbours(const struct image *image)
{
	for (int i = 0; i < NEIGHBOURS; i++)
		*map_next(PAGE, PROT_READ | PROT_WRITE | (i % 2 ? PROT_EXEC : 0), -1) = 1;
	return map_copy(image->bytes + image->text, image->size - image->text);
}

/* Every frame is at another address of one image, or with @apart in another image. */
static void set_hops(const struct image_options *options, place_fn place, bool apart)
{
	struct image image = build_image(options);
	char *text = NULL;

	for (int i = 0; i < HOSTILE_DEPTH; i++) {
		if (apart || !text)
			text = place(&image);
		hops[i].call = (void *)(text + i * HOP_SIZE);
	}
}

static void attack(const char *name, const struct image_options *options, place_fn place,
		   bool apart)
{
	set_hops(options, place, apart);
	run_hops(name);
}

/* A record may be too long to be tried at all, so shorter ones can be dearer. */
static void attack_with_records(void)
{
	static const size_t sizes[] = { 256, 4096, 65536, 500000 };
	char name[64];

	for (int i = 0; i < 2 * ARRAY_SIZE(paddings) * ARRAY_SIZE(sizes); i++) {
		struct image_options options = {
			.padding_in_cie = i % 2,
			.padding_size = sizes[i / 2 % ARRAY_SIZE(sizes)],
			.padding = &paddings[i / 2 / ARRAY_SIZE(sizes)],
		};

		snprintf(name, sizeof(name), "%s:%s:%zu", options.padding_in_cie ? "cie" : "fde",
			 options.padding->name, options.padding_size);
		attack(name, &options, in_new_file, false);
	}

	for (int i = 0; i < HOSTILE_DEPTH; i++)
		hops[i].call = (void *)(hostile_code + i * HOP_SIZE);
	run_hops("sframe_rows");
}

static void attack_with_mappings(void)
{
	struct image_options plain = {}, headers = { .many_headers = true };
	struct image_options no_index = { .many_headers = true, .no_eh_frame_hdr = true };
	struct image_options faults = { .rules_fault = true };
	struct image_options all = {
		.many_headers = true,
		.padding = &paddings[ARRAY_SIZE(paddings) - 1],
		.padding_size = 4096,
	};

	attack("mappings", &plain, in_same_file, true);
	attack("files:plain", &plain, in_new_file, true);
	attack("files:headers", &headers, in_new_file, true);
	attack("files:no_index", &no_index, in_new_file, true);
	attack("files:all", &all, in_new_file, true);
	attack("images_in_memory:one", &all, in_memory, false);
	attack("images_in_memory:headers", &headers, in_memory, true);
	attack("images_in_memory:all", &all, in_memory, true);
	attack("moved_text:headers", &headers, text_beside_file, true);
	attack("moved_text:all", &all, text_beside_file, true);
	attack("anonymous", &plain, text_above_neighbours, true);
	attack("faults:one", &faults, in_new_file, false);
	attack("faults:files", &faults, in_new_file, true);
}

/* The innermost frame spends the budget, and each of the others is in another mapping. */
static void attack_after_budget(const char *name, place_fn place)
{
	struct image_options plain = {};
	struct image_options dear = { .padding = &paddings[0], .padding_size = 500000 };
	struct image image;

	set_hops(&plain, place, true);
	image = build_image(&dear);
	hops[HOSTILE_DEPTH - 1].call = (void *)in_new_file(&image);
	run_hops(name);
}

/* So much code is on each side of the return address, which is more than a trace can read. */
#define DEAR_SIZE	(4 * PAGE)

static const struct padding *dear;
static jmp_buf out_of_dear_code;

/* The frames above can no longer return, so their code may be anything. */
static void rewrite_callers(const struct hop *next)
{
	char *start = (char *)__builtin_return_address(0) - DEAR_SIZE / dear->size * dear->size;

	for (char *at = start; at < start + 2 * DEAR_SIZE - dear->size; at += dear->size)
		memcpy(at, dear->bytes, dear->size);

	take_samples(NULL);
	longjmp(out_of_dear_code, 1);
}

static void attack_with_instructions(void)
{
	char name[64];

	for (dear = dear_instructions; dear->name; dear++) {
		char *code = map_next(2 * DEAR_SIZE + PAGE, PROT_TEXT | PROT_WRITE, -1) + DEAR_SIZE;

		memcpy(code, large_hop, HOP_SIZE);
		__builtin___clear_cache(code, code + HOP_SIZE);
		for (int i = 0; i < HOSTILE_DEPTH; i++)
			hops[i].call = (void *)code;
		hops[HOSTILE_DEPTH].call = rewrite_callers;

		if (!setjmp(out_of_dear_code))
			hops[0].call(hops + 1);
		snprintf(name, sizeof(name), "code:%s", dear->name);
		report(name);
	}
}

static sigjmp_buf out_of_signals;

/* The handler faults again itself, so every other frame is a signal's. */
static void nest_signal(int sig)
{
	static int depth;

	if (++depth < HOSTILE_DEPTH / 2)
		__atomic_store_n(arena, 1, __ATOMIC_SEQ_CST);
	take_samples(NULL);
	siglongjmp(out_of_signals, 1);
}

static void attack_with_signals(void)
{
	struct sigaction action = { .sa_handler = nest_signal, .sa_flags = SA_NODEFER };

	sigaction(SIGSEGV, &action, NULL);
	if (!sigsetjmp(out_of_signals, 1))
		raise(SIGSEGV);
	signal(SIGSEGV, SIG_DFL);
	report("signals");
}

int main(void)
{
	const struct sched_param priority = { .sched_priority = 1 };

	/* A kernel worker that a walk wakes must not run inside the measurement. */
	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "sched_setscheduler");

	for (int i = 0; i < CROWD; i++)
		map(NULL, PAGE, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE, -1);
	arena = map(NULL, ARENA_SIZE, PROT_NONE, MAP_PRIVATE, -1);
	arena_free = arena;

	sampler_open(&sampler, TRACE_NONE, THIS_THREAD);
	bare_cost = warm_sample_cost(&sampler, -1, false);
	sampler_close(&sampler);

	sampler_open(&sampler, TRACE_IMMEDIATE, THIS_THREAD);
	attack_with_records();
	attack_with_mappings();
	attack_after_budget("mixed:files", in_new_file);
	attack_after_budget("mixed:anonymous", text_above_neighbours);
	attack_with_instructions();
	attack_with_signals();
	return 0;
}
