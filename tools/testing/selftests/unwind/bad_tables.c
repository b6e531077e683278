// SPDX-License-Identifier: GPL-2.0
/*
 * Tables of a loaded library that the kernel must decline, or find corrupt.
 */
#include <byteswap.h>
#include <sys/mman.h>

#include "hop.h"
#include "shape.h"

static struct hop_lib lib;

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

#define SFRAME_CASE(name, damage, expectation)						\
	CASE(sframe_##name)								\
	{										\
		struct sframe_header *header = writable_table("sframe", PT_GNU_SFRAME);	\
											\
		damage;									\
		expectation();								\
	}

SFRAME_CASE(version_1, header->version = 1, expect_declined)
SFRAME_CASE(unknown_version, header->version = 99, expect_declined)
SFRAME_CASE(unknown_flag, header->flags |= 0x80, expect_declined)
SFRAME_CASE(unsorted, header->flags &= ~SFRAME_F_SORTED, expect_declined)
SFRAME_CASE(other_abi, header->abi = header->abi % 4 + 1, expect_declined)
SFRAME_CASE(other_byte_order, header->magic = bswap_16(header->magic), expect_declined)

SFRAME_CASE(too_many_fdes, header->nr_fdes = 1 << 28, expect_corrupt)
SFRAME_CASE(fdes_outside, header->fdes_offset = -16, expect_corrupt)
SFRAME_CASE(fres_outside, header->fres_offset = 1 << 30, expect_corrupt)
SFRAME_CASE(fres_cut_off, header->fres_size = 0, expect_corrupt)

static struct eh_frame_hdr *index_header;

static void travel_through_lib(void)
{
	travel_through(lib.fn);
}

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
