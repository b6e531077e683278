# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TAP for the check.sh here and in ../unwind_walk.

count=0
failed=0

# check NAME COMMAND...
check()
{
	local name=$1 result=ok
	shift

	"$@" 2>&1 | sed 's/^/# /' || { result="not ok"; failed=1; }
	echo "$result $((++count)) $name"
}

finish()
{
	echo "1..$count"
	exit $failed
}

echo "TAP version 13"
