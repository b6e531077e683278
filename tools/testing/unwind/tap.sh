# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TAP for check_decoders.sh and check_walk.sh.

set -o pipefail
# shellcheck source=/dev/null
. ../selftests/kselftest/ktap_helpers.sh

# check NAME COMMAND...
check()
{
	"${@:2}" 2>&1 | sed 's/^/# /'
	ktap_test_result "$1" test $? = 0
}

# The plan comes last, when the number of checks is known.
finish()
{
	ktap_set_plan $((KTAP_TESTNO - 1))
	ktap_finished
}

ktap_print_header
