# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Hostile and racing processes, on a kernel with the debug checks. make stress.

on_request=yes
time_limit=14400
FLAVOUR=debug
FRAGMENTS="configs/lean.config ${FRAGMENTS:-}"

build()
{
	install_kselftests unwind_stress
}

run()
{
	[[ $ARCH != x86_64 ]] || export TRACES=1000000
	export MODULE=$OBJ/samples/trace_events/trace-events-sample.ko
	LC_ALL=C "$OUT/install/run_kselftest.sh"
}
