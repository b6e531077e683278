// SPDX-License-Identifier: GPL-2.0
/*
 * Keep track of the registers and the stack along one path through the code.
 */
#include <linux/array_size.h>
#include <linux/bitops.h>

#include "code_internal.h"

#define SLOTS_PER_HALF	128

void unwind_path_init(struct unwind_path *path, const struct unwind_abi *abi, unsigned long ip)
{
	memset(path, 0, offsetof(struct unwind_path, saves));
	path->abi = abi;
	path->origin = ip;
	path->ip = ip;

	for (int reg = 0; reg < ARRAY_SIZE(path->regs); reg++)
		path->regs[reg] = start_value(reg);
}

static bool is_address(struct unwind_value value)
{
	return value.kind >= UNWIND_VALUE_OPAQUE && value.kind <= UNWIND_VALUE_LOADED;
}

void unwind_path_set_sp(struct unwind_path *path, struct unwind_value value)
{
	struct unwind_value *sp = &path->regs[path->abi->sp];
	u32 move;

	/*
	 * Code that realigns its stack often keeps the old SP in the new frame, so the slots
	 * of that frame need addresses.
	 */
	if (!is_address(value))
		value = (struct unwind_value) { .kind = UNWIND_VALUE_OPAQUE,
						.slot = ++path->nr_opaque };

	move = value.base != sp->base ? U32_MAX :
	       value.offset > sp->offset ? (u32)value.offset - sp->offset :
					   (u32)sp->offset - value.offset;
	if (move > path->anchor_move) {
		path->anchor_move = move;
		path->anchor = path->ip - path->origin;
	}

	path->released = value.base != sp->base || value.offset > sp->offset;
	if (path->released)
		path->has_arguments = path->owes_arguments = false;
	*sp = value;
}

/* Return: the bit in &unwind_path.written that stands for @addr, among others. */
static unsigned int written_bit(const struct unwind_path *path, struct unwind_value addr)
{
	unsigned int slot = (u32)addr.offset >> (path->abi->word_size == 8 ? 3 : 2);

	if (addr.base == start_value(path->abi->sp).base)
		return slot % SLOTS_PER_HALF;

	/* Addresses with other bases share the rest, each from a place of its own on. */
	return SLOTS_PER_HALF + (slot + 11 * addr.reg + 43 * addr.slot) % SLOTS_PER_HALF;
}

struct unwind_value unwind_path_load(const struct unwind_path *path, struct unwind_value addr)
{
	unsigned int bit = written_bit(path, addr);

	if (path->written[bit / 32] & BIT(bit % 32)) {
		for (int i = 0; i < path->nr_saves; i++) {
			if (same_value(path->saves[i].addr, addr))
				return path->saves[i].value;
		}
		return UNWIND_UNKNOWN;
	}

	if (addr.kind == UNWIND_VALUE_LOADED) {
		addr.kind = UNWIND_VALUE_LOADED_TWICE;
		return addr;
	}
	if (addr.kind != UNWIND_VALUE_START || addr.offset != sign_extend64(addr.offset, 23))
		return UNWIND_UNKNOWN;

	return (struct unwind_value) { .kind = UNWIND_VALUE_LOADED, .reg = addr.reg,
				       .slot = addr.offset };
}

/* Could @value be one that a rule has to find? */
static bool is_worth_saving(const struct unwind_path *path, struct unwind_value value)
{
	const struct unwind_abi *abi = path->abi;

	/*
	 * A JIT's own conventions move the return address and the caller's SP through any register.
	 * Such values leave room for the last two that a frame needs.
	 */
	if (path->generated && !value.offset &&
	    (value.kind == UNWIND_VALUE_START ||
	     (value.kind == UNWIND_VALUE_LOADED &&
	      (value.reg == abi->sp || value.reg == abi->fp))) &&
	    path->nr_saves < UNWIND_CODE_NR_SAVES - (path_has_saved(path, abi->fp) ? 0 : 2))
		return true;

	if (value.kind != UNWIND_VALUE_START)
		return false;
	if (value.reg == abi->sp || (value.reg == abi->cfa_holder && !value.offset))
		return true;
	return !value.offset &&
	       (value.reg == abi->fp || value.reg == abi->aux || value.reg == abi->ra);
}

/*
 * A prologue comes first on its path, so the first few stores are the ones to remember.
 * Of the rest it is enough to know that the slot no longer holds what it did.
 */
void unwind_path_store(struct unwind_path *path, struct unwind_value addr,
		       struct unwind_value value)
{
	const struct unwind_abi *abi = path->abi;
	bool from_start = addr.base == start_value(abi->sp).base;
	unsigned int bit;

	if (!is_address(addr) || (!from_start && addr.base != path_sp(path).base &&
				  addr.base != path->regs[abi->fp].base))
		return;

	path->nr_stores++;
	bit = written_bit(path, addr);
	path->written[bit / 32] |= BIT(bit % 32);
	if (from_start && addr.offset < 0 && !path->calls)
		path->pushed = true;

	for (int i = 0; i < path->nr_saves; i++) {
		if (same_value(path->saves[i].addr, addr)) {
			path->saves[i].value = value;
			return;
		}
	}
	if (path->nr_saves < ARRAY_SIZE(path->saves) && is_worth_saving(path, value))
		path->saves[array_index_nospec(path->nr_saves++, UNWIND_CODE_NR_SAVES)] =
			(struct unwind_save) { addr, value };
}

/*
 * Step over a call. Registers that the ABI lets a callee change are kept: if the code
 * goes on to restore SP from one, then it knows that this callee leaves it alone.
 */
void unwind_path_call(struct unwind_path *path, unsigned long callee)
{
	struct unwind_value sp = path_sp(path);

	if (path->abi->has_link_register)
		unwind_path_clobber(path, path->abi->ra);
	path->calls++;
	path->returned_to = path->ip;
	path->released = false;
	path->owes_arguments = path->has_arguments;

	if (sp.kind == UNWIND_VALUE_OPAQUE)
		return;

	if (sp.base != path->call_sp.base)
		path->call_alignments = 0;
	if (sp.base != path->call_sp.base || sp.offset >= path->call_sp.offset) {
		path->call_sp = sp;
		if (!path->strayed)
			path->callee = callee;
	}
	path->call_alignments |= BIT(sp.offset & 15);
}

/*
 * The interpreter keeps a frame record, but its local variables lie between that and the caller's
 * frame. A compiled caller has no frame pointer, so its SP is kept in the word below the record.
 */
enum unwind_flow unwind_path_leave_interpreter(struct unwind_path *path, struct unwind_insn *insn,
					       unsigned int link, unsigned int caller_sp)
{
	const struct unwind_abi *abi = path->abi;
	struct unwind_value record = path->regs[abi->fp];

	/* The path may have started between making the record and filling that word. */
	for (int i = 0; i < path->nr_saves; i++) {
		if (record.base == start_value(abi->fp).base &&
		    path->saves[i].addr.base == start_value(abi->sp).base &&
		    path->saves[i].addr.offset >= -abi->word_size &&
		    same_value(path->saves[i].value, start_value(caller_sp)))
			return UNWIND_FLOW_STOP;
	}

	unwind_path_set_sp(path, unwind_path_load(path, unwind_add(record, -abi->word_size)));
	if (abi->aux != UNWIND_REG_NONE)
		path->regs[abi->aux] = UNWIND_UNKNOWN;
	path->regs[link] = unwind_path_load(path, unwind_add(record, abi->word_size));
	path->regs[abi->fp] = unwind_path_load(path, record);
	insn->link = link;
	return UNWIND_FLOW_RETURN;
}
