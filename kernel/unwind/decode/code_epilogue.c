// SPDX-License-Identifier: GPL-2.0
/*
 * Shorten the way through a long method of HotSpot's.
 *
 * With all that is inlined into it, a method can have tens of thousands of instructions. But its
 * frame has one size throughout, and every epilogue gives that. An epilogue can be told by its
 * bytes, since it polls for a safepoint, and looking at bytes is thirty times faster than
 * following instructions. The search cannot get into another method, because that has a header
 * with words of zeroes.
 *
 * A timer rarely interrupts such a method twice at one address, so its rules are rarely cached. The
 * place of its epilogue is, which saves most of the work.
 */
#include <linux/sizes.h>

#include "code_internal.h"

#define WORK_PER_WORD		24

#define MAX_DISTANCE		SZ_32K
#define CHUNK			(UNWIND_CODE_MAX_PEEK - 2 * UNWIND_CODE_EPILOGUE)

/* Return: the @size bytes at @addr, with a margin on either side, or NULL. */
static const u8 *peek_with_margin(struct unwind_code_scratch *scan, unsigned long addr, u32 size)
{
	const u8 *code = unwind_code_peek(&scan->insn, addr - UNWIND_CODE_EPILOGUE,
					  size + 2 * UNWIND_CODE_EPILOGUE);

	/* The page after the last method may never have been touched. */
	if (scan->err == -EAGAIN)
		scan->err = 0;
	return code ? code + UNWIND_CODE_EPILOGUE : NULL;
}

/* Return: the address of the nearest epilogue in one direction and in the same method, or 0. */
static unsigned long find_epilogue(struct unwind_code_scratch *scan, bool backwards)
{
	unsigned long addr = (scan->path->ip & ~7UL) - (backwards ? CHUNK : 0);

	for (int i = 0; i < MAX_DISTANCE / CHUNK && unwind_search_can_go_on(scan); i++) {
		const u8 *code = peek_with_margin(scan, addr, CHUNK);
		int offset;

		if (!code)
			break;
		offset = arch_unwind_code_find_epilogue(scan->path, code, CHUNK, backwards);
		unwind_search_spend(scan, CHUNK / 8 * WORK_PER_WORD);
		if (offset != CHUNK)
			return offset < CHUNK ? addr + offset : 0;
		addr += backwards ? -CHUNK : CHUNK;
	}
	return 0;
}

static bool is_epilogue(struct unwind_code_scratch *scan, unsigned long addr)
{
	const unsigned long start = addr & ~7UL;
	const int size = 16;
	const u8 *code = peek_with_margin(scan, start, size);

	return code &&
	       arch_unwind_code_find_epilogue(scan->path, code, size, false) == addr - start;
}

/* Return: the address of an epilogue of the method that the current path is in, or 0. */
static unsigned long epilogue_of_method(struct unwind_code_scratch *scan)
{
	const struct unwind_epilogue_store *store = scan->epilogues;
	unsigned long epilogue = store ? store->load(scan, scan->path->ip) : 0;

	/* Only HotSpot's methods get an entry, even if this path has seen no sign of that. */
	scan->path->in_hotspot |= !!epilogue;
	if (epilogue && is_epilogue(scan, epilogue))
		return epilogue;

	epilogue = 0;
	for (int backwards = false; backwards <= true && !epilogue; backwards++)
		epilogue = find_epilogue(scan, backwards);
	if (epilogue && store)
		store->save(scan, epilogue);
	return epilogue;
}

/* SP is that of the method's body if it has stayed where it was, or a prologue has moved it. */
static bool is_in_body(const struct unwind_path *path)
{
	struct unwind_value sp = path_sp(path);

	return sp.base == start_value(path->abi->sp).base &&
	       (!sp.offset || (sp.offset < 0 && !path->has_arguments &&
			       path_has_saved(path, path->abi->fp)));
}

/* Move the current path on to an epilogue, if it is in such a method. */
void unwind_skip_to_epilogue(struct unwind_code_scratch *scan)
{
	struct unwind_path *path = scan->path;
	unsigned long epilogue;

	/* Such a method keeps nothing below FP. */
	if (!is_in_body(path) || scan->uses_locals)
		return;

	scan->skip_at = INT_MIN;
	epilogue = epilogue_of_method(scan);
	if (!epilogue)
		return;

	path->ip = epilogue;
	for (int reg = 0; reg < UNWIND_CODE_NR_REGS; reg++) {
		if (reg != scan->abi->sp)
			path->regs[reg] = UNWIND_UNKNOWN;
	}
}
