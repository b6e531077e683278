// SPDX-License-Identifier: GPL-2.0
/*
 * Take one step by a rule of ours, or by libdw's DWARF expressions. Two descriptions
 * that differ in form mean the same if they lead to the same caller.
 */
#include <dwarf.h>
#include <linux/kernel.h>

#include "caller.h"

struct machine {
	const struct unwind_abi	*abi;
	u64			pc;
	u64			cfa;
};

static u64 to_word(const struct machine *machine, u64 value)
{
	return machine->abi->word_size == 4 ? (u32)value : value;
}

static u64 load(const struct machine *machine, u64 addr)
{
	u64 hash = (to_word(machine, addr) + 1) * 0x9e3779b97f4a7c15;

	return to_word(machine, hash ^ hash >> 29);
}

static u64 get_reg(const struct machine *machine, u64 reg)
{
	return reg == machine->abi->pc ? machine->pc : load(machine, reg);
}

static u64 follow_loc(const struct machine *machine, const struct unwind_loc *loc, u8 reg)
{
	switch (loc->how) {
	case UNWIND_SAME:
		return get_reg(machine, reg);
	case UNWIND_AT_CFA:
		return load(machine, machine->cfa + loc->offset);
	case UNWIND_AT_REG:
		return load(machine, get_reg(machine, loc->reg) + loc->offset);
	case UNWIND_IN_REG:
		return to_word(machine, get_reg(machine, loc->reg) + loc->offset);
	default:
		return CALLER_LOST;
	}
}

struct caller caller_from_rule(const struct unwind_abi *abi, u64 pc,
			       const struct unwind_rule *rule)
{
	struct machine machine = { .abi = abi, .pc = pc };

	if (rule->flags & UNWIND_RULE_OUTERMOST)
		return (struct caller) {};

	machine.cfa = get_reg(&machine, rule->cfa.reg) + rule->cfa.offset;
	if (rule->flags & UNWIND_RULE_CFA_INDEXED)
		machine.cfa += get_reg(&machine, rule->cfa.index) * rule->cfa.scale;
	else if (rule->cfa.has_link)
		machine.cfa = load(&machine, machine.cfa) + rule->cfa.link_offset;
	if (rule->flags & UNWIND_RULE_CFA_LOADED)
		machine.cfa = load(&machine, machine.cfa) + rule->cfa.addend;

	return (struct caller) {
		.cfa	= to_word(&machine, machine.cfa),
		.sp	= to_word(&machine, machine.cfa + abi->sp_offset),
		.ra	= follow_loc(&machine, &rule->ra, abi->ra),
		.fp	= follow_loc(&machine, &rule->fp, abi->fp),
		.aux	= abi->aux == UNWIND_REG_NONE ? CALLER_LOST :
			  follow_loc(&machine, &rule->aux, abi->aux),
		.signal	= rule->flags & UNWIND_RULE_SIGNAL,
	};
}

/* Return: false unless @op pushes a value and pops none. */
static bool get_operand(const struct machine *machine, const Dwarf_Op *op, u64 *value)
{
	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		*value = machine->cfa;
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		*value = get_reg(machine, op->atom - DW_OP_breg0) + op->number;
		return true;
	case DW_OP_bregx:
		*value = get_reg(machine, op->number) + op->number2;
		return true;
	default:
		return false;
	}
}

static bool combine(u8 atom, u64 *left, u64 right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right;
		return true;
	case DW_OP_ge:
		*left = (s64)*left >= (s64)right;
		return true;
	default:
		return false;
	}
}

/* An operation that is missing here gives a value that no rule agrees with. */
static u64 evaluate(const struct machine *machine, const Dwarf_Op *ops, size_t nr_ops)
{
	u64 stack[32] = {}, *top = stack;

	for (const Dwarf_Op *op = ops; op < ops + nr_ops; op++) {
		if (top + 1 < stack + ARRAY_SIZE(stack) && get_operand(machine, op, top + 1))
			top++;
		else if (top > stack && combine(op->atom, top - 1, *top))
			top--;
		else if (op->atom == DW_OP_plus_uconst)
			*top += op->number;
		else if (op->atom == DW_OP_deref)
			*top = load(machine, *top);
		else
			return -1;
	}
	return to_word(machine, *top);
}

static u64 recover(const struct machine *machine, Dwarf_Frame *frame, int reg)
{
	Dwarf_Op room[3], *ops;
	size_t nr_ops;

	if (dwarf_frame_register(frame, reg, room, &ops, &nr_ops))
		return -1;
	if (!nr_ops)
		return ops ? CALLER_LOST : get_reg(machine, reg);
	if (ops[0].atom == DW_OP_regx)
		return get_reg(machine, ops[0].number);
	if (ops[nr_ops - 1].atom == DW_OP_stack_value)
		return evaluate(machine, ops, nr_ops - 1);
	return load(machine, evaluate(machine, ops, nr_ops));
}

struct caller caller_from_libdw(const struct unwind_abi *abi, u64 pc, Dwarf_Frame *frame)
{
	struct machine machine = { .abi = abi, .pc = pc };
	struct caller caller = {};
	int ra_column;
	size_t nr_ops;
	Dwarf_Op *ops;

	if (!dwarf_frame_cfa(frame, &ops, &nr_ops))
		machine.cfa = evaluate(&machine, ops, nr_ops);

	ra_column = dwarf_frame_info(frame, NULL, NULL, &caller.signal);
	caller.ra = recover(&machine, frame, ra_column);
	/* libdw takes a scratch register that has no rule for undefined. */
	if (caller.ra == CALLER_LOST && ra_column != abi->ra)
		caller.ra = get_reg(&machine, ra_column);
	if (caller.ra == CALLER_LOST)
		return (struct caller) {};

	caller.cfa = machine.cfa;
	caller.fp = recover(&machine, frame, abi->fp);
	if (abi->aux != UNWIND_REG_NONE)
		caller.aux = recover(&machine, frame, abi->aux);
	/* Its list of the registers that x86-64 preserves has rax in place of rbx. */
	if (abi->elf_machine == EM_X86_64 && caller.aux == CALLER_LOST)
		caller.aux = get_reg(&machine, abi->aux);

	/* With no rule of its own, SP follows from the definition of the CFA. */
	caller.sp = recover(&machine, frame, abi->sp);
	if (caller.sp == get_reg(&machine, abi->sp) || caller.sp == CALLER_LOST)
		caller.sp = to_word(&machine, caller.cfa + abi->sp_offset);
	return caller;
}
