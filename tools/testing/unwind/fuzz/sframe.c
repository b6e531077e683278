// SPDX-License-Identifier: GPL-2.0
/*
 * Take the fuzzer's input for an SFrame section.
 */
#include "decoders.h"
#include "sframe_internal.h"

static int find_in_sframe(const struct sframe_table *sframe, struct unwind_memory *from)
{
	u32 fde = sframe_fde_offset(sframe, sframe->nr_fdes ? input->func % sframe->nr_fdes : 0);
	unsigned long pc = sframe->span.addr + input->offset;
	struct unwind_row row;
	int err;

	if (sframe->nr_fdes)
		pc += sframe_func_start(sframe, abi, table + fde, fde);

	memset(&row, 0xff, sizeof(row));
	err = sframe_find(sframe, from, abi, pc, &row);
	if (!err)
		check_row(&row, pc);
	return err;
}

static void fuzz_lookup(void)
{
	struct sframe_table sframe;

	reset_memory(&span, HOSTILE);
	check_error(sframe_open(&sframe, &mem, abi, &span) ?: find_in_sframe(&sframe, &mem));
}

/* As for a module: once a table has passed the check, no lookup finds fault with it. */
static void fuzz_prepare(void)
{
	struct unwind_span section = { (unsigned long)table, span.size };
	struct unwind_memory kernel = UNWIND_KERNEL_MEMORY;
	struct sframe_table sframe;

	reset_memory(&span, CALM);
	if (sframe_sort(abi, table, span.size))
		return;

	assert(!sframe_open(&sframe, &kernel, abi, &section));
	if (!sframe_check(&sframe, abi))
		assert(find_in_sframe(&sframe, &kernel) != -EINVAL);
}

void fuzz_sframe(void)
{
	fuzz_lookup();
	fuzz_prepare();
}
