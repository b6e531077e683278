// SPDX-License-Identifier: GPL-2.0
/*
 * Reduce .eh_frame to a frame table.
 *
 * CFI says where every register is saved. The unwinder only asks whether there is a
 * frame record, and the answers take a fraction of the space. Two things that it needs
 * are not in the CFI, and come from the instructions: see check_fp().
 */
#include <linux/align.h>
#include <linux/cleanup.h>
#include <linux/err.h>
#include <linux/minmax.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include <asm/frame_table.h>

#include "../decode/eh_frame.h"
#include "table.h"

/* Bytes of runs from one mark to the next. A lookup reads about half as many. */
#define MARK_DISTANCE		96
/* A head, and two numbers of 32 bits. */
#define MAX_RUN_SIZE		11

/**
 * struct builder - the state of a table that is being built
 * @source: what it is made from
 * @mem: reads the CFI
 * @index: the functions in the CFI, in order
 * @scratch: for the decoder
 * @base: the address of the first function
 * @end: the address up to which there are runs
 * @runs: room for as many bytes as the CFI has
 * @size: how many of those are in use
 * @marks: room for one mark for each function
 * @nr_marks: how many of those are in use
 */
struct builder {
	const struct frame_table_source	*source;
	struct unwind_memory		mem;
	struct eh_frame_table		index;
	struct eh_frame_scratch		scratch;
	unsigned long			base;
	unsigned long			end;
	u8				*runs;
	u32				size;
	struct frame_mark		*marks;
	u32				nr_marks;
};

static void add_number(struct builder *b, u32 value)
{
	for (; value >= 0x80; value >>= 7)
		b->runs[b->size++] = value | 0x80;
	b->runs[b->size++] = value;
}

/* Add a run that reaches from the end of the last one up to @end. */
static int add_run(struct builder *b, u8 type, u32 offset, unsigned long end)
{
	u32 length = (end - b->end) / FRAME_TABLE_INSN_SIZE;

	if (!IS_ALIGNED(end, FRAME_TABLE_INSN_SIZE))
		return -EINVAL;
	if (b->size + MAX_RUN_SIZE > b->source->eh_frame.size)
		return -E2BIG;

	b->runs[b->size++] = type | (offset ? RUN_HAS_OFFSET : 0) |
			     min(length, RUN_LONG) << RUN_LENGTH_SHIFT;
	if (length >= RUN_LONG)
		add_number(b, length - RUN_LONG);
	if (offset)
		add_number(b, offset / RUN_OFFSET_UNIT);

	b->end = end;
	return 0;
}

/* Add the gap before the function at @start, with a mark if one is due. */
static int add_gap(struct builder *b, unsigned long start)
{
	if (!b->nr_marks)
		b->base = b->end = start;
	if (start < b->end)
		return -EINVAL;

	if (!b->nr_marks || b->size - b->marks[b->nr_marks - 1].pos >= MARK_DISTANCE) {
		b->marks[b->nr_marks++] = (struct frame_mark) {
			.insn	= (b->end - b->base) / FRAME_TABLE_INSN_SIZE,
			.pos	= b->size,
		};
	}
	return add_run(b, RUN_TYPE_GAP, 0, start);
}

static struct frame_row make_row(enum frame_kind kind, s64 offset)
{
	if (offset < 0 || offset > U32_MAX || !IS_ALIGNED(offset, RUN_OFFSET_UNIT))
		return (struct frame_row) { .kind = FRAME_UNKNOWN };

	return (struct frame_row) { .kind = kind, .offset = offset };
}

/*
 * @record: where the function has last been seen to keep its frame record, counted
 * from the CFA; 0 at first.
 */
static struct frame_row reduce_rule(const struct unwind_rule *rule, s32 *record)
{
	const struct frame_row unknown = { .kind = FRAME_UNKNOWN };
	bool from_sp = rule->cfa.reg == FRAME_TABLE_ABI->sp;
	s64 offset = (s64)rule->cfa.offset + rule->fp.offset;

	/* This leaves out "RA undefined" too: only the final frame record ends a trace. */
	if ((rule->flags & ~UNWIND_RULE_RA_SIGNED) ||
	    (!from_sp && rule->cfa.reg != FRAME_TABLE_ABI->fp))
		return unknown;

	if (rule->fp.how == UNWIND_SAME && rule->ra.how == UNWIND_SAME)
		return from_sp ? make_row(FRAME_IN_REGS, rule->cfa.offset) : unknown;
	if (rule->fp.how != UNWIND_AT_CFA)
		return unknown;

	if (rule->ra.how == UNWIND_AT_CFA &&
	    (s64)rule->ra.offset - rule->fp.offset == FRAME_TABLE_ABI->word_size) {
		/*
		 * Clang reports that it has restored the two only at the end of an
		 * epilogue. Memory below SP is not preserved, so they must have been restored
		 * by now.
		 */
		if (from_sp && offset < 0)
			return make_row(FRAME_IN_REGS, rule->cfa.offset);
		*record = rule->fp.offset;
	} else if (rule->ra.how != UNWIND_SAME || !*record || rule->fp.offset != *record) {
		/*
		 * The one other state that counts is GCC's, once it has taken the return
		 * address from the shadow call stack: the record is still as it was.
		 */
		return unknown;
	}

	return make_row(from_sp ? FRAME_RECORD_AT_SP : FRAME_RECORD_AT_FP, offset);
}

/**
 * struct fp_state - what a function has done to FP, up to some address
 * @stores_record: it has stored FP and the return address next to each other
 * @links_record: it has pointed FP to them, which makes them a frame record
 * @restored: it has reloaded the caller's FP, and the CFI has not caught up
 */
struct fp_state {
	bool	stores_record;
	bool	links_record;
	bool	restored;
};

/*
 * Compare @row, which the CFI gives for the code from @pc to @end, with that code.
 *
 * CFI says where FP is saved, but not what FP holds. With -fomit-frame-pointer, clang can
 * save FP next to the return address like any other register. So look for the instruction
 * that links the record into the chain.
 *
 * GCC reports all restores of an epilogue at its last change of SP. Until then, a CFA
 * that is based on FP leads to the caller's record once FP has been reloaded.
 *
 * Return: the address up to which @row holds, as corrected.
 */
static unsigned long check_fp(struct fp_state *fp, struct frame_row *row, unsigned long pc,
			      unsigned long end)
{
	unsigned long last = end - FRAME_TABLE_INSN_SIZE;

	if (row->kind != FRAME_RECORD_AT_FP)
		fp->restored = false;

	if (fp->restored) {
		*row = (struct frame_row) { .kind = FRAME_UNKNOWN };
	} else if (row->kind == FRAME_RECORD_AT_FP) {
		fp->stores_record = true;
		fp->links_record |= !row->offset;
		for (; pc <= last && !fp->restored; pc += FRAME_TABLE_INSN_SIZE)
			fp->restored = frame_table_insn_restores_fp(pc);
		if (fp->restored)
			return pc;
	} else if (row->kind == FRAME_RECORD_AT_SP) {
		fp->stores_record = true;
		for (; pc <= last && !fp->links_record; pc += FRAME_TABLE_INSN_SIZE)
			fp->links_record = frame_table_insn_sets_fp(pc, row->offset);
	}
	return end;
}

/* Add the runs of the function at @start, which has to end by @limit. */
static int add_function(struct builder *b, unsigned long start, unsigned long limit)
{
	const struct eh_frame_func *func = &b->scratch.func;
	struct frame_row run = {}, next;
	unsigned long pc = start;
	u32 first_run = b->size;
	struct fp_state fp = {};
	struct unwind_row cfi;
	s32 record = 0;
	int err;

	do {
		err = eh_frame_find(&b->index, &b->mem, FRAME_TABLE_ABI, pc, &cfi, &b->scratch);
		if (err && err != -EOPNOTSUPP && err != -E2BIG)
			return err;
		if (func->start != start || func->size > limit - start)
			return -EINVAL;

		if (err) {
			next = (struct frame_row) { .kind = FRAME_UNKNOWN };
			cfi.end = pc + FRAME_TABLE_INSN_SIZE;
		} else {
			next = reduce_rule(&cfi.rule, &record);
			cfi.end = check_fp(&fp, &next, pc, cfi.end);
		}

		if (pc != start && (next.kind != run.kind || next.offset != run.offset)) {
			err = add_run(b, run.kind, run.offset, pc);
			if (err)
				return err;
		}
		run = next;
		pc = cfi.end;
	} while (pc - start < func->size);

	/* The chain of frame records would skip this function's caller, so drop its runs. */
	if (fp.stores_record && !fp.links_record) {
		b->size = first_run;
		b->end = start;
		run = (struct frame_row) { .kind = FRAME_UNKNOWN };
	}

	return add_run(b, run.kind, run.offset, start + func->size);
}

static unsigned long span_end(const struct unwind_span *span)
{
	return span->addr + span->size;
}

static const struct unwind_span *text_at(const struct frame_table_source *source,
					 unsigned long addr)
{
	if (addr - source->text.addr < source->text.size)
		return &source->text;
	if (addr - source->init_text.addr < source->init_text.size)
		return &source->init_text;
	return NULL;
}

static int add_functions(struct builder *b)
{
	for (u32 i = 0; i < b->index.nr_fdes; i++) {
		unsigned long start = b->source->eh_frame.addr + b->index.built[i].func_start;
		const struct unwind_span *text = text_at(b->source, start);
		int err;

		/* The linker has discarded this function, or it runs at another address. */
		if (!text)
			continue;

		err = add_gap(b, start) ?: add_function(b, start, span_end(text));
		if (err)
			return err;

		/* This never sleeps, and with debug checks vmlinux can take many seconds. */
		cond_resched_tasks_rcu_qs();
	}
	return b->nr_marks ? 0 : -ENODATA;
}

/* With @entries NULL, this only counts the functions. */
static int index_functions(struct builder *b, struct eh_frame_entry *entries, u32 max_entries)
{
	const struct frame_table_source *source = b->source;
	unsigned long start = source->eh_frame.addr, end = span_end(&source->eh_frame);
	const struct unwind_span *texts[] = { &source->text, &source->init_text };
	struct unwind_span image;

	for (int i = 0; i < ARRAY_SIZE(texts); i++) {
		if (texts[i]->size) {
			start = min(start, texts[i]->addr);
			end = max(end, span_end(texts[i]));
		}
	}
	if (end - start > U32_MAX)
		return -ERANGE;

	image = (struct unwind_span) { .addr = start, .size = end - start };
	return eh_frame_build_index(&b->index, &b->mem, FRAME_TABLE_ABI, &image, &source->eh_frame,
				    entries, max_entries);
}

static struct frame_table *finish_table(const struct builder *b, size_t *size)
{
	struct frame_table *table;
	size_t needed = struct_size(table, marks, b->nr_marks) + b->size;

	/* kvmalloc() would round a large table up to a power of two. */
	if (needed > PAGE_SIZE) {
		*size = PAGE_ALIGN(needed);
		table = vmalloc(needed);
	} else {
		*size = kmalloc_size_roundup(needed);
		table = kmalloc(needed, GFP_KERNEL);
	}
	if (!table)
		return ERR_PTR(-ENOMEM);

	table->base = b->base;
	table->nr_insns = (b->end - b->base) / FRAME_TABLE_INSN_SIZE;
	table->nr_marks = b->nr_marks;
	memcpy(table->marks, b->marks, flex_array_size(table, marks, b->nr_marks));
	memcpy(table->marks + b->nr_marks, b->runs, b->size);
	return table;
}

/**
 * frame_table_build - make a frame table
 * @source: what to make it from. The table does not refer to the CFI.
 * @size: receives how much memory the table takes, with the allocator's rounding
 *
 * Context: May sleep.
 * Return: a table for kvfree(), or an error pointer: -ENODATA if the CFI describes
 * none of the text, and -EINVAL if it is malformed, or if a function overlaps
 * another or leaves the text.
 */
struct frame_table *frame_table_build(const struct frame_table_source *source, size_t *size)
{
	struct builder *b __free(kfree) = kzalloc_obj(*b);
	u32 count;
	int err;

	if (!b)
		return ERR_PTR(-ENOMEM);

	b->source = source;
	b->mem = (struct unwind_memory)UNWIND_KERNEL_MEMORY;
	err = index_functions(b, NULL, U32_MAX);
	if (err)
		return ERR_PTR(err);
	count = b->index.nr_fdes;

	struct eh_frame_entry *entries __free(kvfree) = kvmalloc_objs(*entries, count);
	struct frame_mark *marks __free(kvfree) = kvmalloc_objs(*marks, count);
	u8 *runs __free(kvfree) = kvmalloc(source->eh_frame.size, GFP_KERNEL);

	if (!entries || !marks || !runs)
		return ERR_PTR(-ENOMEM);

	b->marks = marks;
	b->runs = runs;
	err = index_functions(b, entries, count) ?: add_functions(b);
	return err ? ERR_PTR(err) : finish_table(b, size);
}
