// SPDX-License-Identifier: GPL-2.0
/*
 * Tables of a loaded library that the kernel must decline, or find corrupt.
 */
#include <byteswap.h>
#include <sys/mman.h>

#include "route.h"
#include "shape.h"

#define SFRAME_MAGIC		0xdee2
#define SFRAME_ABI_AARCH64_BE	1

static void *writable_table(const char *build, unsigned int type)
{
	void *table, *pages;
	size_t size;

	lib = load_hop(build);
	table = hop_table(&lib, type);
	pages = segment_pages(&lib, table, &size);
	require(!mprotect(pages, size, PROT_READ | PROT_WRITE));
	return table;
}

/* The library has an .eh_frame too, which then does the job. */
static void expect_declined(void)
{
	trap_watch();
	ignore_sframe_of(&lib.object);
	for (int i = 0; i < 2; i++) {
		travel_through(lib.fn);
		expect_complete();
	}
}

static void expect_corrupt(void)
{
	trap_watch();
	for (int i = 0; i < 2; i++) {
		travel_through(lib.fn);
		expect_cut(2, END_BAD_TABLE);
	}
}

static struct sframe_header *sframe(void)
{
	return writable_table("sframe", PT_GNU_SFRAME);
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
	expect_corrupt();
}

CASE(sframe_fdes_outside)
{
	sframe()->fdes_offset = -16;
	expect_corrupt();
}

CASE(sframe_fres_outside)
{
	sframe()->fres_offset = 1 << 30;
	expect_corrupt();
}

CASE(sframe_fres_cut_off)
{
	sframe()->fres_size = 0;
	expect_corrupt();
}

static struct eh_frame_hdr *index_header;

static void point_index_outside(void)
{
	for (unsigned int i = 0; i < index_header->count; i++)
		index_header->index[i].fde = 1 << 30;
}

static void make_fdes_endless(void)
{
	for (unsigned int i = 0; i < index_header->count; i++)
		*(uint32_t *)((void *)index_header + index_header->index[i].fde) = 0x7fff0000;
}

static void damage_eh_frame(void (*damage)(void), unsigned int reasons)
{
	index_header = writable_table("eh_frame", PT_GNU_EH_FRAME);
	trap_rehearse(travel_through_lib, damage);
	expect_cut(2, reasons);
}

CASE(eh_frame_fde_outside)
{
	damage_eh_frame(point_index_outside, END_BAD_TABLE);
}

CASE(eh_frame_fde_endless)
{
	damage_eh_frame(make_fdes_endless, END_BAD_TABLE | END_LIMIT);
}
