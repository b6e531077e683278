// SPDX-License-Identifier: GPL-2.0
/*
 * Take the fuzzer's input for an .eh_frame section that has no index. The one that the kernel
 * builds must give the same rows as an .eh_frame_hdr that is written here, as a linker would.
 */
#include <linux/sizes.h>

#include "../tests/builder.h"
#include "decoders.h"
#include "eh_frame_internal.h"

#define MAX_FDES	256
/* The image has this much code before the section. */
#define TEXT_SIZE	SZ_1M

static struct unwind_span image, section;

/* Both members count from the start of the section. */
static struct eh_frame_entry linked[MAX_FDES];
static u32 nr_linked;

static u32 word_at(u64 offset)
{
	return unwind_load(table + input->start + offset, sizeof(u32), abi->big_endian);
}

/* Return: false if a linker would give up, because two functions start at one address. */
static bool link_fde(u32 offset)
{
	struct eh_frame_func func;
	u32 place = nr_linked;
	s32 start;

	if (eh_frame_read_fde(&func, &mem, abi, &section, offset) || !func.size ||
	    func.start < image.addr || func.start >= image.addr + image.size)
		return true;

	start = func.start - section.addr;
	for (; place && linked[place - 1].func_start > start; place--)
		linked[place] = linked[place - 1];
	linked[place] = (struct eh_frame_entry) { start, offset };
	nr_linked++;
	return !place || linked[place - 1].func_start != start;
}

static bool link_section(void)
{
	nr_linked = 0;

	for (u64 offset = 0; offset + 8 <= section.size; offset += 4ULL + word_at(offset)) {
		if (word_at(offset) < 4 || offset + 4 + word_at(offset) > section.size)
			break;
		if (word_at(offset + 4) && !link_fde(offset))
			return false;
	}
	return true;
}

/* Put an .eh_frame_hdr at the start of the image, and the window of the memory on it. */
static void open_linked(struct eh_frame_table *eh_frame)
{
	static u8 buf[TEST_HDR_SIZE(MAX_FDES)];
	u32 distance = section.addr - image.addr;
	struct builder b = { abi, buf };

	put_bytes(&b, (struct bytes)BYTES(EH_FRAME_HDR_VERSION, DW_EH_PE_omit, DW_EH_PE_udata4,
					  DW_EH_PE_datarel | DW_EH_PE_sdata4));
	put_int(&b, nr_linked, 4);
	for (u32 i = 0; i < nr_linked; i++) {
		put_int(&b, linked[i].func_start + distance, 4);
		put_int(&b, linked[i].fde + distance, 4);
	}

	mem.window_start = image.addr;
	mem.window_size = b.pos;
	mem.window_bias = (unsigned long)buf - image.addr;
	assert(!eh_frame_open(eh_frame, &mem, abi, &image,
			      &(struct unwind_span) { image.addr, b.pos }));
}

/* Count and then fill, as a worker does. The caller frees &eh_frame_table.built. */
static int build_index(struct eh_frame_table *eh_frame)
{
	struct eh_frame_entry *entries;
	u32 room;
	int err;

	err = eh_frame_build_index(eh_frame, &mem, abi, &image, &section, NULL, MAX_FDES);
	if (err)
		return err;

	room = eh_frame->nr_fdes;
	entries = malloc(room * sizeof(*entries));
	err = eh_frame_build_index(eh_frame, &mem, abi, &image, &section, entries, room);
	if (err) {
		free(entries);
		return err;
	}

	assert(eh_frame->nr_fdes <= room);
	for (u32 i = 1; i < eh_frame->nr_fdes; i++)
		assert(entries[i - 1].func_start <= entries[i].func_start);
	return 0;
}

static unsigned long address_in(const struct eh_frame_entry *entries, u32 count)
{
	return chosen_address(section.addr + (count ? entries[input->func % count].func_start : 0));
}

static void compare_with_linked(const struct eh_frame_table *built)
{
	struct eh_frame_table hdr;
	struct found ours, theirs;
	unsigned long pc;

	if (!link_section())
		return;
	pc = address_in(linked, nr_linked);

	check_checkpoints(built, pc);
	ours = find_in_eh_frame(built, pc, NULL);

	open_linked(&hdr);
	theirs = find_in_eh_frame(&hdr, pc, NULL);
	assert(!memcmp(&ours, &theirs, sizeof(ours)));
	assert(built->nr_fdes == nr_linked);
}

/* What is found must be the rest of the segment, and start with a CIE. */
static void fuzz_locate(void)
{
	struct unwind_span found;
	int err;

	reset_memory(&section, HOSTILE);
	mem.work_left = min(mem.work_left, 10000);
	err = eh_frame_locate(&mem, abi, &section, &found);
	check_error(err);
	if (err)
		return;

	assert(found.addr >= section.addr && found.addr % sizeof(u32) == 0);
	assert(found.addr + found.size == section.addr + section.size);
	assert(input->changing_read || !word_at(found.addr - section.addr + 4));
}

void fuzz_index(void)
{
	struct eh_frame_table built;
	int err;

	if (input->start >= span.size)
		return;
	image = (struct unwind_span) { span.addr - TEXT_SIZE, TEXT_SIZE + span.size };
	section = (struct unwind_span) { span.addr + input->start, span.size - input->start };

	reset_memory(&image, CALM);
	if (!build_index(&built)) {
		compare_with_linked(&built);
		free((void *)built.built);
	}

	reset_memory(&image, HOSTILE);
	err = build_index(&built);
	if (!err) {
		err = find_in_eh_frame(&built, address_in(built.built, built.nr_fdes), NULL).err;
		free((void *)built.built);
	}
	check_error(err);

	fuzz_locate();
}
