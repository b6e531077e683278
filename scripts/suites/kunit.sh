# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The KUnit suites that are built into the kernel. They run during the boot.

# The very slow one needs a machine of its own: see livepatch.sh.
KERNEL_ARGS+=" kunit.enable=1 kunit.filter=speed>very_slow"

run()
{
	cat /sys/kernel/debug/kunit/*/results
}
