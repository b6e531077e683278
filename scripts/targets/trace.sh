# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make trace. scripts/guest/trace records, and tools/unwind/trace_report.py prints.

target_trace()
{
	local job=/build/run/$TARGET vdso status=0

	[[ ${CMD:-} ]] || die "make trace needs a command, as in CMD='ls /'"
	[[ ${EVENTS:-} =~ [^[:space:],] ]] ||
		die "make trace needs events, as in EVENTS='syscalls:sys_enter_write sched:*'"
	need_tree
	need_guest

	boot_guest "$job" "/checkout/scripts/guest/trace ${EVENTS@Q} ${CMD@Q}" || status=$?
	[[ -d $job/root ]] || return $status

	vdso=$(find "$OBJ/arch" -name vdso.so.dbg -o -name vdso64.so.dbg | grep -vm 1 vdso32)
	/checkout/tools/unwind/trace_report.py --root "$job/root" --vdso "$vdso" "$job/trace"
	return $status
}
