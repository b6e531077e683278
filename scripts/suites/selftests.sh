# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# tools/testing/selftests/unwind, under the kernel's own runner.

build()
{
	install_kselftests unwind
}

run()
{
	"$OUT/install/run_kselftest.sh" --override-timeout 600
}
