#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: decoder_seeds.sh DIRECTORY ARCH-NAME... -- ARCH-NAME...
#
# Make inputs for the decoders' fuzzer; see its struct input. The files before "--" give
# their tables, and those after it are taken whole.
set -euo pipefail

declare -A abi_index=([x86_64]=0 [aarch64]=1 [s390x]=2 [i386]=3)
seeds=$1
shift

# seed FILE SUFFIX CONTENTS [FUNCTION OFFSET]
seed()
{
	local name=${1##*/} offset=${5:-0}

	{
		printf '%b' "$(printf '\\x%02x' "${abi_index[${name%%-*}]}" "${4:-0}" \
			$((offset % 256)) $((offset / 256)) 0 0 0 0 0 0 0 0 0)"
		cat "$3"
	} >"$seeds/$name.$2"
}

# extract FILE OBJCOPY-ARGUMENT...
extract()
{
	local name=${1##*/}

	"${name%%-*}-linux-gnu-objcopy" -O binary "${@:2}" "$1" "$seeds/table"
}

rm -rf "$seeds"
mkdir -p "$seeds"
while (($# > 0)); do
	file=$1
	shift
	[[ $file != -- ]] || break

	# Bit 1 of the function's number says that the code is generated.
	if [[ $file == *-jit.seed ]]; then
		extract "$file" -j .text
		for offset in {64..2048..32}; do
			seed "$file" "text.$offset" "$seeds/table" 3 "$offset"
		done
		continue
	fi

	extract "$file" -j .sframe
	seed "$file" sframe "$seeds/table"
	extract "$file" -j .eh_frame_hdr -j .eh_frame
	seed "$file" hdr "$seeds/table"
	extract "$file" -j .eh_frame
	seed "$file" eh_frame "$seeds/table"

	# One of these is far into the function that has checkpoints.
	for func in {5..10}; do
		seed "$file" "eh_frame.$func" "$seeds/table" "$func" 1500
	done

	extract "$file" -j .text
	for offset in {0..256..32}; do
		seed "$file" "text.$offset" "$seeds/table" 1 "$offset"
	done
done
rm "$seeds/table"

for file; do
	seed "$file" elf "$file"
done
