// SPDX-License-Identifier: GPL-2.0
/*
 * Tables that the kernel must decline, or find corrupt. Each case damages a copy
 * of a library's file.
 */
#include <byteswap.h>

#include "image.h"
#include "route.h"
#include "shape.h"

#define SFRAME_MAGIC		0xdee2
#define SFRAME_ABI_AARCH64_BE	1

static struct image image;

/* The library has an .eh_frame too, which then does the job. */
static void expect_declined(void)
{
	lib = load_image(&image);
	trap_watch();
	ignore_sframe_of(&lib.object);
	for (int i = 0; i < 2; i++) {
		travel_through(lib.fn);
		expect_complete();
	}
}

static void expect_end_in_library(unsigned int reasons)
{
	for (int i = 0; i < 2; i++) {
		travel_blindly(lib.fn);
		expect_cut(2, reasons);
	}
}

static void expect_step_by(enum method method, unsigned int reasons)
{
	for (int i = 0; i < 2; i++) {
		const struct trace *trace;

		travel_blindly(lib.fn);
		trace = trap_trace();
		compare_frames(trace, &trap_stack, trap_stack.nr);
		require((trace->end.reason & reasons) && trace->end.steps[method] == 1);
	}
}

/* The library's frame pointer or its code takes over, unless they are spoilt or turned off. */
static void expect_corrupt(unsigned int reasons)
{
	lib = load_image(&image);
	trap_watch();
	expect_step_by(FP, reasons);

	set_methods("sframe,eh_frame,code");
	expect_step_by(CODE, reasons);

	use_no_code();
	expect_step_by(FP, reasons);

	spoil_frame_pointer = true;
	expect_end_in_library(reasons);
	spoil_frame_pointer = false;

	use_only_tables();
	expect_end_in_library(reasons);
}

static struct sframe_header *sframe(void)
{
	image = read_image("sframe_fp");
	return image_table(&image, PT_GNU_SFRAME);
}

CASE(sframe_version_1)
{
	sframe()->version = 1;
	expect_declined();
}

CASE(sframe_unknown_version)
{
	sframe()->version = 99;
	expect_declined();
}

CASE(sframe_unknown_flag)
{
	sframe()->flags |= 0x80;
	expect_declined();
}

CASE(sframe_unsorted)
{
	sframe()->flags &= ~SFRAME_F_SORTED;
	expect_declined();
}

CASE(sframe_other_abi)
{
	sframe()->abi = SFRAME_ABI_AARCH64_BE;
	expect_declined();
}

CASE(sframe_other_byte_order)
{
	sframe()->magic = bswap_16(SFRAME_MAGIC);
	expect_declined();
}

CASE(sframe_too_many_fdes)
{
	sframe()->nr_fdes = 1 << 28;
	expect_corrupt(END_BAD_TABLE);
}

CASE(sframe_fdes_outside)
{
	sframe()->fdes_offset = -16;
	expect_corrupt(END_BAD_TABLE);
}

CASE(sframe_fres_outside)
{
	sframe()->fres_offset = 1 << 30;
	expect_corrupt(END_BAD_TABLE);
}

CASE(sframe_fres_cut_off)
{
	sframe()->fres_size = 0;
	expect_corrupt(END_BAD_TABLE);
}

static struct eh_frame_hdr *eh_frame_hdr(void)
{
	image = read_image("eh_frame_fp");
	return image_table(&image, PT_GNU_EH_FRAME);
}

CASE(eh_frame_fde_outside)
{
	struct eh_frame_hdr *header = eh_frame_hdr();

	for (unsigned int i = 0; i < header->count; i++)
		header->index[i].fde = 1 << 30;
	expect_corrupt(END_BAD_TABLE);
}

CASE(eh_frame_fde_endless)
{
	struct eh_frame_hdr *header = eh_frame_hdr();

	for (unsigned int i = 0; i < header->count; i++)
		*(uint32_t *)((void *)header + header->index[i].fde) = 0x7fff0000;
	expect_corrupt(END_BAD_TABLE | END_LIMIT);
}

/* "objcopy -R .eh_frame" leaves the index, and zeros where it points to. */
CASE(eh_frame_removed)
{
	struct eh_frame_hdr *header = eh_frame_hdr();
	char *start = (char *)&header->eh_frame + header->eh_frame, *end = start;

	for (unsigned int i = 0; i < header->count; i++) {
		char *fde = (char *)header + header->index[i].fde;

		if (fde >= end)
			end = fde + sizeof(uint32_t) + *(uint32_t *)fde;
	}
	memset(start, 0, end - start);
	expect_corrupt(END_BAD_TABLE);
}

/* This function's table is well-formed, but its rule leads far away from the stack. */
static __opaque void with_wrong_rule(const struct hop *next)
{
	asm volatile(".cfi_remember_state; .cfi_def_cfa_offset 0x70000000" : : : "memory");
	next->fn(next + 1);
	asm volatile(".cfi_restore_state" : : : "memory");
}

CASE(rule_leads_nowhere)
{
	const struct trace *trace;

	trap_watch();
	for (int i = 0; i < 2; i++) {
		travel_blindly(with_wrong_rule);
		trace = trap_trace();
		compare_frames(trace, &trap_stack, trap_stack.nr);
		require(trace->end.reason == END_OUTERMOST && trace->end.steps[FP] == 1);
	}

	use_only_tables();
	travel_blindly(with_wrong_rule);
	expect_cut(2, END_FAULT | END_BAD_FRAME);
}
