# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Reliable stack traces on arm64: their KUnit suite, and the livepatch selftests. On x86-64,
# only the selftest of the series' change to the livepatch core.

arches="x86_64 arm64"
if [[ $ARCH == arm64 ]]; then
	# Without -icount, QEMU takes interrupts only between blocks of instructions.
	QEMU_ARGS+=" -icount shift=5,sleep=off -M gic-version=3"
	KERNEL_ARGS+=" irqchip.gicv3_pseudo_nmi=1 kunit.enable=1 kunit.filter_glob=arm64_stacktrace"
fi

# The collection's Makefile builds its modules beside their source, so use a copy.
build()
{
	rsync -rlpc "$TREE"/tools/testing/selftests/{livepatch,kselftest} "$OUT"
	kbuild M="$OUT/livepatch/test_modules" modules
	"${CROSS_COMPILE}gcc" -o "$OUT"/livepatch/test_klp-call_getpid{,.c}
}

run()
{
	local test tests status number=1

	cd "$OUT/livepatch" || return
	if [[ $ARCH == x86_64 ]]; then
		./test-ftrace-window.sh
		return
	fi

	# test-kprobe.sh needs KPROBES_ON_FTRACE, which arm64 does not have.
	mapfile -t tests < <(find . -name 'test-*.sh' ! -name test-kprobe.sh | sort)

	echo "1..$((${#tests[@]} + 1))"
	sed 's/^/# /' /sys/kernel/debug/kunit/arm64_stacktrace/results
	grep -q '^ok' /sys/kernel/debug/kunit/arm64_stacktrace/results || printf 'not '
	echo "ok 1 KUnit"

	for test in "${tests[@]}"; do
		KDIR=$OBJ "$test" 2>&1 | sed 's/^/# /'
		status=${PIPESTATUS[0]}
		((status == 0)) || printf 'not '
		echo "ok $((++number)) ${test#./}"
	done
}
