# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The most kernel stack that an immediate walk can take, and the most instructions that a hostile
# process can make it take. Both are counts, and do not depend on the host.

no_boot=yes

build()
{
	measure_stack >"$OUT/stack"
	make -s -C "$TREE/tools/testing/unwind/bench" O="$OUT" CROSS_COMPILE="$CROSS_COMPILE" \
		"$OUT/hostile_cost"
	boot_counting "set -eo pipefail; cp $OUT/hostile_cost /tmp; cd /tmp
		./hostile_cost | sed 's/^/hostile./'" >"$OUT/hostile"
}

run()
{
	/checkout/scripts/report/bounds.py "$OUT"/{stack,hostile}
}
