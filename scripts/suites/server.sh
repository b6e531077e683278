# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# tools/testing/selftests/unwind/server: traces harm nobody, and are whole from a disk.
# Some cases of unwind/report need this guest too.

arches=x86_64
time_limit=1800
server_flavour || FLAVOUR=server

build()
{
	install_kselftests "unwind/server unwind/report"
}

run()
{
	LC_ALL=C "$OUT/install/run_kselftest.sh"
}
