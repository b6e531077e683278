# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# Debian's programs with a Guarded Control Stack: each tracer gets its frames, and the other methods
# find the same.

arches=arm64
on_request=yes
time_limit=3600
QEMU_ARGS="-smp 1 $SAMPLE_ANYWHERE ${QEMU_ARGS:-}"

build()
{
	"${CROSS_COMPILE}gcc" -O2 -Wall -D_GNU_SOURCE -o "$OUT/compare_shadow" \
		"$TREE/tools/testing/unwind/shadow/compare_shadow.c"
	make -s -C "$TREE/tools/testing/unwind/bench" O="$OUT" CROSS_COMPILE="$CROSS_COMPILE" \
		"$OUT/program_cost"
}

run()
{
	# PCRE2's is the only JIT here: HotSpot's and LuaJIT's crash with a shadow stack.
	local name count=0 seconds=3600 workloads=(python3 bash openssl gmp pcre)
	local tracing=/sys/kernel/tracing with_gcs=(env GLIBC_TUNABLES=glibc.cpu.aarch64_gcs=3)

	# expect_shadow_frames NAME IMMEDIATE: traces of that kind have had them.
	expect_shadow_frames()
	{
		# userstacktrace has room for only 8 frames.
		grep -Eq "reason=(outermost|depth).* immediate=$2 .* shadow_stack=[1-9]" $tracing/trace ||
			echo -n "not "
		echo "ok $((++count)) $1"
		echo >$tracing/trace
	}

	trace_writes_with()
	{
		echo 1 >"$tracing/options/$1"
		echo syscalls:sys_enter_write unwind:unwind_user_end >$tracing/set_event
		"${with_gcs[@]}" bash -c 'echo >/dev/null'
		echo >$tracing/set_event
		echo 0 >"$tracing/options/$1"
	}

	# shellcheck source=/dev/null
	. /checkout/scripts/guest/workloads.sh
	cd /tmp || return
	echo "1..$((3 + ${#workloads[@]}))"
	trace_writes_with userstacktrace
	expect_shadow_frames "ftrace, immediate" 1
	trace_writes_with userstacktrace_delay
	expect_shadow_frames "ftrace, deferred" 0
	"$OUT/program_cost" 4000 10 80 10 "${with_gcs[@]}" bash -c 'echo; while :; do :; done' >/dev/null
	expect_shadow_frames BPF 1

	for name in "${workloads[@]}"; do
		"workload_$name"
		"$OUT/compare_shadow" $((++count)) 20100 "${command[@]}"
	done
}
