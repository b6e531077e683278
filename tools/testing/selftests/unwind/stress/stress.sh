#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run all of stress's cases at once while perf and ftrace trace the whole machine,
# until there have been $TRACES traces. For a kernel with debug checks: what they
# find is on its console. $MODULE is a module to load and unload meanwhile.

cd "$(dirname "$0")" || exit
# shellcheck source=/dev/null
. ../../kselftest/ktap_helpers.sh

readonly TRACING=/sys/kernel/tracing DEBUG=/sys/kernel/debug CGROUP=/sys/fs/cgroup
readonly METHODS=/proc/sys/kernel/unwind_user_methods
readonly HOSTILE="changing_tables userfaultfd_tables tables_in_traps registers_in_traps
		  junk_stacks signal_storm"
readonly NO_MEMORY=7	# in enum unwind_user_outcome
: "${TRACES:=20000}"

# start_ftrace INSTANCE EVENT WITH-MAPS
start_ftrace()
{
	local dir=$TRACING/instances/$1

	mkdir "$dir" && echo 1 >"$dir/options/userstacktrace_delay" &&
		echo "$3" >"$dir/options/userstacktrace_maps" &&
		echo 1 >"$dir/events/$2/enable"
}

churn()
{
	while [[ ! -e $tmp/stop ]]; do
		for methods in fp sframe,fp eh_frame sframe,eh_frame,fp; do
			echo $methods >$METHODS
			sleep 0.3
		done
		start_ftrace unwind_churn sched/sched_switch 1
		insmod "$MODULE" && echo >>"$tmp/loads"
		sleep 2
		rmmod "$(basename "$MODULE" .ko)"
		rmdir $TRACING/instances/unwind_churn
		echo 1 >/proc/sys/vm/drop_caches
	done
}

# Only allocations below the tracer fail, so that the cases themselves keep running.
inject_faults()
{
	local dir start end

	read -r start end < <(grep -A 1 -w 't process_unwind_deferred' /proc/kallsyms |
			      cut -d ' ' -f 1 | xargs)
	for dir in "$DEBUG"/{failslab,fail_page_alloc}; do
		echo "0x$start" >"$dir/require-start" && echo "0x$end" >"$dir/require-end" &&
			echo N >"$dir/ignore-gfp-wait" && echo 0 >"$dir/verbose" &&
			echo -1 >"$dir/times" && echo "$1" >"$dir/probability" || return
	done
}

in_tight_memcg()
{
	echo $BASHPID >$CGROUP/unwind/cgroup.procs && exec "$@"
}

run_round()
{
	local name pids=() status=0

	for name in right_traces $HOSTILE; do
		./stress "$name" >"$tmp/$name" 2>&1 &
		pids+=($!)
	done
	# These two would take most of the time, for few traces.
	nice -n 5 ./stress fork_and_exec >"$tmp/fork_and_exec" 2>&1 &
	pids+=($!)
	in_tight_memcg nice -n 5 ./stress memory_pressure >"$tmp/memory_pressure" 2>&1 &
	pids+=($!)

	for pid in "${pids[@]}"; do
		wait "$pid" || status=1
	done
	grep -h '^not ok\|# SKIP\|^# [^T]' "$tmp"/*_* | sed 's/^/# /'
	return $status
}

# count_events INSTANCE
count_events()
{
	awk '/^(entries|overrun):/ { sum += $2 } END { print sum }' \
		"$TRACING/instances/$1"/per_cpu/cpu*/stats
}

count_traces()
{
	count_events unwind_count
}

# count_ends INSTANCE FILTER
count_ends()
{
	local event=$TRACING/instances/$1/events/unwind/unwind_user_end

	mkdir "$TRACING/instances/$1" && echo "$2" >"$event/filter" && echo 1 >"$event/enable"
}

had_trouble()
{
	local starved loads

	starved=$(count_events unwind_starved)
	loads=$(wc -l <"$tmp/loads")
	ktap_print_msg "$starved traces had no memory; the module was loaded $loads times"
	((starved && loads))
}

no_leaks()
{
	echo scan >$DEBUG/kmemleak && sleep 6 && echo scan >$DEBUG/kmemleak &&
		! sed 's/^/# /' $DEBUG/kmemleak | grep .
}

set_up()
{
	{ [[ -e $CGROUP/cgroup.procs ]] || mount -t cgroup2 none $CGROUP; } &&
		echo +memory >$CGROUP/cgroup.subtree_control && mkdir $CGROUP/unwind &&
		echo 6M >$CGROUP/unwind/memory.high &&
		count_ends unwind_count 'frames >= 0' &&
		count_ends unwind_starved "reason == $NO_MEMORY" &&
		start_ftrace unwind_stress raw_syscalls/sys_enter 0 &&
		echo 510 >/proc/sys/kernel/perf_event_max_stack && inject_faults 10
}

# One round may be too short for an allocation to fail.
run_rounds()
{
	local rounds=0

	while ((rounds++ < 3 || $(count_traces) < TRACES)); do
		run_round || return
		ktap_print_msg "$(count_traces) traces"
	done
}

ktap_print_header
if ((EUID)) || [[ ! -f $MODULE || ! -e $DEBUG/kmemleak || ! -e $DEBUG/failslab/require-start ]] ||
   ! type perf &>/dev/null; then
	ktap_skip_all "This needs root, perf, a MODULE, and a kernel with the options in config"
	exit "$KSFT_SKIP"
fi
tmp=$(mktemp -d)
set_up || ktap_exit_fail_msg "Cannot set up tracing and fault injection"
ktap_set_plan 4

perf record --quiet --no-bpf-event --no-buildid --overwrite -o "$tmp/perf.data" -a \
	-e cpu-clock/period=10000000/ -e page-faults/period=10/ --call-graph fp,defer &
perf=$!
churn &
churner=$!

ktap_test_result "right traces, and every task can be killed" run_rounds

touch "$tmp/stop"
wait $churner
ktap_test_result "perf kept running" kill -TERM $perf
wait $perf
inject_faults 0
ktap_test_result "allocations failed, and a module came and went" had_trouble
rmdir $TRACING/instances/unwind_{count,starved,stress} $CGROUP/unwind
rm -r "$tmp"

ktap_test_result "no leaks" no_leaks
ktap_finished
