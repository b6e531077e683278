# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of deferred callchains share. Sourcing this moves to a
# temporary directory, or skips the test if such callchains cannot be recorded.

set -e -o pipefail

deferred_dir=$(mktemp -d /tmp/perf-test-deferred.XXXXXX)
trap 'rm -rf "${deferred_dir}"' EXIT
cd "${deferred_dir}"

fail()
{
	echo "FAIL: $*"
	exit 1
}

skip()
{
	echo "SKIP: $*"
	exit 2
}

# Take a sample whenever a task leaves its CPU.
record_switches()
{
	perf record --quiet --no-bpf-event --no-buildid -e context-switches -c 1 \
		--call-graph fp,defer "$@"
}

# print_stacks FILE [OPTION...]
print_stacks()
{
	perf script --no-inline -F tid,time,ip,sym --ns -i "$@"
}

# record_sleepers FILE: leaves the output of print_stacks in FILE.txt.
record_sleepers()
{
	record_switches -o "$1" perf test -w sleepers
	print_stacks "$1" >"$1.txt"
	grep -qw sleepers_thread "$1.txt" || fail "no sample has the user stack of a sleeper"
}

# record_unfinished FILE: the recording ends while a task is still asleep.
record_unfinished()
{
	# shellcheck disable=SC2016
	record_switches -o "$1" bash -c '
		sleep 600 &
		echo $! >pid
		until [[ $(</proc/$!/stat) == *"(sleep) S"* ]]; do
			sleep 0.1
		done
		sleep 0.1'
	kill "$(<pid)"
}

record_switches -o probe sleep 0.01 || skip "cannot sample context switches"
perf evlist -v -i probe >probe.txt
grep -q 'defer_callchain: 1' probe.txt || skip "the kernel does not defer callchains"
