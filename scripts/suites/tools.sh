# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Debian's unmodified perf, and ftrace, show right stacks with no special flag, and
# symbolize.py names a crash in the log. The suite boots its guest itself, since judging a
# stack takes the toolchain's libdw.

no_boot=yes

build()
{
	"${CROSS_COMPILE}gcc" -O2 -Wall -Werror -fomit-frame-pointer -fno-optimize-sibling-calls \
		-o "$OUT/known_stack" /checkout/scripts/guest/known_stack.c
}

run()
{
	local tools=(record ftrace symbolize)

	# These get their stacks just as perf record does, and add nothing for an architecture.
	[[ $ARCH != x86_64 ]] || tools+=(inject top trace timehist)

	. /checkout/scripts/lib/common.sh
	. /checkout/scripts/lib/guest.sh
	select_arch "$ARCH"
	TIMEOUT=${TIMEOUT:-800} boot_guest "$OUT/job" \
		"/checkout/scripts/guest/tools $OUT/known_stack ${tools[*]}"
	/checkout/scripts/report/tools.py "$GUEST_ROOT" "$OUT/job/out" "${tools[@]}"
}
