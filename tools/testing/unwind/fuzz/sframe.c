// SPDX-License-Identifier: GPL-2.0
/*
 * Take the fuzzer's input for an SFrame section.
 */
#include "decoders.h"
#include "sframe_internal.h"

static int find_in_sframe(const struct sframe_table *sframe)
{
	u32 fde = sframe_fde_offset(sframe, sframe->nr_fdes ? input->func % sframe->nr_fdes : 0);
	unsigned long pc = sframe->span.addr + input->offset;
	struct unwind_row row;
	int err;

	if (sframe->nr_fdes)
		pc += sframe_func_start(sframe, abi, table + fde, fde);

	memset(&row, 0xff, sizeof(row));
	err = sframe_find(sframe, &mem, abi, pc, &row);
	if (!err)
		check_row(&row, pc);
	return err;
}

void fuzz_sframe(void)
{
	struct sframe_table sframe;

	reset_memory(&span, HOSTILE);
	check_error(sframe_open(&sframe, &mem, abi, &span) ?: find_in_sframe(&sframe));
}
