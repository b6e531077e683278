// SPDX-License-Identifier: GPL-2.0
/*
 * State what a path through the code has found as a rule.
 */
#include <linux/sizes.h>

#include "code_internal.h"

/* No stack frame is believed to be larger. */
#define MAX_FRAME_SIZE	SZ_8M

static bool is_known(const struct unwind_abi *abi, unsigned int reg, bool interrupted)
{
	return interrupted || reg == abi->sp || reg == abi->fp || reg == abi->aux;
}

/* Return: where a frame finds @value, which its caller has in @reg. */
static struct unwind_loc locate(const struct unwind_abi *abi, struct unwind_value value,
				unsigned int reg, struct unwind_value cfa, bool interrupted)
{
	const struct unwind_loc lost = { .how = UNWIND_LOST };

	if (value.kind < UNWIND_VALUE_START || !is_known(abi, value.reg, interrupted))
		return lost;

	if (value.kind == UNWIND_VALUE_LOADED_TWICE) {
		value.kind = UNWIND_VALUE_LOADED;
		if (value.base != cfa.base || value.offset < -MAX_FRAME_SIZE ||
		    value.offset > MAX_FRAME_SIZE)
			return lost;
		return unwind_at_cfa(value.offset - cfa.offset);
	}
	if (value.offset && (value.kind != UNWIND_VALUE_START || reg != abi->fp))
		return lost;

	/* Go's leaves on arm64 work the caller's frame pointer out from SP. */
	if (value.kind == UNWIND_VALUE_START) {
		if (same_value(value, start_value(reg)))
			return (struct unwind_loc) { .how = UNWIND_SAME };
		return (struct unwind_loc) { .how = UNWIND_IN_REG, .reg = value.reg,
					     .offset = value.offset };
	}

	if (cfa.base == start_value(value.reg).base)
		return unwind_at_cfa(value.slot - cfa.offset);
	if (value.reg != abi->sp && value.reg != abi->fp)
		return lost;
	return (struct unwind_loc) { .how = UNWIND_AT_REG, .reg = value.reg, .offset = value.slot };
}

/*
 * The distance between the first SP and the first FP is not known. So if a prologue goes
 * on to push a register, and the epilogue fetches it by way of FP, the load seems to be
 * of a slot that is already filled.
 */
static bool may_be_unfilled(const struct unwind_path *path, struct unwind_value value)
{
	return path->pushed && value.kind >= UNWIND_VALUE_LOADED && value.reg != path->abi->sp;
}

static bool set_cfa(const struct unwind_path *path, struct unwind_value cfa, bool interrupted,
		    struct unwind_rule *rule)
{
	const struct unwind_abi *abi = path->abi;

	if (!is_known(abi, cfa.reg, interrupted) || cfa.offset % abi->word_size ||
	    cfa.offset < -MAX_FRAME_SIZE || cfa.offset > MAX_FRAME_SIZE)
		return false;
	rule->cfa.reg = cfa.reg;

	if (cfa.kind == UNWIND_VALUE_START) {
		rule->cfa.offset = cfa.offset;
		return cfa.reg != abi->sp || cfa.offset + abi->sp_offset >= 0;
	}

	/*
	 * An SP that comes from anywhere but the frame is that of another context. What an
	 * interpreter pushes are its operands, which lie below all that its frame has saved.
	 */
	if (cfa.kind != UNWIND_VALUE_LOADED || (cfa.reg != abi->sp && cfa.reg != abi->fp) ||
	    (!path->generated && may_be_unfilled(path, cfa)))
		return false;

	rule->flags = UNWIND_RULE_CFA_LOADED;
	rule->cfa.offset = cfa.slot;
	rule->cfa.addend = cfa.offset;
	return true;
}

/**
 * unwind_rule_from_exit - derive the rule for the address at which a path started
 * @path: the path, which has come to a return
 * @insn: that return
 * @interrupted: the frame has all its registers, and not only SP, FP and the aux register
 * @rule: receives the rule
 *
 * Return: false if the path does not tell where the caller's SP and address are.
 */
bool unwind_rule_from_exit(const struct unwind_path *path, const struct unwind_insn *insn,
			   bool interrupted, struct unwind_rule *rule)
{
	const struct unwind_abi *abi = path->abi;
	struct unwind_value cfa = path_sp(path), ra;

	if (abi->has_link_register || insn->link != abi->ra) {
		ra = path->regs[insn->link];
		cfa = unwind_add(cfa, -abi->sp_offset);
	} else {
		/*
		 * What lies below the first SP is no return address of this frame's, unless a JIT's
		 * subroutine has popped its own and pushes it back to return. A word that was
		 * pushed before a call is an argument, which the callee has popped.
		 */
		int lowest = path->generated && !path->owes_arguments ? -abi->word_size : 0;

		if (cfa.base == start_value(abi->sp).base && cfa.offset < lowest)
			return false;
		ra = unwind_path_load(path, cfa);
		cfa = unwind_add(cfa, abi->word_size + insn->popped);
	}

	*rule = (struct unwind_rule) {};
	if (!set_cfa(path, cfa, interrupted, rule))
		return false;

	rule->ra = locate(abi, ra, abi->ra, cfa, interrupted);
	rule->fp = locate(abi, path->regs[abi->fp], abi->fp, cfa, interrupted);

	if (abi->aux == UNWIND_REG_NONE)
		return rule->ra.how != UNWIND_LOST;

	rule->aux = locate(abi, path->regs[abi->aux], abi->aux, cfa, interrupted);
	if (rule->aux.how > UNWIND_AT_CFA || may_be_unfilled(path, path->regs[abi->aux]))
		rule->aux = (struct unwind_loc) { .how = UNWIND_LOST };
	return path->generated ? rule->ra.how != UNWIND_LOST : rule->ra.how == UNWIND_AT_CFA;
}

/* Return: where the value that @reg had at the start of @path is at its end. */
static struct unwind_loc find_saved(const struct unwind_path *path, unsigned int reg, int cfa)
{
	if (reg == UNWIND_REG_NONE)
		return (struct unwind_loc) {};

	for (int i = 0; i < path->nr_saves; i++) {
		const struct unwind_save *save = &path->saves[i];

		if (same_value(save->value, start_value(reg)) &&
		    save->addr.base == start_value(path->abi->sp).base)
			return unwind_at_cfa(save->addr.offset - cfa);
	}
	return (struct unwind_loc) {
		.how = same_value(path->regs[reg], start_value(reg)) ? UNWIND_SAME : UNWIND_LOST,
	};
}

/**
 * unwind_rule_from_entry - derive the rule for the address at which a path ends
 * @path: the path, which started before the function had a frame
 * @rule: receives the rule, which uses no register but SP and FP
 *
 * Return: false if the path does not tell where the caller's SP is.
 */
bool unwind_rule_from_entry(const struct unwind_path *path, struct unwind_rule *rule)
{
	const struct unwind_abi *abi = path->abi;
	const struct unwind_value first_sp = start_value(abi->sp), fp = path->regs[abi->fp];
	int cfa = abi->has_link_register ? -abi->sp_offset : abi->word_size;
	struct unwind_value base = path_sp(path);

	*rule = (struct unwind_rule) { .cfa.reg = abi->sp };
	rule->ra = abi->has_link_register ? find_saved(path, abi->ra, cfa) : unwind_at_cfa(-cfa);
	rule->fp = find_saved(path, abi->fp, cfa);
	rule->aux = find_saved(path, abi->aux, cfa);

	/* If there is a frame pointer, another path may have moved SP with alloca(). */
	if (fp.base == first_sp.base && rule->fp.how == UNWIND_AT_CFA &&
	    (base.base != first_sp.base || fp.offset == cfa + rule->fp.offset)) {
		rule->cfa.reg = abi->fp;
		base = fp;
	}

	if (base.base != first_sp.base || base.offset > 0 || base.offset < -MAX_FRAME_SIZE)
		return false;
	rule->cfa.offset = cfa - base.offset;
	return true;
}
