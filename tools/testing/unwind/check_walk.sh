#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: check_walk.sh OUTPUT-DIRECTORY
set -u

# shellcheck source=/dev/null
. ./tap.sh

check "the same trace as backtrace(3)" "$1/bench_walk" unwind_user 400 10
check "a short seeded pass of the fuzzer" fuzz/run.sh "$1/fuzz/walk" -runs=2000
finish
