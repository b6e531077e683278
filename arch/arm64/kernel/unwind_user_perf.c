// SPDX-License-Identifier: GPL-2.0
/*
 * Keep the perf tool from showing a leaf's caller twice.
 *
 * A walk of frame records passes over the caller of a function that has none. So "perf record
 * -g" also samples LR, and where the program's tables say that the return address is still
 * there, "perf report" inserts LR - 1 as the second user frame, unless that is there already.
 * Give it exactly that value. It is inside the call instruction, and names the same line.
 */
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/unwind_user_tracer.h>

#include <asm/perf_regs.h>

void arch_unwind_user_perf_fixup(const struct perf_event_attr *attr,
				 struct perf_callchain_entry *callchain)
{
	struct pt_regs *regs = task_pt_regs(current);

	if (!(attr->sample_type & PERF_SAMPLE_REGS_USER) ||
	    !(attr->sample_regs_user & BIT(PERF_REG_ARM64_LR)) ||
	    !unwind_user_immediate_enabled() || compat_user_mode(regs))
		return;

	for (u64 marker = 0; marker + 2 < callchain->nr; marker++) {
		if (callchain->ip[marker] != PERF_CONTEXT_USER)
			continue;
		if (callchain->ip[marker + 2] == procedure_link_pointer(regs))
			callchain->ip[marker + 2]--;
		return;
	}
}
