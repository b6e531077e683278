#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: bench-transitions.sh [ROUNDS]
#
# Apply and revert a livepatch while kernel threads keep every CPU busy, and print
# how long that takes, as "name value" lines. If a transition is still open at the
# deadline, it counts as late, and the threads are paused so that it can end.
set -eu

ROUNDS=${1:-100}
DEADLINE_MS=5000
PATCH=test_klp_strings
SYSFS=/sys/kernel/livepatch/$PATCH
PAUSED=/sys/module/test_klp_load/parameters/paused

# A child process would compete for a CPU, and so give livepatch a chance that it
# does not have on a machine at work. This waits without one.
nap()
{
	read -rt "$1" -u "$never" || true
}

# A reverted patch leaves sysfs.
in_transition()
{
	local state

	{ read -r state <$SYSFS/transition; } 2>/dev/null && ((state))
}

revert()
{
	echo 0 >$SYSFS/enabled
}

# time_transition COMMAND...
time_transition()
{
	local start=${EPOCHREALTIME/[.,]}

	"$@"
	while in_transition; do
		(((${EPOCHREALTIME/[.,]} - start) / 1000 < DEADLINE_MS)) || echo Y >$PAUSED
		nap 0.05
	done
	times+=($(((${EPOCHREALTIME/[.,]} - start) / 1000)))
	((times[-1] < DEADLINE_MS)) || ((++late))
	echo N >$PAUSED
}

# retry COMMAND...
retry()
{
	for _ in {1..100}; do
		"$@" 2>/dev/null && return
		nap 0.1
	done
	echo "$*: still fails" >&2
	return 1
}

replacements_ran()
{
	[[ $(</sys/module/$PATCH/parameters/ran) == Y,Y,Y ]]
}

exec {never}<> <(:)
times=()
late=0
insmod test_modules/test_klp_load.ko
trap 'rmmod test_klp_load' EXIT

samples=$({ nap 10; cat; } </sys/kernel/debug/stacktrace_survey)
for ((round = 0; round < ROUNDS; round++)); do
	time_transition insmod test_modules/$PATCH.ko
	retry replacements_ran
	time_transition revert
	retry rmmod $PATCH
done

mapfile -t times < <(printf '%s\n' "${times[@]}" | sort -n)
echo "livepatch.transitions ${#times[@]}"
echo "livepatch.late $late"
echo "livepatch.median ${times[ROUNDS]}"
echo "livepatch.worst ${times[-1]}"
echo "livepatch.stacks $(grep -c '^task ' <<<"$samples")"
echo "livepatch.reliable $(grep -cx 'task reliable' <<<"$samples")"
