// SPDX-License-Identifier: GPL-2.0
/*
 * Get back a register that the walk has not followed.
 *
 * A few callers count their CFA from an unusual register: OpenSSL's AES-GCM from %rax, which
 * its subroutine leaves alone. Others use &unwind_abi.aux, of which SFrame says nothing.
 * Following every register would make every frame dearer. Instead, such a frame has the steps
 * since the last interrupted frame taken again, with that one register as the one to follow.
 */
#include <linux/err.h>
#include <linux/nospec.h>

#include "guess.h"
#include "lookup.h"
#include "slow.h"

/* The cache is of no help here, so each frame costs a lookup. */
#define MAX_REPLAYED_FRAMES	16

static int find_rule(struct unwind_walk *walk, const struct unwind_abi *abi, bool interrupted,
		     struct unwind_rule *rule)
{
	unsigned long pc = walk->state.ip - !interrupted;
	struct unwind_lookup *lookup;
	int err;

	err = unwind_enter_object(walk, pc);
	if (err)
		return err;

	if (walk->object->kind != UNWIND_OBJECT_BARE) {
		lookup = unwind_lookup_begin(walk, walk->object);
		if (IS_ERR(lookup))
			return PTR_ERR(lookup);

		lookup->abi = abi;
		err = unwind_lookup_row(lookup, pc);
		*rule = lookup->row.rule;
		unwind_lookup_end(lookup);
		if (err != -ENOENT)
			return err;
	}
	return unwind_guess_rule(walk, abi, interrupted, rule);
}

/* Return: whether the steps have led to the last frame again. Its @abi->aux is then in @value. */
static bool replay(struct unwind_walk *walk, const struct unwind_abi *abi, unsigned long *value)
{
	struct unwind_user_state *state = &walk->state;
	const struct unwind_abi *own_abi = state->abi;
	const unsigned long *entry, sp = state->sp;
	struct unwind_rule *rule = &walk->replayed_rule;
	bool ok;

	state->regs = walk->run_regs;
	state->sigcontext = walk->run_sigcontext;
	state->abi = abi;
	ok = !unwind_user_load_interrupted(state);

	for (entry = walk->run_entry; ok && entry < walk->next_entry - 1; entry++) {
		walk->work_left -= UNWIND_WORK_PER_SLOW_STEP;
		state->ip = *entry;

		/* A lookup can start a job, which keeps the pointer. */
		state->abi = own_abi;
		ok = !find_rule(walk, abi, entry == walk->run_entry, rule);
		state->abi = abi;

		ok = ok && unwind_user_apply(state, rule, false) == UNWIND_USER_STEPPED;
	}

	ok = ok && state->sp == sp && !unwind_user_get_reg(state, abi->aux, value);
	state->abi = own_abi;
	return ok;
}

/**
 * unwind_replay_for_cfa - make a rule do without a register that is lost
 * @walk: the trace. On success its state is &unwind_walk.callee again, its object may be
 *	  another, and the CFA of &unwind_walk.rule counts from SP.
 *
 * Return: 0, or -ENOENT.
 */
noinline int unwind_replay_for_cfa(struct unwind_walk *walk)
{
	const struct unwind_user_state *frame = &walk->callee;
	struct unwind_rule *rule = &walk->rule;
	struct unwind_abi abi = *frame->abi;
	unsigned long value;
	long offset;

	if (rule->cfa.reg == abi.sp || rule->cfa.reg == abi.fp ||
	    rule->cfa.reg >= UNWIND_CODE_NR_REGS || frame->sp_lost ||
	    walk->next_entry - walk->run_entry > MAX_REPLAYED_FRAMES + 1)
		return -ENOENT;

	abi.aux = array_index_nospec(rule->cfa.reg, UNWIND_CODE_NR_REGS);
	if (!replay(walk, &abi, &value))
		return -ENOENT;
	walk->state = *frame;

	offset = value - frame->sp + rule->cfa.offset;
	rule->cfa.reg = abi.sp;
	rule->cfa.offset = offset;
	return rule->cfa.offset == offset ? 0 : -ENOENT;
}
