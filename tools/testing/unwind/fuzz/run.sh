#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh DIRECTORY -runs=NUMBER|-max_total_time=SECONDS
#
# Run the directory's fuzzer on its seeds, and print which share of the kernel's lines it
# reached. A number of runs always starts afresh from one random seed. A run for some time
# keeps its corpus.
set -euo pipefail

dir=$1
if [[ $2 == -runs=* ]]; then
	corpus=$dir/brief-corpus
	options=(-seed=1 -verbosity=0)
	rm -rf "$corpus"
else
	corpus=$dir/corpus
	options=(-entropic_scale_per_exec_time=1)
fi
mkdir -p "$corpus"

LLVM_PROFILE_FILE=$dir/profraw "$dir/fuzzer" "$2" "${options[@]}" -timeout=60 -print_funcs=0 \
	-print_final_stats=1 -artifact_prefix="$dir/" "$corpus" "$dir/seeds" 2>&1 |
	sed -u '/Recommended dictionary/,/End of recommended/d; /^#[0-9]*\s\(NEW\|REDUCE\)/d'

llvm-profdata merge -o "$dir/profdata" "$dir/profraw"
llvm-cov report "$dir/fuzzer" -instr-profile="$dir/profdata" \
	-ignore-filename-regex='tools/(include|arch)/|(^|/)shim/' |
	awk 'NF == 13 && $8 + 0 { sub(".*/", "", $1); printf "%-24s %5d lines, %s\n", $1, $8, $10 }'
