# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# Debian's programs with a Guarded Control Stack: the other methods find what that has.

arches=arm64
on_request=yes
time_limit=3600
QEMU_ARGS="-smp 1 $SAMPLE_ANYWHERE ${QEMU_ARGS:-}"

build()
{
	"${CROSS_COMPILE}gcc" -O2 -Wall -D_GNU_SOURCE -o "$OUT/compare_shadow" \
		"$TREE/tools/testing/unwind/shadow/compare_shadow.c"
}

run()
{
	local name seconds=3600 workloads=(python3 bash openssl gmp)

	# shellcheck source=/dev/null
	. /checkout/scripts/guest/workloads.sh
	cd /tmp || return
	echo "1..${#workloads[@]}"
	for name in "${workloads[@]}"; do
		"workload_$name"
		"$OUT/compare_shadow" "$name" 25000 "${command[@]}"
	done
}
