#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Under a mixed workload, nearly all stacks that are interrupted in a task or in a
# softirq have to be reliable. List where the unwinder gave up on the rest.

# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

SURVEY=/sys/kernel/debug/stacktrace_survey
MIN_PERCENT=95

# Copies, pipes, page faults, file systems, /proc, fork, exec and module loading.
workload()
{
	dd if=/dev/zero of="$1/file" bs=64k count=256 status=none
	cp "$1/file" "$1/copy"
	dd if="$1/copy" bs=4k status=none | cat >/dev/null
	dd if=/dev/zero of=/dev/null bs=1 count=5000 status=none
	dd if=/dev/urandom of=/dev/null bs=64k count=16 status=none
	mkdir -p "$1"/tree/{1..10}/{1..10}
	find "$1" /sys/kernel/slab /sys/devices /proc/sys >/dev/null 2>&1
	cat /proc/self/{smaps,status} /proc/{meminfo,vmstat,interrupts} >/dev/null
	rm -r "${1:?}"/*
	insmod test_modules/test_klp_spinner.ko && rmmod test_klp_spinner
}

# judge CONTEXT MIN-SAMPLES
judge()
{
	local total reliable

	total=$(grep -c "^$1 " "$dir/samples")
	reliable=$(grep -cx "$1 reliable" "$dir/samples")
	ktap_test_result "$reliable of $total stacks in $1 context are reliable" \
		test "$total" -ge "$2" -a $((100 * reliable)) -ge $((MIN_PERCENT * total))
}

ktap_print_header
if [[ ! -r $SURVEY ]]; then
	ktap_skip_all "needs root and CONFIG_ARM64_STACKTRACE_SELFTEST"
	exit "$KSFT_SKIP"
fi
ktap_set_plan 2

dir=$(mktemp -d)
trap 'rm -r "$dir"' EXIT
mkdir "$dir/work"

{
	workload "$dir/work"
	cat <&3 >"$dir/samples"
} 3<$SURVEY

sort "$dir/samples" | uniq -c | sort -k 2,2r -k 1,1nr | sed 's/^/#/'
judge task 1000
judge softirq 50
ktap_finished
