#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run_fuzzer.sh FUZZER SECONDS|brief
#
# Run a fuzzer on the seeds/ beside it, and print which share of the kernel's lines
# it reached. A brief run is always the same one; a long one keeps its corpus.
set -euo pipefail

dir=$(dirname "$1")
if [[ $2 == brief ]]; then
	corpus=$dir/brief-corpus
	options=(-seed=1 "-runs=${RUNS:-200000}" -verbosity=0)
	rm -rf "$corpus"
else
	corpus=$dir/corpus
	options=("-max_total_time=$2")
fi
mkdir -p "$corpus"

LLVM_PROFILE_FILE=$1.profraw "$1" "${options[@]}" -timeout=10 -print_funcs=0 \
	-print_final_stats=1 -artifact_prefix="$dir/" "$corpus" "$dir/seeds" 2>&1 |
	sed -u '/Recommended dictionary/,/End of recommended/d; /^#[0-9]*\s\(NEW\|REDUCE\)/d'

llvm-profdata merge -o "$1.profdata" "$1.profraw"
llvm-cov report "$1" -instr-profile="$1.profdata" \
	-ignore-filename-regex='/tests/|tools/(include|arch)/|unwind(_walk)?/(include/|fuzz_)' |
	awk 'NF == 13 && $8 + 0 { sub(".*/", "", $1); printf "%-24s %5d lines, %s\n", $1, $8, $10 }'
