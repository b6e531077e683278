// SPDX-License-Identifier: GPL-2.0
/*
 * Find the caller of a function that an exception interrupted.
 *
 * If x29 points to that function's frame record, the record names the caller.
 * Otherwise x29 is still, or again, the caller's, and following it would skip the
 * caller. The frame table tells the two apart. It is made from CFI, which compilers
 * have got wrong before, so a row counts only if the registers agree with it.
 *
 * See Documentation/unwind/arm64-reliable.rst.
 */
#include <linux/frame_table.h>
#include <linux/ftrace.h>
#include <linux/kernel.h>
#include <linux/kprobes.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>

#include <asm/insn-def.h>
#include <asm/pointer_auth.h>
#include <asm/processor.h>
#include <asm/ptrace.h>
#include <asm/sections.h>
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

static bool has_record(const struct frame_row *row)
{
	return row->kind == FRAME_RECORD_AT_SP || row->kind == FRAME_RECORD_AT_FP;
}

/* Was @lr left by a call that the function of @row made? */
static bool returns_into(unsigned long lr, const struct frame_row *row)
{
	struct frame_row call;

	return frame_table_find(lr - AARCH64_INSN_SIZE, &call) &&
	       call.func_start == row->func_start;
}

static bool find_caller_in_lr(const struct pt_regs *regs, const struct frame_row *row,
			      unsigned long *caller)
{
	unsigned long lr = ptrauth_strip_kernel_insn_pac(regs->regs[30]);
	unsigned long fp = regs->regs[29];

	/* Either is a sign of a frame record that the row does not know of. */
	if ((fp >= regs->sp && fp < regs->sp + row->offset) || returns_into(lr, row))
		return false;

	*caller = lr;
	return lr;
}

/*
 * The function graph tracer and kretprobes replace return addresses with a trampoline's,
 * so a function and its caller can have the same one, @ra. Both file the original under
 * the x29 that the function was entered with. If a call that has not returned is filed
 * under @fp, then @fp points to a caller's record, not to the innermost function's.
 */
static bool has_hooked_callee(struct task_struct *task, unsigned long fp, unsigned long ra)
{
	int __maybe_unused graph_idx = 0;

#ifdef CONFIG_KRETPROBES
	struct llist_node *kr_cur = NULL;

	if (is_kretprobe_trampoline(ra))
		return kretprobe_find_ret_addr(task, (void *)fp, &kr_cur);
#endif
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	if (task->ret_stack)
		return ftrace_graph_ret_addr(task, &graph_idx, ra, (void *)fp) != ra;
#endif
	return false;
}

static bool find_caller_in_record(const struct unwind_state *state, struct task_struct *task,
				  const struct pt_regs *regs, const struct frame_row *row,
				  unsigned long *caller)
{
	unsigned long base = row->kind == FRAME_RECORD_AT_SP ? regs->sp : regs->regs[29];
	unsigned long lr = ptrauth_strip_kernel_insn_pac(regs->regs[30]);
	unsigned long addr = base + row->offset;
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
		return !has_hooked_callee(task, addr, ra);

	/* The record is stored, but x29 does not point to it yet, or any longer. */
	if (regs->regs[29] != record.fp || lr != ra)
		return false;

	*caller = ra;
	return ra;
}

/**
 * kunwind_examine_exception - find out how to unwind from an interrupted function
 * @state: gives the stacks that may be read
 * @task: the task that they belong to
 * @regs: the function's registers
 *
 * Return: the findings.
 */
struct kunwind_exception kunwind_examine_exception(const struct unwind_state *state,
						   struct task_struct *task,
						   const struct pt_regs *regs)
{
	struct kunwind_exception found = { .met = true };
	struct frame_row row;

	if (!is_exception_frame(regs) || !frame_table_find(regs->pc, &row))
		return found;

	if (row.kind == FRAME_IN_REGS)
		found.understood = find_caller_in_lr(regs, &row, &found.skipped_caller);
	else if (has_record(&row))
		found.understood = find_caller_in_record(state, task, regs, &row,
							 &found.skipped_caller);

	return found;
}

/*
 * The boot task becomes the first CPU's idle task without returning to start_kernel(),
 * or to the assembly that called it. Those two stay on its stack when their text is
 * freed, with nothing but the final frame record behind them. They can never run again,
 * and no other code gets their addresses.
 *
 * @state is at an address that is not live text, and @record is what its FP points to.
 */
static bool is_left_from_boot(const struct unwind_state *state, const struct frame_record *record)
{
	unsigned long final = (unsigned long)&task_pt_regs(&init_task)->stackframe;

	return is_kernel_inittext(state->pc) && (state->fp == final || record->fp == final);
}

/**
 * kunwind_caller_is_reliable - does a caller's frame record lead to its own caller?
 * @state: an unwind that has just reached a return address
 * @past_exception: whether it has crossed an exception on the way
 *
 * An exception can stop a task under callers that it would never sleep under, such
 * as trampolines and assembly that keep no frame record. So past an exception, the
 * caller has to be known to keep one.
 *
 * Before that, frame records are trusted unless the table contradicts them, as it does
 * for code without frame pointers. %FRAME_IN_REGS does not: that is an ftrace call site,
 * for which the trampoline has made a record.
 *
 * Return: true if the next step can be trusted to skip no function.
 */
bool kunwind_caller_is_reliable(const struct unwind_state *state, bool past_exception)
{
	struct frame_record record;
	struct frame_row row;

	if (frame_table_find(state->pc - AARCH64_INSN_SIZE, &row))
		return past_exception ? has_record(&row) : row.kind != FRAME_UNKNOWN;
	if (!past_exception)
		return true;

	if (!read_record(state, state->fp, &record))
		return false;

	/* Entry code has no rows. It points x29 to a metadata record. */
	if (core_kernel_text(state->pc))
		return !record.fp && !record.lr;

	return is_left_from_boot(state, &record);
}
