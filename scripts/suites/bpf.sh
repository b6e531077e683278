# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# tools/testing/selftests/unwind/bpf: BPF tools and a system-wide perf, on a server.

arches=x86_64
time_limit=1800
server_flavour || FLAVOUR=server

build()
{
	install_kselftests unwind/bpf
}

run()
{
	LC_ALL=C "$OUT/install/run_kselftest.sh"
}
