# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# arm64's kernel stack traces from a pseudo-NMI. On request only.

arches=arm64
on_request=yes
time_limit=300
QEMU_ARGS+=" -icount shift=5,sleep=off -M gic-version=3"
KERNEL_ARGS+=" irqchip.gicv3_pseudo_nmi=1 kunit.enable=1 kunit.autorun=0"

run()
{
	# Throttled, perf samples just after each tick, when the test is not looking.
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
	echo >/sys/kernel/debug/kunit/arm64_stacktrace_nmi/run
	cat /sys/kernel/debug/kunit/arm64_stacktrace_nmi/results
}
