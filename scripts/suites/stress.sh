# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Hostile and racing processes, on a kernel with the debug checks. make stress.

on_request=yes
time_limit=14400
if server_flavour; then
	FLAVOUR=server-debug
	FRAGMENTS="$(printf 'configs/%s.config ' server debug debug-x86_64 lean no-btf)${FRAGMENTS:-}"
else
	FLAVOUR=debug
	FRAGMENTS="configs/lean.config ${FRAGMENTS:-}"
fi

# With KASAN's calls, emulating pointer authentication takes nearly half of the time.
[[ $ARCH != arm64 ]] || QEMU_ARGS+=" -cpu max,pauth=off"

build()
{
	install_kselftests unwind/stress
}

run()
{
	export DURATION TRACES=10000
	[[ $ARCH != x86_64 ]] || TRACES=1000000
	[[ $OBJ != *-server-* ]] || export SCRATCH_DEV=/dev/vdc
	export MODULE=$OBJ/samples/trace_events/trace-events-sample.ko
	LC_ALL=C "$OUT/install/run_kselftest.sh"
}
