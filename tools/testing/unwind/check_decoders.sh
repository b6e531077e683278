#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: check_decoders.sh OUTPUT-DIRECTORY SAMPLE... -- ROOT...
#
# Run each comparison, and print TAP. A sample is named ARCH-vVERSION.so.
set -u

out=$1
shift
# shellcheck source=/dev/null
. ./tap.sh

# shellcheck disable=SC2317,SC2329 # run by check
against_readelf()
{
	local version=${1##*-v}

	readelf --sframe "$1" | "$out/compare_readelf" "${version%.so}" "$1"
}

while [[ $1 != -- ]]; do
	name=$(basename "$1" .so)
	check "$name: SFrame against readelf" against_readelf "$1"
	check "$name: SFrame against libdw's reading of .eh_frame" "$out/compare_libdw" -s "$1"
	check "$name: .eh_frame against libdw" "$out/compare_libdw" "$1"
	shift
done
shift

for root; do
	check "$root: .eh_frame against libdw" "$out/compare_libdw" "$root"
	check "$root: a built index against the linker's" "$out/compare_index" "$root"
	check "$root: rules from code against .eh_frame" "$out/compare_code" -s 100 "$root"
done

for sample in "$out"/samples/jit-*; do
	check "${sample##*/}: rules from generated code" "$out/check_jit" "$sample"
done

check "random tables decode to their rules" "$out/round_trip" 1 2000
check "a mispredicted bounds check leads nowhere" "$out/mispredict"
check "a short seeded pass of the fuzzer" fuzz/run.sh "$out/fuzz/decoders" -runs=50000

finish
