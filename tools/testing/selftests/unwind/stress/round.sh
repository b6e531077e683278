#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: round.sh CASE...
#
# Run these cases of stress at once, and print what they have to say.

# Those that would take most of the time, for few traces, get less of it.
run_case()
{
	case $1 in
	memory_pressure) echo $BASHPID >/sys/fs/cgroup/unwind/cgroup.procs || exit ;&
	fork_and_exec) exec nice -n 5 ./stress "$1" ;;
	*) exec ./stress "$1" ;;
	esac
}

tmp=$(mktemp -d)
pids=()
status=0
for name; do
	run_case "$name" >"$tmp/$name" 2>&1 &
	pids+=($!)
done
for pid in "${pids[@]}"; do
	wait "$pid" || status=1
done
(cd "$tmp" && grep -H '^not ok\|# SKIP\|^# [^T]' -- "$@") | sed 's/^/# /'
rm -r "$tmp"
exit $status
