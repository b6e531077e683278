# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/testing/selftests/unwind/report: kernel.unwind_user_report.

build()
{
	install_kselftests unwind/report
}

run()
{
	LC_ALL=C "$OUT/install/run_kselftest.sh"
}
