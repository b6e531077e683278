#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: make_seeds.sh DIRECTORY ARCH-NAME...
#
# Turn the tables of ELF files into inputs for fuzz_decoders; see its struct input.
set -euo pipefail

declare -A abi_index=([x86_64]=0 [aarch64]=1 [s390x]=2)
seeds=$1
shift

# seed FILE SUFFIX OBJCOPY-ARGUMENT...
seed()
{
	local name=${1##*/}
	local arch=${name%%-*}

	"$arch-linux-gnu-objcopy" -O binary "${@:3}" "$1" "$seeds/table"
	{
		printf '%b' "\\0${abi_index[$arch]}"
		head -c 9 /dev/zero
		cat "$seeds/table"
	} >"$seeds/$name.$2"
	rm "$seeds/table"
}

mkdir -p "$seeds"
for file; do
	seed "$file" sframe -j .sframe
	seed "$file" eh_frame -j .eh_frame_hdr -j .eh_frame
done
touch "$seeds"
