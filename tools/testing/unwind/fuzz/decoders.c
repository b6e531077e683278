// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for the decoders, in memory that fails and changes. Each of them gets
 * every input.
 */
#include "../tests/abis.h"
#include "decoders.h"
#include "mutate.h"

/* Near a page boundary, and to where 32-bit addresses wrap. */
#define TABLE_ADDR	0xfffe0f80UL

const struct input *input;
const struct unwind_abi *abi;
struct unwind_span span;
struct unwind_memory mem;
u8 *table;

static const struct unwind_span *bounds;
static unsigned int nr_reads;
static bool is_hostile;

static int read_table(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	unsigned long offset = addr - span.addr;

	assert(len);
	assert(!bounds || (addr >= bounds->addr && addr + len <= bounds->addr + bounds->size));

	if (is_hostile && ++nr_reads == input->failing_read)
		return -EFAULT;
	if (offset > span.size || len > span.size - offset)
		return -EINVAL;
	if (is_hostile && nr_reads == input->changing_read)
		table[offset + input->change[0] % len] = input->change[1];

	memcpy(dst, table + offset, len);
	return 0;
}

/* Restore the input's bytes at @span. A read outside of @allowed, if given, is a finding. */
void reset_memory(const struct unwind_span *allowed, enum temper temper)
{
	memcpy(table, input->table, span.size);
	bounds = allowed;
	nr_reads = 0;
	is_hostile = temper == HOSTILE;

	mem = (struct unwind_memory) {
		.window_start	= span.addr,
		.window_size	= is_hostile ? min(input->window * 64U, span.size) : span.size,
		.window_bias	= (unsigned long)table - span.addr,
		.work_left	= is_hostile && input->budget ? input->budget * 256 : LONG_MAX,
		.read		= read_table,
	};
}

/* A read that has failed must not pass for a fault of the file's, which would be cached. */
void check_error(int err)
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

/* What the walker and the cache rely on. */
void check_rule(const struct unwind_rule *rule)
{
	static const struct unwind_rule outermost = { .flags = UNWIND_RULE_OUTERMOST };

	if (!memcmp(rule, &outermost, sizeof(*rule)))
		return;

	assert(!(rule->flags & ~(UNWIND_RULE_CFA_INDEXED | UNWIND_RULE_CFA_LOADED |
				 UNWIND_RULE_SIGNAL | UNWIND_RULE_RA_SIGNED)));
	assert(!rule->method && rule->cfa.reg != UNWIND_REG_NONE);
	if (!(rule->flags & UNWIND_RULE_CFA_INDEXED))
		assert(rule->cfa.has_link ? rule->flags & UNWIND_RULE_CFA_LOADED :
					    !rule->cfa.scale);
	assert((rule->flags & UNWIND_RULE_CFA_LOADED) || !rule->cfa.addend);

	check_loc(&rule->ra);
	check_loc(&rule->fp);
	check_loc(&rule->aux);
	assert(rule->ra.how != UNWIND_LOST);
	assert(rule->ra.how != UNWIND_SAME || abi->has_link_register);
	assert(rule->aux.how != UNWIND_AT_REG && rule->aux.how != UNWIND_IN_REG);
}

void check_row(const struct unwind_row *row, unsigned long pc)
{
	assert(pc - row->start < row->end - row->start);
	assert(pc - row->start <= pc - row->func_start);
	check_rule(&row->rule);
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	return mutate(data, size, max_size, seed, sizeof(struct input));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (size < sizeof(*input))
		return -1;

	input = (const struct input *)data;
	abi = test_abis[input->abi % ARRAY_SIZE(test_abis)];
	span = (struct unwind_span) { TABLE_ADDR, size - sizeof(*input) };
	table = malloc(span.size);

	fuzz_sframe();
	fuzz_eh_frame();
	fuzz_index();
	fuzz_code();

	span.addr = 0;
	fuzz_elf();

	free(table);
	return 0;
}
