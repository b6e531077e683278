# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The KUnit suites that are built into the kernel. They run during the boot.

KERNEL_ARGS+=" kunit.enable=1"

run()
{
	cat /sys/kernel/debug/kunit/*/results
}
