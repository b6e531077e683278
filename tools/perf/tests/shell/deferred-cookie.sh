#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Deferred callchains: a cookie with no stack

# shellcheck source=tools/perf/tests/shell/lib/deferred.sh
. "$(dirname "$0")/lib/deferred.sh"

record_unfinished data
print_stacks data >script.txt
cookie=$(awk '$2 == "(cookie)" { cookie = $1 } END { print cookie }' script.txt)
[[ ${cookie} ]] || fail "perf script shows no cookie"

for order in caller callee; do
	perf report -i data --stdio --no-inline --children -g "graph,0,${order}" >report.txt
	if grep "${cookie}" report.txt; then
		fail "perf report shows the cookie as an address"
	fi
	grep -qF '[.] [no user stack]' report.txt || fail "perf report has no row for it"
	grep -F '[no user stack]' report.txt | grep -vF '[.]' >/dev/null ||
		fail "perf report's call graphs do not show it"
done
