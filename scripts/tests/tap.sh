# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Counting results.

# counts "PASSED FAILED SKIPPED" STATUS LINE...
counts()
{
	local passed failed skipped

	read -r passed failed skipped <<<"$1"
	mkdir -p job
	echo "$2" >job/status
	printf '%s\n' "${@:3}" >job/stdout
	expect $((failed > 0)) "^$passed passed, $failed failed, $skipped skipped\$" \
		/checkout/scripts/report/tap.py job
}

test_tap_counts_innermost_cases()
{
	counts "2 0 1" 0 1..1 "# TAP version 13" "# 1..3" "# ok 1 a" "# ok 2 b # SKIP c" \
		"# ok 3 d" "ok 1 program"
	counts "1 1 0" 0 "KTAP version 1" 1..1 "    KTAP version 1" "    1..2" "    ok 1 a" \
		"    not ok 2 b" "not ok 1 suite"
}

test_tap_adds_up_documents()
{
	counts "2 0 0" 0 "KTAP version 1" 1..1 "ok 1 a" "KTAP version 1" 1..1 "ok 1 b"
}

test_tap_fails_a_parent_whose_cases_passed()
{
	counts "1 1 0" 0 1..1 "# 1..1" "# ok 1 a" "not ok 1 program # exit=139"
}

test_tap_fails_missing_results()
{
	counts "1 1 0" 0 1..2 "ok 1 a"
	counts "1 1 0" 0 1..1 "# 1..2" "# ok 1 a" "ok 1 program"
	counts "1 1 0" 0 "ok 1 a"
	counts "0 1 0" 0 "no TAP at all"
}

test_tap_fails_a_bad_status()
{
	counts "1 1 0" 3 1..1 "ok 1 a"
}
