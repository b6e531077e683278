// SPDX-License-Identifier: GPL-2.0
/*
 * Find the caller of a function that an exception interrupted.
 *
 * If x29 points to that function's frame record, the record names the caller.
 * Otherwise x29 is still, or again, the caller's, and following it would skip the
 * caller. SFrame tells the two apart. Compilers have emitted wrong CFI, so a row
 * counts only if the registers agree with it.
 *
 * See Documentation/unwind/arm64-reliable.rst.
 */
#include <linux/kernel.h>
#include <linux/sframe_kernel.h>

#include <asm/insn-def.h>
#include <asm/pointer_auth.h>
#include <asm/ptrace.h>
#include <asm/sframe.h>
#include <asm/stacktrace/common.h>
#include <asm/stacktrace/exception.h>

/*
 * Only exception entry puts the registers right below the interrupted SP. Those
 * that perf and ftrace make up have no valid x30, or a PC that does not match it.
 */
static bool is_exception_frame(const struct pt_regs *regs)
{
	return regs->sp == (unsigned long)(regs + 1) &&
	       regs->stackframe.type == FRAME_META_TYPE_PT_REGS;
}

static bool read_record(const struct unwind_state *state, unsigned long addr,
			struct frame_record *record)
{
	const struct frame_record *on_stack = (const struct frame_record *)addr;
	struct unwind_state stacks = *state;

	if (!IS_ALIGNED(addr, 8) || !unwind_find_stack(&stacks, addr, sizeof(*record)))
		return false;

	record->fp = READ_ONCE(on_stack->fp);
	record->lr = READ_ONCE(on_stack->lr);
	return true;
}

/* This refuses "RA undefined" too: only the final frame record ends a trace. */
static bool find_plain_row(unsigned long pc, struct unwind_row *row)
{
	const struct unwind_rule *rule = &row->rule;

	if (sframe_kernel_find(pc, row) || (rule->flags & ~UNWIND_RULE_RA_SIGNED))
		return false;

	return rule->cfa.reg == SFRAME_KERNEL_ABI->sp || rule->cfa.reg == SFRAME_KERNEL_ABI->fp;
}

static bool saves_nothing(const struct unwind_rule *rule)
{
	return rule->fp.how == UNWIND_SAME && rule->ra.how == UNWIND_SAME &&
	       rule->cfa.reg == SFRAME_KERNEL_ABI->sp;
}

static bool saves_record(const struct unwind_rule *rule)
{
	return rule->fp.how == UNWIND_AT_CFA && rule->ra.how == UNWIND_AT_CFA &&
	       rule->ra.offset - rule->fp.offset == offsetof(struct frame_record, lr);
}

/* Was @lr left by a call that the function of @row made? */
static bool returns_into(unsigned long lr, const struct unwind_row *row)
{
	struct unwind_row call;

	return !sframe_kernel_find(lr - AARCH64_INSN_SIZE, &call) &&
	       call.func_start == row->func_start;
}

static unsigned long cfa_of(const struct unwind_rule *rule, const struct pt_regs *regs)
{
	return (rule->cfa.reg == SFRAME_KERNEL_ABI->sp ? regs->sp : regs->regs[29]) +
	       rule->cfa.offset;
}

static bool find_caller_in_lr(const struct pt_regs *regs, const struct unwind_row *row,
			      unsigned long *caller)
{
	unsigned long lr = ptrauth_strip_kernel_insn_pac(regs->regs[30]);
	unsigned long fp = regs->regs[29];

	/* Either is a sign of a frame record that the row does not know of. */
	if ((fp >= regs->sp && fp < cfa_of(&row->rule, regs)) || returns_into(lr, row))
		return false;

	*caller = lr;
	return lr;
}

static bool find_caller_in_record(const struct unwind_state *state, const struct pt_regs *regs,
				  const struct unwind_row *row, unsigned long *caller)
{
	unsigned long addr = cfa_of(&row->rule, regs) + row->rule.fp.offset;
	unsigned long lr = ptrauth_strip_kernel_insn_pac(regs->regs[30]);
	struct frame_record record;
	unsigned long ra;

	if (!read_record(state, addr, &record))
		return false;
	ra = ptrauth_strip_kernel_insn_pac(record.lr);

	/*
	 * A row that has missed the epilogue's pop can point to the caller's record,
	 * just as x29 does. Only x30 gives that away: while the frame exists, it is
	 * the return address, the remains of a call from here, or scratch data.
	 */
	if (lr != ra && !returns_into(lr, row) && __kernel_text_address(lr))
		return false;

	if (regs->regs[29] == addr)
		return true;

	/* The record is stored, but x29 does not point to it yet, or any longer. */
	if (regs->regs[29] != record.fp || lr != ra)
		return false;

	*caller = ra;
	return ra;
}

/**
 * kunwind_examine_exception - find out how to unwind from an interrupted function
 * @state: gives the stacks that may be read
 * @regs: the function's registers
 *
 * Return: the findings.
 */
struct kunwind_exception kunwind_examine_exception(const struct unwind_state *state,
						   const struct pt_regs *regs)
{
	struct kunwind_exception found = { .met = true };
	struct unwind_row row;

	if (!is_exception_frame(regs) || !find_plain_row(regs->pc, &row))
		return found;

	if (saves_nothing(&row.rule))
		found.understood = find_caller_in_lr(regs, &row, &found.skipped_caller);
	else if (saves_record(&row.rule))
		found.understood = find_caller_in_record(state, regs, &row, &found.skipped_caller);

	return found;
}

/**
 * kunwind_caller_is_reliable - does a caller's frame record lead to its own caller?
 * @state: an unwind that has just reached a return address
 *
 * An exception can stop a task under callers that it would never sleep under, such
 * as trampolines and assembly that keep no frame record.
 *
 * Return: true if the next step is known to skip no function.
 */
bool kunwind_caller_is_reliable(const struct unwind_state *state)
{
	struct frame_record record;
	struct unwind_row row;

	if (find_plain_row(state->pc - AARCH64_INSN_SIZE, &row))
		return saves_record(&row.rule);

	/* Entry code has no table. It points x29 to a metadata record. */
	return core_kernel_text(state->pc) && read_record(state, state->fp, &record) &&
	       !record.fp && !record.lr;
}
