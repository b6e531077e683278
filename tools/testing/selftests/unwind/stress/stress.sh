#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run stress's cases while perf and ftrace trace the whole machine. For a kernel with
# debug checks: what they find is on its console. From the environment:
#
#   TRACES       go on until there have been so many deferred traces
#   DURATION     or else for about so many seconds; every phase runs at least once
#   MODULE       a module to load and unload meanwhile
#   SCRATCH_DEV  a disk to OVERWRITE with ext4, and to mount and unmount meanwhile
# shellcheck disable=SC2086,SC2317,SC2329

cd "$(dirname "$0")" || exit
# shellcheck source=/dev/null
. ../../kselftest/ktap_helpers.sh

readonly TRACING=/sys/kernel/tracing DEBUG=/sys/kernel/debug CGROUP=/sys/fs/cgroup
readonly METHODS=/proc/sys/kernel/unwind_user_methods
# shellcheck source=/dev/null
. ./tracers.sh

readonly HOSTILE="right_traces changing_mappings userfaultfd_tables tables_in_traps
		  registers_in_traps junk_stacks signal_storm fork_and_exec memory_pressure"
readonly FILES="reclaimed_tables rewritten_tables unmounted_tables changing_file"
readonly MIXED="$FILES changing_mappings signal_storm fork_and_exec memory_pressure"

# Allocations fail in turn below the traced task's work and below the kernel's worker.
readonly ALLOCATORS=(process_unwind_deferred run_fetch)
readonly MAX_FAULTS=1000000000

: "${TRACES:=20000}"
export CASE_SECONDS=$((${DURATION:-360} < 360 ? DURATION / 12 + 1 : 30))

# start_ftrace INSTANCE EVENT WITH-MAPS
start_ftrace()
{
	local dir=$TRACING/instances/$1

	mkdir "$dir" && echo 1 >"$dir/options/userstacktrace_delay" &&
		echo "$3" >"$dir/options/userstacktrace_maps" &&
		echo 1 >"$dir/events/$2/enable"
}

churn_tracing()
{
	while [[ ! -e $tmp/stop ]]; do
		for methods in fp sframe,fp code eh_frame "$all_methods"; do
			echo "$methods" >$METHODS
			sleep 0.3
		done
		start_ftrace unwind_churn sched/sched_switch 1
		[[ -z $MODULE ]] || { insmod "$MODULE" && echo >>"$tmp/loads"; }
		sleep 2
		[[ -z $MODULE ]] || rmmod "$(basename "$MODULE" .ko)"
		rmdir $TRACING/instances/unwind_churn
	done
}

churn_memory()
{
	while [[ -d $tmp ]]; do
		[[ ! -e /proc/sys/vm/compact_memory ]] || echo 1 >/proc/sys/vm/compact_memory
		sleep 2
		((RANDOM % 3)) || echo 3 >/proc/sys/vm/drop_caches
	done
}

# inject_faults FUNCTION PERCENT
#
# Only allocations below the tracer fail, so that the cases themselves keep running.
inject_faults()
{
	local dir start end

	[[ -e $DEBUG/failslab/require-start ]] || return 0
	read -r start end < <(grep -A 1 " [tT] $1\$" "$tmp/symbols" | cut -d ' ' -f 1 | xargs)
	for dir in "$DEBUG"/{failslab,fail_page_alloc}; do
		echo 0 >"$dir/probability" &&
			echo "0x$start" >"$dir/require-start" &&
			echo "0x$end" >"$dir/require-end" &&
			echo "$2" >"$dir/probability" || return
	done
}

set_up_faults()
{
	local dir

	[[ -e $DEBUG/failslab/require-start ]] || return 0
	grep -A 1 -wF "$(printf '%s\n' "${ALLOCATORS[@]}")" /proc/kallsyms >"$tmp/symbols"
	for dir in "$DEBUG"/{failslab,fail_page_alloc}; do
		echo N >"$dir/ignore-gfp-wait" && echo 0 >"$dir/verbose" &&
			echo $MAX_FAULTS >"$dir/times" || return
	done
	echo 0 >$DEBUG/fail_page_alloc/min-order &&
		echo N >$DEBUG/fail_page_alloc/ignore-gfp-highmem
}

# count_traces deferred|immediate
count_traces()
{
	awk '/^(entries|overrun):/ { sum += $2 } END { print sum }' \
		"$TRACING/instances/unwind_count_$1"/per_cpu/cpu*/stats
}

# start_count deferred|immediate FILTER
start_count()
{
	local dir=$TRACING/instances/unwind_count_$1

	mkdir "$dir" && echo "$2" >"$dir/events/unwind/unwind_user_end/filter" &&
		echo 1 >"$dir/events/unwind/unwind_user_end/enable"
}

set_up()
{
	{ [[ -e $CGROUP/cgroup.procs ]] || mount -t cgroup2 none $CGROUP; } &&
		echo +memory >$CGROUP/cgroup.subtree_control && mkdir $CGROUP/unwind &&
		echo 6M >$CGROUP/unwind/memory.high &&
		{ [[ -z $SCRATCH_DEV ]] || mkfs.ext4 -qF "$SCRATCH_DEV" 32M; } &&
		start_count deferred 'immediate == 0' && start_count immediate 'immediate == 1' &&
		echo 510 >/proc/sys/kernel/perf_event_max_stack && set_up_faults
}

# A run with a time limit leaves some of it for the search for leaks.
wants_more()
{
	if [[ $DURATION ]]; then
		((SECONDS + 2 * CASE_SECONDS < DURATION))
	else
		(($(count_traces deferred) < TRACES))
	fi
}

# Both kinds of round run with each allocator's faults.
deferred_rounds()
{
	local cases=("$HOSTILE" "$FILES")

	while ((rounds < $1)) || $2; do
		inject_faults "${ALLOCATORS[(rounds + rounds / 2) % 2]}" 10 &&
			./round.sh ${cases[rounds % 2]} || return
		((++rounds))
		ktap_print_msg "$(count_traces deferred) deferred traces after $SECONDS s"
	done
}

# deferred_phase ROUNDS CONDITION: until there have been so many, and then while it holds.
deferred_phase()
{
	local perf churner status

	start_ftrace unwind_stress raw_syscalls/sys_enter 0 || return
	perf record --quiet --no-bpf-event --no-buildid --overwrite -o "$tmp/perf.data" -a \
		-e cpu-clock/period=10000000/ -e page-faults/period=10/ --call-graph fp,defer &
	perf=$!
	churn_tracing &
	churner=$!

	deferred_rounds "$@"
	status=$?

	touch "$tmp/stop"
	wait $churner
	rm "$tmp/stop"
	kill -TERM $perf || status=1
	wait $perf
	inject_faults "${ALLOCATORS[0]}" 0
	rmdir $TRACING/instances/unwind_stress && return $status
}

# immediate_phase WRAPPER
#
# A case cannot learn which method gave an immediate trace, so there is no guessing.
immediate_phase()
{
	local before traces status

	before=$(count_traces immediate)
	echo sframe,eh_frame >$METHODS
	IMMEDIATE=1 "$1" ./round.sh $MIXED
	status=$?
	echo "$all_methods" >$METHODS

	traces=$(($(count_traces immediate) - before))
	ktap_print_msg "$traces immediate traces; $SECONDS s have passed"
	((status == 0 && traces))
}

allocations_failed()
{
	local faults=$((2 * MAX_FAULTS - $(<$DEBUG/failslab/times) -
			$(<$DEBUG/fail_page_alloc/times)))

	ktap_print_msg "$faults allocations failed"
	((faults))
}

vm_count()
{
	awk -v name="$1" '$1 == name { print $2 }' /proc/vmstat
}

pages_moved()
{
	local migrated=$(($(vm_count pgmigrate_success) - migrated_before))
	local swapped=$(($(vm_count pswpout) - swapped_before))

	ktap_print_msg "$migrated pages were migrated, and $swapped swapped out"
	((migrated && swapped))
}

no_leaks()
{
	echo scan >$DEBUG/kmemleak && sleep 6 && echo scan >$DEBUG/kmemleak &&
		! sed 's/^/# /' $DEBUG/kmemleak | grep .
}

# check_if FILE DESCRIPTION COMMAND...
check_if()
{
	if [[ -e $1 ]]; then
		ktap_test_result "${@:2}"
	else
		ktap_test_skip "$2"
	fi
}

ktap_print_header
if ((EUID)) || ! type perf &>/dev/null; then
	ktap_skip_all "This needs root and perf"
	exit "$KSFT_SKIP"
fi
tmp=$(mktemp -d) rounds=0 all_methods=$(<$METHODS) expedited=$(</sys/kernel/rcu_expedited)
migrated_before=$(vm_count pgmigrate_success) swapped_before=$(vm_count pswpout)
set_up || ktap_exit_fail_msg "Cannot set up tracing, the disk and fault injection"
ktap_set_plan $((8 + (${#SCRATCH_DEV} > 0)))
churn_memory &

ktap_test_result "deferred traces are right, and every task can be killed" deferred_phase 2 false
ktap_test_result "immediate traces at every ftrace event" immediate_phase with_every_event
# Each tracepoint that perf lets go of waits for a grace period.
echo 1 >/sys/kernel/rcu_expedited
ktap_test_result "immediate traces at every perf tracepoint" immediate_phase ./every_tracepoint
echo "$expedited" >/sys/kernel/rcu_expedited
ktap_test_result "immediate traces under the function tracer" immediate_phase with_function_tracer
ktap_test_result "more deferred traces" deferred_phase 3 wants_more

check_if $DEBUG/failslab/require-start "allocations failed" allocations_failed
check_if "$MODULE" "a module came and went" test -s "$tmp/loads"
[[ -z $SCRATCH_DEV ]] || ktap_test_result "pages were migrated and swapped" pages_moved
rm -r "$tmp"
wait
rmdir $TRACING/instances/unwind_count_{deferred,immediate} $CGROUP/unwind

check_if $DEBUG/kmemleak "no leaks" no_leaks
ktap_finished
