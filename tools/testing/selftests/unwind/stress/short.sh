#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One round of stress's cases for each kind of trace, while perf samples the whole machine
# with its default event: the PMU's cycles if there is one. Unlike stress.sh, this needs no
# cgroups or debug checks.
# shellcheck disable=SC2086,SC2317,SC2329

cd "$(dirname "$0")" || exit
# shellcheck source=/dev/null
. ../../kselftest/ktap_helpers.sh

readonly METHODS=/proc/sys/kernel/unwind_user_methods
readonly CASES="right_traces changing_mappings junk_stacks signal_storm fork_and_exec
		reclaimed_tables rewritten_tables"

export CASE_SECONDS=${DURATION:-10}

# sampled_round CALL-GRAPH
sampled_round()
{
	perf record --quiet --no-bpf-event --no-buildid --overwrite -o "$data" -a -F 499 \
		--call-graph "$1" -- ./round.sh $CASES
}

ktap_print_header
if ((EUID)) || ! type perf &>/dev/null; then
	ktap_skip_all "This needs root and perf"
	exit "$KSFT_SKIP"
fi
data=$(mktemp) all_methods=$(<$METHODS)

ktap_test_result "deferred traces" sampled_round fp,defer

# A case cannot learn which method gave an immediate trace, so there is no guessing.
echo sframe,eh_frame >$METHODS
IMMEDIATE=1 ktap_test_result "immediate traces" sampled_round fp
echo "$all_methods" >$METHODS

if [[ $(cat /proc/sys/kernel/numa_balancing 2>/dev/null) == 1 ]]; then
	ktap_test_result "immediate traces through NUMA hints" ./round.sh numa_hints
fi

ktap_set_plan $((KTAP_TESTNO - 1))
rm -f "$data"{,.old}
ktap_finished
