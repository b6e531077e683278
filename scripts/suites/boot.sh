# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The kernel boots, and perf gets callchains from it. For kernels that have only the
# first patches, and none of our tests yet.

on_request=yes

run()
{
	local mode modes=(fp) number=0

	! grep -q ^CONFIG_UNWIND_USER=y "$OBJ/.config" || modes+=("fp,defer")
	echo "1..${#modes[@]}"
	for mode in "${modes[@]}"; do
		perf record -q -o /tmp/perf.data -e page-faults -c 1 --call-graph "$mode" ls >/dev/null
		perf script -i /tmp/perf.data -F ip,dso | grep -c '/libc\.so' >/dev/null || printf 'not '
		echo "ok $((++number)) --call-graph $mode"
	done
}
