#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Deferred callchains: perf top and perf trace do without

# shellcheck source=tools/perf/tests/shell/lib/deferred.sh
. "$(dirname "$0")/lib/deferred.sh"

readonly NOTICE='cannot defer callchains'

# check_top OPTION...: run it until it has shown a caller of leaf(), or the workload ends.
check_top()
{
	local workload top

	: >top.txt
	perf test -w leafloop 120 &
	workload=$!
	stdbuf -oL perf top --stdio --no-children -e cpu-clock -F 100 -d 1 -p ${workload} "$@" \
		<>keys >top.txt 2>&1 &
	top=$!
	while kill -0 ${top} && kill -0 ${workload} && ! grep -qw parent top.txt; do
		sleep 0.5
	done
	kill -KILL ${top} ${workload} || true
	wait ${top} ${workload} 2>/dev/null || true

	grep -qw parent top.txt || fail "perf top $* shows no user stack: $(tail top.txt)"
	grep -q "${NOTICE}" top.txt || fail "perf top $* does not say that it does not defer"
}

# perf top takes the end of its input for a key, again and again. This has no end.
mkfifo keys

check_top --call-graph fp,defer

printf '[call-graph]\n\trecord-mode = fp,defer\n' >config
PERF_CONFIG=${PWD}/config check_top --call-graph graph

perf check feature -q libtraceevent || skip "perf trace needs libtraceevent"
perf trace -e syscalls:sys_enter_gettid --call-graph fp,defer perf test -w callchain \
	>trace.txt 2>&1 || skip "cannot trace system calls"
grep -qw callchain_foo trace.txt || fail "perf trace shows no user stack"
grep -q "${NOTICE}" trace.txt || fail "perf trace does not say that it does not defer"
