# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make trace. scripts/guest/trace records, and tools/unwind/trace_report.py prints.

target_trace()
{
	local job=/build/run/$TARGET out=/checkout/out/trace-$TARGET vdso report status=0

	[[ ${CMD:-} ]] || die "make trace needs a command, as in CMD='ls /'"
	[[ ${EVENTS:-} =~ [^[:space:],] ]] ||
		die "make trace needs events, as in EVENTS='syscalls:sys_enter_write sched:*'"
	need_tree
	need_guest
	need_debug_files

	boot_guest "$job" "/checkout/scripts/guest/trace ${EVENTS@Q} ${CMD@Q}" || status=$?
	[[ -d $job/root ]] || return $status

	vdso=$(find "$OBJ/arch" -name vdso.so.dbg -o -name vdso64.so.dbg | grep -vm 1 vdso32)
	report=(/checkout/tools/unwind/trace_report.py --root "$job/root" --root /
		--debug-dir "$GUEST_DEBUG_DIR" --vdso "$vdso" "$job/trace")
	"${report[@]}"

	rm -rf "$out"
	mkdir -p "$out"
	cp "$job/trace" "$out"
	# Its warnings have just been printed.
	"${report[@]}" --folded >"$out/stacks.folded" 2>/dev/null
	[[ ! -s $out/stacks.folded ]] ||
		flame_graph "$out" "Events on $ARCH" --countname events <"$out/stacks.folded" >&2
	return $status
}
