#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Deferred callchains: perf inject keeps them

# shellcheck source=tools/perf/tests/shell/lib/deferred.sh
. "$(dirname "$0")/lib/deferred.sh"

# The first column of a frame is its address.
without_addresses()
{
	sed -E 's/^\s+[0-9a-f]+ ([^0-9 ])/\1/'
}

perf check feature -q libelf || skip "perf inject -j and build IDs need libelf"
record_sleepers data

for option in "" -j --buildid-all -B -b; do
	perf inject ${option:+"${option}"} -i data -o out
	print_stacks out | diff data.txt - || fail "perf inject ${option} changes the stacks"
done

# Every sample is in the kernel, so only a user stack leads to perf's own file.
perf buildid-list -i out >ids.txt
grep -qF "$(realpath "$(command -v perf)")" ids.txt ||
	fail "perf inject -b leaves out a file that only user stacks are in"

perf inject -i data | perf inject -b | print_stacks - | diff data.txt - ||
	fail "perf inject changes the stacks in a pipe"

perf inject --aslr -i data -o out
print_stacks out >out.txt
diff <(without_addresses <data.txt | grep ^sleepers) \
     <(without_addresses <out.txt | grep ^sleepers) ||
	fail "perf inject --aslr changes the stacks"

# Only the raw dump has run-time addresses.
user_addresses()
{
	perf report -D -i "$1" |
		awk '/PERF_RECORD_/ { user = /PERF_RECORD_CALLCHAIN_DEFERRED/ }
		     user && $1 == "....." { print $3 }' | sort -u
}

user_addresses data >before.txt
user_addresses out >after.txt
[[ -s before.txt ]] || fail "the dump has no user addresses"
[[ -z $(comm -12 before.txt after.txt) ]] || fail "perf inject --aslr gives addresses away"
