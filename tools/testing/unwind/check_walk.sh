#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: check_walk.sh OUTPUT-DIRECTORY ARCHITECTURE...
set -u

# shellcheck source=/dev/null
. ./tap.sh

# all_hooks_ran FUZZER-DIRECTORY ARCHITECTURE: in the last run. Prints the functions that did not.
all_hooks_ran()
{
	llvm-cov report "$1/fuzzer" -instr-profile="$1/profdata" -show-functions \
		"$(realpath "../../../arch/$2/kernel/unwind_user.c")" |
		awk '$4 == "0.00%" { print "never ran:", $1; missed++ }
		     $1 == "TOTAL" { print $7, "of the lines"; found++ }
		     END { exit missed || !found }'
}

check "the same trace as backtrace(3)" "$1/bench_walk" unwind_user 400 10
for arch in "${@:2}"; do
	check "a short seeded pass of the fuzzer, with the hooks of $arch" \
		fuzz/run.sh "$1/fuzz/walk-$arch" -runs=1000
	check "it has reached every hook of $arch" all_hooks_ran "$1/fuzz/walk-$arch" "$arch"
done
finish
