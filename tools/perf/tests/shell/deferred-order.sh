#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Deferred callchains: samples stay in order

# shellcheck source=tools/perf/tests/shell/lib/deferred.sh
. "$(dirname "$0")/lib/deferred.sh"

# check_order WHAT COLUMN: the times in that column of the input never fall.
check_order()
{
	awk -v column="$2" '$column ~ /^[0-9]+\.[0-9]+:?$/ {
		if ($column + 0 < last)
			fell = 1
		last = $column + 0
	} END { exit fell || !last }' || fail "$1 is out of order, or empty"
}

record_sleepers data
check_order "perf script" 2 <data.txt

record_switches -o - perf test -w sleepers | print_stacks - >pipe.txt
grep -qw sleepers_thread pipe.txt || fail "the user stacks are lost in a pipe"
check_order "perf script from a pipe" 2 <pipe.txt

perf check feature -q libtraceevent || skip "perf sched needs libtraceevent"
perf sched record --quiet --no-bpf-event --no-buildid --call-graph fp,defer -o sched \
	perf test -w sleepers || skip "cannot record the scheduler's events"

perf sched -i sched timehist --max-stack 32 >timehist.txt
grep -qw sleepers_thread timehist.txt || fail "timehist shows no user stack"
check_order "perf sched timehist" 1 <timehist.txt
if grep -E '18446744[0-9]{6}\.' timehist.txt; then
	fail "timehist shows a negative time"
fi

perf sched -i sched latency >latency.txt || fail "perf sched latency failed"
grep -q TOTAL latency.txt || fail "perf sched latency shows no total"
