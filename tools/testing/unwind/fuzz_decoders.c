// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for both decoders, in memory that fails and changes.
 */
#include <assert.h>
#include <stdlib.h>

#include "sframe_internal.h"
#include "../tests/builder.h"

/**
 * struct input - what the fuzzer chooses. make_seeds.sh follows this layout.
 * @abi: an index into test_abis
 * @failing_read: the number of the read that fails, from 1
 * @changing_read: the number of the read before which a byte that it covers changes
 * @change: which byte that is, and what it becomes
 * @func: the function to look in
 * @offset: the address to look up, from there
 * @hdr_offset: where .eh_frame_hdr is in @table
 * @table: an SFrame section, or an image
 */
struct input {
	u8	abi;
	u8	failing_read;
	u8	changing_read;
	u8	change[2];
	u8	func;
	s16	offset;
	u16	hdr_offset;
	u8	table[];
} __packed;

/* Near a page boundary, and to where 32-bit addresses wrap. */
#define TABLE_ADDR	0xfffe0f80UL

static const struct input *input;
static const struct unwind_abi *abi;
static struct unwind_span span = { .addr = TABLE_ADDR };
static struct unwind_memory mem;
static unsigned int nr_reads;
static u8 *table;

int unwind_user_read(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	assert(len && addr >= span.addr && addr + len <= span.addr + span.size);

	if (++nr_reads == input->failing_read)
		return -EFAULT;
	if (nr_reads == input->changing_read)
		table[addr - span.addr + input->change[0] % len] = input->change[1];

	memcpy(dst, table + (addr - span.addr), len);
	return 0;
}

/* Leaves the read that is to fail to unwind_user_read(), which comes next. */
int try_to_read(void *dst, unsigned long addr, unsigned int len)
{
	if (nr_reads + 1 == input->failing_read)
		return -EFAULT;
	return unwind_user_read(&mem, dst, addr, len);
}

static void reset_memory(void)
{
	memcpy(table, input->table, span.size);
	nr_reads = 0;
	mem.work_left = UINT32_MAX;
}

static void check_error(int err)
{
	if (input->failing_read && nr_reads >= input->failing_read)
		assert(err == -EFAULT);
	else
		assert(!err || err == -ENOENT || err == -EOPNOTSUPP || err == -EINVAL ||
		       err == -E2BIG);
}

static void check_loc(const struct unwind_loc *loc)
{
	assert(loc->how <= UNWIND_LOST && loc->reg != UNWIND_REG_NONE);
	assert(!loc->reg || loc->how == UNWIND_AT_REG || loc->how == UNWIND_IN_REG);
	assert(!loc->offset || (loc->how != UNWIND_SAME && loc->how != UNWIND_LOST));
}

/* What the state machine and the cache rely on. */
static void check_rule(const struct unwind_rule *rule)
{
	static const struct unwind_rule outermost = { .flags = UNWIND_RULE_OUTERMOST };

	if (!memcmp(rule, &outermost, sizeof(*rule)))
		return;

	assert(!(rule->flags & ~(UNWIND_RULE_CFA_INDEXED | UNWIND_RULE_CFA_LOADED |
				 UNWIND_RULE_SIGNAL | UNWIND_RULE_RA_SIGNED)));
	assert(!rule->method && rule->cfa.reg != UNWIND_REG_NONE);
	assert((rule->flags & UNWIND_RULE_CFA_INDEXED) || !(rule->cfa.index || rule->cfa.scale));
	assert((rule->flags & UNWIND_RULE_CFA_LOADED) || !rule->cfa.addend);

	check_loc(&rule->ra);
	check_loc(&rule->fp);
	check_loc(&rule->aux);
	assert(rule->ra.how != UNWIND_LOST);
	assert(rule->ra.how != UNWIND_SAME || abi->has_link_register);
	assert(rule->aux.how != UNWIND_AT_REG && rule->aux.how != UNWIND_IN_REG);
}

static void check_row(const struct unwind_row *row, unsigned long pc)
{
	assert(pc - row->start < row->end - row->start);
	assert(pc - row->start <= pc - row->func_start);
	check_rule(&row->rule);
}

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

static void fuzz_sframe(void)
{
	struct sframe_table sframe;

	reset_memory();
	check_error(sframe_open(&sframe, &mem, abi, &span) ?: find_in_sframe(&sframe, &mem));
}

/* As for a module: once a table has passed the check, no lookup finds fault with it. */
static void fuzz_sframe_prepare(void)
{
	struct unwind_span section = { (unsigned long)table, span.size };
	struct unwind_memory kernel = { .is_kernel = true };
	struct sframe_table sframe;

	reset_memory();
	if (sframe_sort(abi, table, span.size))
		return;

	assert(!sframe_open(&sframe, &kernel, abi, &section));
	if (!sframe_check(&sframe, abi))
		assert(find_in_sframe(&sframe, &kernel) != -EINVAL);
}

static int find_in_eh_frame(const struct eh_frame_table *eh_frame)
{
	unsigned long pc = span.addr + input->hdr_offset + input->offset;
	struct unwind_row row;
	int err;

	if (eh_frame->nr_fdes)
		pc += (s32)unwind_load(table + eh_frame->index_offset +
				       input->func % eh_frame->nr_fdes * 8, 4, abi->big_endian);

	memset(&row, 0xff, sizeof(row));
	pc = abi->word_size == 4 ? (u32)pc : pc;
	err = eh_frame_find(eh_frame, &mem, abi, pc, &row);
	if (!err)
		check_row(&row, pc);
	return err;
}

static void fuzz_eh_frame(void)
{
	struct unwind_span hdr = { span.addr + input->hdr_offset, span.size - input->hdr_offset };
	struct eh_frame_table eh_frame;

	reset_memory();
	check_error(eh_frame_open(&eh_frame, &mem, abi, &span, &hdr) ?:
		    find_in_eh_frame(&eh_frame));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (size < sizeof(*input))
		return 0;

	input = (const struct input *)data;
	abi = test_abis[input->abi % ARRAY_SIZE(test_abis)];
	span.size = size - sizeof(*input);
	table = malloc(span.size);

	fuzz_sframe();
	fuzz_sframe_prepare();
	fuzz_eh_frame();

	free(table);
	return 0;
}
