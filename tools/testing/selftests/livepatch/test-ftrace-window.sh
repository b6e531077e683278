#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: test-ftrace-window.sh [TRANSITIONS]
#
# A task can be preempted after klp_ftrace_handler() has chosen a version of a function,
# and before it enters that version. It must not be switched then. Run about TRANSITIONS
# transitions of each kind (default: 40) around a thread that is often in that window.

# shellcheck source=/dev/null
. "$(dirname "$0")/functions.sh"
# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

TRANSITIONS=${1:-40}
MOD_CALLER=test_klp_caller
MOD_PATCH=test_klp_callee_v
PARAMS=/sys/module/$MOD_CALLER/parameters

# holds FILE VALUE
holds()
{
	local value

	{ read -r value <"$1"; } 2>/dev/null && [[ $value == "$2" ]]
}

# wait_for COMMAND...: like loop_until, but polls more often and starts no process.
wait_for()
{
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || ktap_exit_fail_msg "timed out: $*"
		read -rt 0.02 -u "$never"
	done
}

# load PATCH VERSION [PARAMETER...]: patched tasks have to run VERSION.
load()
{
	echo "$2" >$PARAMS/patched_version
	insmod "test_modules/$MOD_PATCH$1.ko" "${@:3}" || ktap_exit_fail_msg "cannot load patch $1"
}

# apply PATCH VERSION [PARAMETER...]
apply()
{
	load "$@"
	wait_for holds "$SYSFS_KLP_DIR/$MOD_PATCH$1/transition" 0
	wait_for holds $PARAMS/last_version "$2"
	((++count))
}

unload()
{
	wait_for holds "/sys/module/$MOD_PATCH$1/refcnt" 0
	rmmod "$MOD_PATCH$1" || ktap_exit_fail_msg "cannot unload patch $1"
}

# revert PATCH VERSION: VERSION has to run afterwards.
revert()
{
	echo "$1" >$PARAMS/patched_version
	echo 0 >"$SYSFS_KLP_DIR/$MOD_PATCH$1/enabled"
	unload "$1"
	wait_for holds $PARAMS/last_version "$2"
	((++count))
}

single_patch()
{
	while ((count < TRANSITIONS)); do
		apply 1 1
		revert 1 0
	done
}

stacked_patch()
{
	apply 1 1
	while ((count < TRANSITIONS - 1)); do
		apply 2 2
		revert 2 1
	done
	revert 1 0
}

atomic_replace()
{
	apply 1 1
	while ((count < TRANSITIONS - 1)); do
		apply 2 2 replace=1
		unload 1
		apply 1 1 replace=1
		unload 2
	done
	revert 1 0
}

# The second patch gets a nop for the function, which leads back to the original.
replace_with_nop()
{
	apply 1 1
	while ((count < TRANSITIONS - 1)); do
		apply 2 0 replace=1 empty=1
		unload 1
		apply 1 1 replace=1
		unload 2
	done
	revert 1 0
}

# Only a forced transition can leave a patched task asleep in the original function. That
# task is not in the window, and must not block later transitions.
revert_after_force()
{
	echo Y >$PARAMS/park
	wait_for holds $PARAMS/parked Y
	load 1 1
	echo 1 >"$SYSFS_KLP_DIR/${MOD_PATCH}1/force"
	wait_for holds "$SYSFS_KLP_DIR/${MOD_PATCH}1/transition" 0
	revert 1 0
}

ktap_print_header
is_root
ktap_set_plan 5
exec {never}<> <(:)

for kind in single_patch stacked_patch atomic_replace replace_with_nop revert_after_force; do
	count=0
	start=$SECONDS
	load_mod $MOD_CALLER
	$kind
	mismatches=$(<$PARAMS/mismatches)
	unload_mod $MOD_CALLER

	ktap_print_msg "$mismatches wrong calls in $count transitions, $((SECONDS - start)) s"
	ktap_test_result $kind test "$mismatches" = 0
done
ktap_finished
