// SPDX-License-Identifier: GPL-2.0
/*
 * usage: speed FILE...
 *
 * Time lookups at random addresses in each FILE, side by side with libsframe and libdw.
 *
 * Under callgrind, dump the instructions of each round instead; see count.sh.
 *
 * Our decoders keep nothing, not even checkpoints, and have the whole file in their window.
 * libdw keeps each CIE and FDE that it has parsed, so it is timed both with a fresh
 * handle for each batch and with a warm one.
 */
#include <elfutils/libdw.h>
#include <err.h>
#include <sframe-api.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <valgrind/callgrind.h>

#include "object.h"

#define NR_ADDRESSES	20000
#define BATCH_SIZE	100
#define NR_ROUNDS	25

static struct object object;
static struct sframe_table sframe;
static struct eh_frame_table eh_frame;
static sframe_decoder_ctx *libsframe;
static Dwarf_CFI *libdw;
static unsigned long addresses[NR_ADDRESSES];

/* Return: whether there is a row. */
typedef bool lookup_fn(unsigned long pc);

static bool with_sframe(unsigned long pc)
{
	struct unwind_row row;

	return !sframe_find(&sframe, &object.mem, object.abi, pc, &row);
}

static bool with_libsframe(unsigned long pc)
{
	sframe_frame_row_entry fre;

	return !sframe_find_fre(libsframe, pc - sframe.span.addr, &fre);
}

static bool with_eh_frame(unsigned long pc)
{
	static struct eh_frame_scratch scratch;
	struct unwind_row row;

	return !eh_frame_find(&eh_frame, &object.mem, object.abi, pc, &row, &scratch);
}

static bool with_libdw(unsigned long pc)
{
	Dwarf_Frame *frame;

	if (dwarf_cfi_addrframe(libdw, pc, &frame))
		return false;
	free(frame);
	return true;
}

static void reopen_libdw(void)
{
	dwarf_cfi_end(libdw);
	libdw = dwarf_getcfi_elf(object.elf);
	/* The first lookup loads the back end. */
	with_libdw(addresses[NR_ADDRESSES - 1]);
}

/* Choose addresses in the largest section of code, at which both find a row. */
static void choose_addresses(lookup_fn *ours, lookup_fn *theirs)
{
	GElf_Shdr text = {}, header;
	Elf_Scn *section = NULL;

	while (object_next_text(&object, &section, &header)) {
		if (header.sh_size > text.sh_size)
			text = header;
	}

	srandom(1);
	for (int found = 0, tries = 0; found < NR_ADDRESSES; tries++) {
		if (!text.sh_size || tries == 100 * NR_ADDRESSES)
			errx(1, "%s: too little of its code has rows", object.path);
		addresses[found] = text.sh_addr + random() % text.sh_size;
		found += ours(addresses[found]) && theirs(addresses[found]);
	}
}

static double nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static double time_batch(lookup_fn *lookup, const unsigned long *batch)
{
	double start = nanoseconds();

	CALLGRIND_TOGGLE_COLLECT;
	for (int i = 0; i < BATCH_SIZE; i++)
		lookup(batch[i]);
	CALLGRIND_TOGGLE_COLLECT;
	return nanoseconds() - start;
}

static double time_lookup(lookup_fn *lookup, void (*before_batch)(void))
{
	double total = 0;

	for (int i = 0; i < NR_ADDRESSES; i += BATCH_SIZE) {
		if (before_batch)
			before_batch();
		total += time_batch(lookup, addresses + i);
	}
	return total / NR_ADDRESSES;
}

static void race(u32 nr_funcs, lookup_fn *ours, const char *library, lookup_fn *theirs,
		 void (*before_their_batch)(void))
{
	double our_best = 1e18, their_best = 1e18;
	char title[FILENAME_MAX];

	snprintf(title, sizeof(title), "%s, %u functions: %s", basename(object.path), nr_funcs,
		 library);
	choose_addresses(ours, theirs);

	for (int i = 0; i < (RUNNING_ON_VALGRIND ? 1 : NR_ROUNDS); i++) {
		our_best = min(our_best, time_lookup(ours, NULL));
		CALLGRIND_DUMP_STATS_AT("ours");
		their_best = min(their_best, time_lookup(theirs, before_their_batch));
		CALLGRIND_DUMP_STATS_AT(title);
	}
	printf("%s %.0f ns; ours %.0f ns; ratio %.1f\n", title, their_best, our_best,
	       their_best / our_best);
}

static void race_object(void)
{
	int err;

	if (object.sframe.size && !sframe_open(&sframe, &object.mem, object.abi, &object.sframe)) {
		libsframe = sframe_decode(object.mapping + (sframe.span.addr - object.image.addr),
					  sframe.span.size, &err);
		if (!libsframe)
			errx(1, "%s: libsframe: %s", object.path, sframe_errmsg(err));
		race(sframe.nr_fdes, with_sframe, "libsframe", with_libsframe, NULL);
		sframe_decoder_free(&libsframe);
	}

	if (!eh_frame_open(&eh_frame, &object.mem, object.abi, &object.image,
			   &object.eh_frame_hdr)) {
		libdw = dwarf_getcfi_elf(object.elf);
		race(eh_frame.nr_fdes, with_eh_frame, "fresh libdw", with_libdw, reopen_libdw);
		race(eh_frame.nr_fdes, with_eh_frame, "warm libdw", with_libdw, NULL);
		dwarf_cfi_end(libdw);
	}
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: speed FILE...");

	for (int i = 1; i < argc; i++) {
		if (!object_open(&object, argv[i]))
			errx(2, "%s is no program or library of a known ABI", argv[i]);
		race_object();
		object_close(&object);
	}
	return 0;
}
