# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# A round of the stress test on the usual kernel, for make check-machines.

on_request=yes

build()
{
	install_kselftests unwind/stress
}

run()
{
	"$OUT/install/unwind/stress/short.sh"
}
