#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Deferred callchains: perf inject --merge-callchains

# shellcheck source=tools/perf/tests/shell/lib/deferred.sh
. "$(dirname "$0")/lib/deferred.sh"

# check_merged FILE WHAT
check_merged()
{
	print_stacks "$1" --no-merge-callchains | diff data.txt - || fail "$2 changes the stacks"
	perf report -D -i "$1" >dump.txt
	if grep -E 'CALLCHAIN_DEFERRED|USER_DEFERRED' dump.txt; then
		fail "$2 leaves something deferred"
	fi
}

record_sleepers data

for option in "" -b -B; do
	perf inject --merge-callchains ${option:+"${option}"} -i data -o out
	check_merged out "--merge-callchains ${option}"
done

perf inject -i data | perf inject --merge-callchains >pipe
check_merged pipe "--merge-callchains in a pipe"

# Other fields follow the callchain in these samples.
record_switches -o fields --data --weight perf test -w sleepers
perf inject --merge-callchains -i fields -o out
perf script -i fields -F tid,time,weight,data_src >fields.txt
perf script -i out -F tid,time,weight,data_src | diff fields.txt - ||
	fail "--merge-callchains changes other fields"

# Of a cookie with no stack, nothing is left.
record_unfinished cut
print_stacks cut >cut.txt
grep -qF '(cookie)' cut.txt || fail "every sample has its stack"
grep -vF '(cookie)' cut.txt >data.txt
perf inject --merge-callchains -i cut -o out
check_merged out "--merge-callchains with a missing stack"
