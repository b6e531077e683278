#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: check.sh OUTPUT-DIRECTORY
set -u

# shellcheck source=/dev/null
. ../unwind/tap.sh

check "the same trace as backtrace(3)" "$1/bench_walk" unwind_user 400 10
RUNS=20000 check "a short seeded pass of the fuzzer" ../unwind/run_fuzzer.sh "$1/fuzz_walk" brief
finish
