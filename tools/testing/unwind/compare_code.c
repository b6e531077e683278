// SPDX-License-Identifier: GPL-2.0
/*
 * Compare the rules that are read from code with those of .eh_frame, at instructions and
 * at return addresses. The output is a table with a line for each ABI and kind of frame.
 * It fails if in any line too few are answered, or too many wrongly.
 */
#include <err.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <linux/unaligned.h>

#include "code_internal.h"
#include "faulty_cfi.h"
#include "../tests/abis.h"

/* Most frames of a stack are return addresses, but few instructions are calls. */
#define CALL_DENSITY	4

/* In percent, by ABI, and at return addresses and then at any instruction. */
static const struct limits {
	const char	*abi;
	double		min_answered[2];
	double		max_wrong[2];
} limits[ARRAY_SIZE(test_abis)] = {
	{ "x86_64",	{ 85, 88 }, { 0.12, 0.05 } },
	{ "arm64",	{ 92, 93 }, { 0.02, 0.02 } },
	{ "s390",	{ 92, 91 }, { 0.02, 0.02 } },
	{ "i386",	{ 65, 81 }, { 0.90, 0.50 } },
};

/*
 * RIGHT rules give the same CFA, and the same return address and registers or none.
 * UNCHECKED ones take the CFA from another register or stack slot than the table does, and
 * agree with it on everything that is relative to the CFA. Any other is WRONG, unless the
 * function's table contradicts its instructions: then that is BAD_CFI.
 */
enum verdict { UNANSWERED, RIGHT, UNCHECKED, WRONG, BAD_CFI, NR_VERDICTS };

static const char *const verdict_names[] = {
	"unanswered", "right", "unchecked", "wrong", "bad-cfi",
};

struct tally {
	unsigned long	verdicts[NR_VERDICTS];
	unsigned long	frames;
	unsigned long	work;
	long		worst_work;
};

/* By ABI, and by whether the frame was interrupted. */
static struct tally tallies[ARRAY_SIZE(test_abis)][2];

static struct unwind_code_scratch scratch;
static unsigned int stride = 1;
static const char *listed = "";

static bool same_loc(struct unwind_loc a, struct unwind_loc b)
{
	return !memcmp(&a, &b, sizeof(a));
}

/* Restate @loc as an offset from the CFA of @rule, if that can be done. */
static struct unwind_loc from_cfa(const struct unwind_rule *rule, struct unwind_loc loc)
{
	if (loc.how == UNWIND_AT_REG && loc.reg == rule->cfa.reg &&
	    !(rule->flags & UNWIND_RULE_CFA_LOADED))
		return unwind_at_cfa(loc.offset - rule->cfa.offset);
	return loc;
}

/*
 * s390 code reloads SP from the slot after that of %r14, and there the table has a plain
 * CFA. Restate such a rule as the table would, if that saves %r14 too.
 */
static void undo_sp_reload(const struct unwind_abi *abi, struct unwind_rule *rule,
			   const struct unwind_rule *cfi)
{
	if (!abi->sp_offset || rule->flags != UNWIND_RULE_CFA_LOADED || cfi->flags ||
	    cfi->ra.how != UNWIND_AT_CFA || rule->cfa.addend != -abi->sp_offset)
		return;

	rule->flags = 0;
	rule->cfa.addend = 0;
	rule->cfa.offset -= cfi->ra.offset + abi->word_size;
}

/*
 * From a save to the first change of a register, and again after it is restored, its value
 * is in two places, and a table may name either. Neither can be so after a call for the
 * link register.
 */
static bool agrees(const struct unwind_rule *rule, struct unwind_loc ours,
		   const struct unwind_rule *cfi, struct unwind_loc theirs, bool *unchecked)
{
	ours = from_cfa(rule, ours);
	theirs = from_cfa(cfi, theirs);
	if (same_loc(ours, theirs) || ours.how == UNWIND_LOST || theirs.how == UNWIND_LOST)
		return true;
	if (ours.how == UNWIND_SAME || theirs.how == UNWIND_SAME)
		return true;
	if (ours.how == theirs.how && ours.reg == theirs.reg)
		return false;

	*unchecked = true;
	return true;
}

static enum verdict judge(const struct unwind_abi *abi, struct unwind_rule rule,
			  const struct unwind_rule *cfi)
{
	const u8 form = UNWIND_RULE_CFA_LOADED | UNWIND_RULE_CFA_INDEXED;
	bool unchecked;

	if ((rule.flags | cfi->flags) & UNWIND_RULE_OUTERMOST)
		return rule.flags & cfi->flags & UNWIND_RULE_OUTERMOST ? RIGHT : WRONG;

	rule.flags &= form;
	undo_sp_reload(abi, &rule, cfi);
	unchecked = rule.cfa.reg != cfi->cfa.reg || rule.flags != (cfi->flags & form) ||
		    (rule.flags && rule.cfa.offset != cfi->cfa.offset);
	if (!unchecked && memcmp(&rule.cfa, &cfi->cfa, sizeof(rule.cfa)))
		return WRONG;

	if (!agrees(&rule, rule.ra, cfi, cfi->ra, &unchecked) ||
	    !agrees(&rule, rule.fp, cfi, cfi->fp, &unchecked) ||
	    !agrees(&rule, rule.aux, cfi, cfi->aux, &unchecked))
		return WRONG;
	return unchecked ? UNCHECKED : RIGHT;
}

static void print_rule(const char *name, const struct unwind_rule *rule)
{
	const struct unwind_loc *locs[] = { &rule->ra, &rule->fp, &rule->aux };

	printf(" %s: flags %#x cfa r%d%+d%+d", name, rule->flags, rule->cfa.reg, rule->cfa.offset,
	       rule->cfa.addend);
	for (int i = 0; i < ARRAY_SIZE(locs); i++)
		printf(" %c%d%+d", "scmrx"[locs[i]->how], locs[i]->reg, locs[i]->offset);
}

/* LLVM's tables for s390 go on to describe a frame after "lmg ...,%r15" has taken it down. */
static bool is_undescribed_epilogue(const struct unwind_abi *abi, struct unwind_memory *text,
				    unsigned long ip)
{
	u8 before[6];

	return abi->elf_machine == EM_S390 && !unwind_read(text, before, ip - 6, 6) &&
	       before[0] == 0xeb && (before[1] & 15) == 15 && before[5] == 0x04;
}

/* Decode the instruction at &unwind_path.ip into the scratch memory, and move on past it. */
static enum unwind_flow decode_next(struct unwind_memory *text, struct unwind_path *path,
				    unsigned long end)
{
	struct unwind_insn *insn = &scratch.insn;
	enum unwind_flow flow;

	scratch.mem = text;
	scratch.text_size = 0;
	text->work_left = INT_MAX;
	insn->bytes = (const u8 *)(path->ip + text->window_bias);
	insn->size = min(end - path->ip, 16UL);
	insn->length = 0;
	flow = arch_unwind_code_step(path, insn);
	path->ip += insn->length;
	return flow;
}

static bool has_bad_cfi(struct object *object, const struct eh_frame_table *table,
			struct unwind_memory *text, const struct eh_frame_func *func)
{
	const unsigned long end = func->start + func->size;
	const struct unwind_insn *insn = &scratch.insn;
	struct unwind_path path;

	unwind_path_init(&path, object->abi, func->start);
	for (unsigned long ip = path.ip; ip < end; ip = path.ip) {
		enum unwind_flow flow = decode_next(text, &path, end);
		bool jumps = flow == UNWIND_FLOW_JUMP || flow == UNWIND_FLOW_BRANCH;

		if (!insn->length)
			break;
		if (cfi_contradicts_insn(object, table, ip, insn->bytes, insn->length,
					 jumps ? insn->target : 0))
			return true;
	}
	return false;
}

static void compare_at(struct object *object, const struct eh_frame_table *table,
		       struct unwind_memory *text, unsigned long ip, bool interrupted)
{
	static struct eh_frame_scratch cfi_scratch;
	struct tally *tally = tallies[0];
	struct unwind_rule rule = {};
	enum verdict verdict;
	struct unwind_row row;
	long work;

	/* A signal's trampoline is the business of the architecture's hooks. */
	object->mem.work_left = LONG_MAX;
	if (eh_frame_find(table, &object->mem, object->abi, ip - !interrupted, &row,
			  &cfi_scratch) || (row.rule.flags & UNWIND_RULE_SIGNAL))
		return;

	if (interrupted && is_undescribed_epilogue(object->abi, text, ip))
		return;

	text->work_left = INT_MAX;
	if (unwind_code_find(text, object->abi, ip, interrupted, &rule, &scratch))
		verdict = UNANSWERED;
	else
		verdict = judge(object->abi, rule, &row.rule);
	work = INT_MAX - text->work_left;

	if (verdict == WRONG && has_bad_cfi(object, table, text, &cfi_scratch.func))
		verdict = BAD_CFI;

	for (int i = 0; i < ARRAY_SIZE(test_abis); i++) {
		if (test_abis[i]->elf_machine == object->abi->elf_machine)
			tally = &tallies[i][interrupted];
	}
	tally->verdicts[verdict]++;
	tally->frames++;
	tally->work += work;
	tally->worst_work = max(tally->worst_work, work);

	if (strstr(listed, verdict_names[verdict])) {
		printf("# %s %s %s %#lx work %ld", verdict_names[verdict],
		       interrupted ? "interrupted" : "return", object->path, ip, work);
		print_rule("code", &rule);
		print_rule("cfi", &row.rule);
		puts(scratch.goal ? " by its prologue" : "");
	}
}

/* The same frames on every run, and none of the patterns that a fixed step would fall into. */
static bool is_sampled(unsigned long ip, unsigned int one_in)
{
	return one_in <= 1 || (ip * 0x9e3779b97f4a7c15 >> 32) % one_in == 0;
}

static bool is_filler(const struct unwind_abi *abi, const u8 *code)
{
	if (abi->elf_machine == EM_AARCH64)
		return get_unaligned_le32(code) == 0xd503201f;
	/* The operands of "exrl" lie after the function, and are never jumped to. */
	if (abi->elf_machine == EM_S390)
		return (code[0] == 0x07 && code[1] < 0x10) || code[0] >> 4 == 0xd;

	while (*code == 0x66 || *code == 0x2e)
		code++;
	if (abi->word_size == 4 && code[0] == 0x8d)	/* lea 0(%esi), %esi */
		return memchr("\x76\x74\xb6\xb4\xbc", code[1], 5);
	return code[0] == 0x90 || code[0] == 0xcc || (code[0] == 0x0f && code[1] == 0x1f);
}

/* Go through the instructions of a function, but for the padding after a jump or a call. */
static void compare_function(struct object *object, const struct eh_frame_table *table,
			     struct unwind_memory *text, unsigned long ip, unsigned long end)
{
	struct unwind_insn *insn = &scratch.insn;
	struct unwind_path path;
	bool reached = true;

	unwind_path_init(&path, object->abi, ip);
	for (; ip < end; ip = path.ip) {
		const u8 *code = (const u8 *)(ip + text->window_bias);
		enum unwind_flow flow = decode_next(text, &path, end);

		if (!insn->length)
			break;

		if (!reached && is_filler(object->abi, code))
			continue;
		reached = flow == UNWIND_FLOW_NEXT || flow == UNWIND_FLOW_BRANCH ||
			  flow == UNWIND_FLOW_PADDING || flow == UNWIND_FLOW_MAY_RETURN;

		if (is_sampled(ip, stride))
			compare_at(object, table, text, ip, true);
		if (flow == UNWIND_FLOW_CALL && is_sampled(ip, stride / CALL_DENSITY))
			compare_at(object, table, text, path.ip, false);
	}
}

static unsigned long function_start(const struct object *object, const struct eh_frame_table *table,
				    u32 index)
{
	const char *entries = object->mapping + (table->base - object->image.addr) +
			      table->index_offset;

	return table->base +
	       (s32)unwind_load(entries + index * sizeof(struct eh_frame_entry), 4,
				object->abi->big_endian);
}

static void compare_segment(struct object *object, const struct eh_frame_table *table,
			    unsigned long start, unsigned long size)
{
	struct unwind_memory text = memory_of(object->mapping + (start - object->image.addr),
					      start, size);

	for (u32 i = 0; i < table->nr_fdes; i++) {
		unsigned long function = function_start(object, table, i), end = start + size;

		if (i + 1 < table->nr_fdes)
			end = min(end, function_start(object, table, i + 1));
		if (function >= start)
			compare_function(object, table, &text, function, end);
	}
}

static int visit(const char *path, const struct stat *stat, int type, struct FTW *walk)
{
	struct eh_frame_table table;
	struct object object;
	GElf_Phdr segment;

	if (type != FTW_F || !S_ISREG(stat->st_mode) || !object_open(&object, path))
		return 0;

	if (object.eh_frame_hdr.size &&
	    !eh_frame_open(&table, &object.mem, object.abi, &object.image, &object.eh_frame_hdr) &&
	    !table.is_wide) {
		for (int i = 0; gelf_getphdr(object.elf, i, &segment); i++) {
			if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
				compare_segment(&object, &table, segment.p_vaddr, segment.p_filesz);
		}
	}
	object_close(&object);
	return 0;
}

/* Return: whether there were frames, and the rules for them are good enough. */
static bool report(void)
{
	bool found = false, good = true;

	printf("%-7s %-11s %9s %9s %10s %7s %8s %9s %10s\n", "abi", "frame", "frames", "answered%",
	       "unchecked%", "wrong%", "bad-cfi%", "mean-work", "worst-work");

	for (int i = 0; i < ARRAY_SIZE(tallies); i++) {
		for (int interrupted = 1; interrupted >= 0; interrupted--) {
			const struct tally *tally = &tallies[i][interrupted];
			double percent = tally->frames / 100.0;

			if (!tally->frames)
				continue;
			printf("%-7s %-11s %9lu %9.2f %10.2f %7.4f %8.4f %9lu %10ld\n",
			       limits[i].abi, interrupted ? "interrupted" : "return", tally->frames,
			       100 - tally->verdicts[UNANSWERED] / percent,
			       tally->verdicts[UNCHECKED] / percent,
			       tally->verdicts[WRONG] / percent, tally->verdicts[BAD_CFI] / percent,
			       tally->work / tally->frames, tally->worst_work);

			found = true;
			good &= tally->frames - tally->verdicts[UNANSWERED] >=
				limits[i].min_answered[interrupted] * percent;
			good &= tally->verdicts[WRONG] <=
				limits[i].max_wrong[interrupted] * percent;
		}
	}
	return found && good;
}

int main(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "l:s:")) != -1) {
		if (option == 'l')
			listed = optarg;
		else if (option == 's' && atoi(optarg) > 0)
			stride = atoi(optarg);
		else
			errx(2,
			     "usage: [-s one-in] [-l wrong,unanswered,unchecked,bad-cfi] path...");
	}

	for (; optind < argc; optind++) {
		if (nftw(argv[optind], visit, 16, FTW_PHYS))
			err(2, "%s", argv[optind]);
	}
	return !report();
}
