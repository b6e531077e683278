# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/testing/selftests/unwind/sleeping: /proc/PID/user_stack, and pstack.py.

build()
{
	install_kselftests unwind/sleeping
}

run()
{
	LC_ALL=C "$OUT/install/run_kselftest.sh"
}
