// SPDX-License-Identifier: GPL-2.0
/*
 * Undo the address changes of uprobes: execution out of line (XOL), breakpoints and uretprobes.
 */
#include <linux/sched.h>
#include <linux/uprobes.h>

#include "uprobe.h"

unsigned long unwind_user_uretprobe_trampoline(const struct unwind_user_state *state)
{
	const struct unwind_remote *remote = state->io->remote;

	return remote ? remote->uretprobe_trampoline : uprobe_get_trampoline_vaddr();
}

/*
 * A probed instruction is single-stepped in a copy. Until uprobes has tidied up after that, the
 * task is at the start or the end of the copy or, if that was a call, is to return to its end.
 *
 * Return: whether the frame was in the copy, and is now at the original.
 */
static bool leave_xol(struct unwind_user_state *state)
{
	const struct uprobe_task *utask = unwind_utask(state->io);

	if (!utask || !utask->xol_vaddr || state->ip - utask->xol_vaddr > UPROBE_XOL_SLOT_BYTES)
		return false;

	state->ip += utask->vaddr - utask->xol_vaddr;
	return true;
}

/* The trap has left the address past the breakpoint, though the instruction has yet to run. */
static void undo_breakpoint(struct unwind_user_state *state)
{
	const struct uprobe_task *utask = unwind_utask(state->io);

	if (state->regs && test_tsk_thread_flag(unwind_user_task(state), TIF_UPROBE) &&
	    !(utask && utask->active_uprobe))
		state->ip = uprobe_get_swbp_addr(state->regs);
}

/*
 * If the frame's address is the uretprobe trampoline, put the real one back.
 *
 * The instance is found by the SP at which the probed function was entered, not
 * by counting trampolines: that passes over those which longjmp() abandoned,
 * and tail calls chain several to one slot. The newest for an SP is the live
 * one. Only the task itself changes the list, which is of bounded length.
 *
 * Return: 0, or -ENOENT if no instance belongs to this frame.
 */
int unwind_uprobe_fix_return(struct unwind_user_state *state)
{
	const struct uprobe_task *utask = unwind_utask(state->io);
	const struct unwind_abi *abi = state->abi;
	const struct return_instance *ri;
	unsigned long entry_sp;

	if (!utask || leave_xol(state) || state->ip != unwind_user_uretprobe_trampoline(state) ||
	    state->ip == UPROBE_NO_TRAMPOLINE_VADDR)
		return 0;

	entry_sp = state->sp - (abi->has_link_register ? 0 : abi->word_size);

	for (ri = utask->return_instances; ri; ri = ri->next) {
		if (state->sp_lost ? ri->stack >= entry_sp : ri->stack == entry_sp) {
			state->ip = arch_unwind_user_strip(ri->orig_ret_vaddr);
			return 0;
		}
	}
	return -ENOENT;
}

/* The same for an interrupted frame, which can be in an XOL slot or in a trampoline. */
int __unwind_uprobe_fix_interrupted(struct unwind_user_state *state)
{
	if (leave_xol(state))
		return 0;

	undo_breakpoint(state);
	return arch_unwind_user_leave_uprobe(state) ?: unwind_uprobe_fix_return(state);
}

const struct vm_special_mapping *unwind_user_special_mapping(const struct unwind_user_state *state,
							     unsigned long addr)
{
	struct vma_snapshot mapping;

	return unwind_find_mapping(state->io, addr, &mapping) ? NULL : mapping.special;
}
