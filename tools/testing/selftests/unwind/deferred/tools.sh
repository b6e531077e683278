#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Deferred stacks as unmodified perf and trace-cmd show them.
# shellcheck disable=SC2317,SC2329

here=$(dirname "$(realpath "$0")")
# shellcheck source=/dev/null
. "$here/../../kselftest/ktap_helpers.sh"

# As frames() prints the top of the stack at each of the workload's system calls.
readonly CALLERS='syscall inner outer'
readonly CHURN_SIGNALS=200

record()
{
	perf record --quiet --no-buildid --no-bpf-event -m 1024 -o data "$@"
}

# One line for each sample of the workload: the event, then the names of its frames.
frames()
{
	perf script -i data --no-inline --show-lost-events -F event,ip,sym |
		awk '/^\t/ { printf " %s", $2; next } NF { printf "\n%s", $1 } END { print "" }'
}

# expect COUNT PATTERN FILE
expect()
{
	local count

	count=$(grep -cE -- "$2" "$3")
	((count == $1)) && return
	echo "$count lines match \"$2\", not $1:"
	head -n 20 "$3"
	return 1
}

# perf matches a record to its samples by the thread ID, which this exec changes.
perf_exec_from_thread()
{
	record -e syscalls:sys_enter_execve --call-graph fp,defer "$here/workload" thread-exec &&
		frames >out &&
		expect 1 "sys_enter_execve: .*$CALLERS exec_true" out
}

# The dummy event writes the records, and has a limit of its own.
perf_max_stack()
{
	record -e dummy -e syscalls:sys_enter_getppid/max-stack=2/ --user-callchains \
		--call-graph fp,defer "$here/workload" thread-exec &&
		frames >out &&
		expect 1 'getppid.*: syscall inner$' out
}

perf_max_stack_with_kernel_frames()
{
	record -e syscalls:sys_enter_getppid/max-stack=1/ --call-graph fp,defer \
		"$here/workload" thread-exec &&
		frames >out &&
		expect 1 'getppid[^ ]*: [^ ]+$' out
}

# Every cookie is followed by its record, before any other of the same thread.
perf_loses_nothing()
{
	record -e cpu-clock/period=20000000/,sched:sched_switch,signal:signal_deliver \
		-e raw_syscalls:sys_enter --call-graph fp,defer "$here/workload" churn &&
		frames >out &&
		expect 0 'LOST|\(cookie\)' out &&
		expect $CHURN_SIGNALS "signal_deliver: .*$CALLERS churn" out
}

# Each file has its own session's IDs, and its own kind of callchain.
perf_two_sessions()
{
	local event=(-a -e context-switches -c 1) mode

	for mode in "fp" "fp,defer"; do
		perf record --quiet --no-buildid --no-bpf-event -m 1024 -o other "${event[@]}" \
			--call-graph $mode -- \
			perf record --quiet --no-buildid --no-bpf-event -m 1024 -o data \
			"${event[@]}" -g "$here/workload" churn || return
		perf script -i other -F event >/dev/null && frames >out &&
			expect 0 '\(cookie\)' out && grep -q ' churn ' out || return
	done
}

# With SVE, perf asks for VG if the hardware PMU has it.
perf_dwarf_mode()
{
	record -e cpu-clock,syscalls:sys_enter_getppid --call-graph dwarf \
		"$here/workload" thread-exec &&
		frames >out &&
		expect 1 "sys_enter_getppid: .*$CALLERS main" out
}

trace_cmd_shows_stacks()
{
	trace-cmd record -q -o data -B unwind_tools -e syscalls:sys_enter_getppid \
		-O userstacktrace_delay -O userstacktrace_maps \
		"$here/workload" thread-exec >/dev/null || return
	trace-cmd report -i data >out
	expect 1 'user_unwind_cookie: +cookie=[0-9a-f]+$' out &&
		expect 1 'user_unwind_stack: .* stack=\{(0x[0-9a-f]+,){5,}0x[0-9a-f]+\}$' out &&
		expect 1 "user_unwind_map: .* build_id=[0-9a-f]{40} path=$here/workload$" out
}

run()
{
	local status tool=perf

	[[ $1 == perf_* ]] || tool=trace-cmd
	if ! type $tool &>/dev/null; then
		ktap_test_skip "$1"
		return
	fi
	"$1" >log 2>&1
	status=$?
	((status == 0)) || sed 's/^/# /' log
	ktap_test_result "$1" test $status = 0
}

tests=(perf_exec_from_thread perf_max_stack perf_max_stack_with_kernel_frames
       perf_loses_nothing perf_two_sessions perf_dwarf_mode trace_cmd_shows_stacks)

ktap_print_header
if ((EUID)); then
	ktap_skip_all "This needs root"
	exit "$KSFT_SKIP"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# No trace is to depend on how long the disk takes to give it the tables.
LD_TRACE_LOADED_OBJECTS=1 "$here/workload" | grep -o '/[^ ]*' |
	xargs cat "$here/workload" >/dev/null

ktap_set_plan ${#tests[@]}
for test in "${tests[@]}"; do
	run "$test"
done
ktap_finished
