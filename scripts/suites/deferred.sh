# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# tools/testing/selftests/unwind/deferred: when and where perf and ftrace take traces.

build()
{
	install_kselftests unwind/deferred
}

run()
{
	LC_ALL=C "$OUT/install/run_kselftest.sh"
}
