#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Patch around a task that leaves its CPU only when an interrupt preempts it: first
# with that CPU to itself, then beside a competitor.

# shellcheck source=/dev/null
. "$(dirname "$0")/functions.sh"
# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

MOD_SPINNER=test_klp_spinner
MOD_PATCH=test_klp_spinner_patch
MOD_LEAF=test_klp_spinner_leaf
TRANSITION=$SYSFS_KLP_DIR/$MOD_PATCH/transition
# How often livepatch has to refuse a task before that counts as blocked.
REFUSALS=3

# hide_cfi MODULE-FILE COPY
hide_cfi()
{
	sed 's/\.init\.eh_frame/.init.no_frame/g' "$1" >"$2"
}

# Copy the spinner's module, and make its first function so long that it overlaps others.
# .eh_frame starts with a CIE: a length, an ID, the version and "zR". Then comes the
# function's entry: a length, a pointer to the CIE, the address and the size.
damage_cfi()
{
	local cie length

	cie=$(($(grep -obUaPm 1 '[\x01\x03]zR\x00' "$1" | head -n 1 | cut -d : -f 1) - 8))
	length=$(od -An -t u4 -j $cie -N 4 "$1")
	cp "$1" "$2"
	printf '\0\2\0\0' | dd of="$2" bs=1 seek=$((cie + 4 + length + 12)) conv=notrunc status=none
}

# start_spinner vmlinux|MODULE-FILE leaf|asm|freed|init
start_spinner()
{
	local name=$MOD_SPINNER

	object=$MOD_SPINNER
	task=spinner/0
	if [[ $1 == vmlinux ]]; then
		name=spinner
		object=
	elif [[ $2 == init ]]; then
		taskset -c 0 insmod "$1" spin_in_init=1 &
		task=insmod
	else
		insmod "$1" || return
	fi
	params=/sys/module/$name/parameters

	if [[ $graph ]]; then
		echo 'spinner_*' >"$SYSFS_TRACING_DIR/set_ftrace_filter"
		echo function_graph >"$SYSFS_TRACING_DIR/current_tracer"
		echo 1 >"$SYSFS_TRACING_DIR/tracing_on"
	fi
	[[ $2 == init ]] || echo "$2" >"$params/spin"
	loop_until "grep -qs Y $params/spinning" || return
	[[ -z $graph ]] || grep -q 'spinner_leaf.*{' "$SYSFS_TRACING_DIR/trace"
}

# If $leaf names a livepatch, have the spinner's leaf replaced by it.
patch_leaf()
{
	[[ $leaf ]] || return 0
	insmod "$leaf" && loop_until "grep -qx 0 $SYSFS_KLP_DIR/$MOD_LEAF/transition"
}

start_patch()
{
	marker="$MOD_PATCH: case $((++cases)) of process $$"
	log "$marker"
	insmod "test_modules/$MOD_PATCH.ko" ${object:+"object=$object"} "function=$1"
}

in_transition()
{
	[[ $(<"$TRANSITION") == 1 ]]
}

# Why livepatch has not switched the spinner, for each time that it has tried.
attempts()
{
	dmesg | sed -n "/$marker/,\$ s|.*klp_try_switch_task: $task:[0-9]* ||p"
}

# What it has held against the spinner, apart from being on a CPU.
refusals()
{
	attempts | grep -v 'is running'
}

is_settled()
{
	! in_transition || (($(refusals | wc -l) >= REFUSALS)) ||
		(($(attempts | grep -c 'is running') > 2 * REFUSALS))
}

completes()
{
	start_patch spinner_unrelated && loop_until is_settled && ! in_transition &&
		[[ $(<"$params/unrelated") == patched && $(<"$params/spinning") == Y ]]
}

# is_blocked FUNCTION REASON
is_blocked()
{
	start_patch "$1" && loop_until is_settled && in_transition &&
		[[ $(refusals | sort -u) == "$2" ]] || return

	# Nothing else was in the way.
	echo stop >"$params/spin"
	loop_until '! in_transition'
}

blocked_on()
{
	is_blocked "$1" "is sleeping on function $1"
}

unreliable()
{
	is_blocked spinner_unrelated "has an unreliable stack"
}

rejected_and_unreliable()
{
	dmesg | grep -q "frame table: $MOD_SPINNER: ignoring its CFI" && unreliable
}

finish_case()
{
	[[ ! -d $params ]] || echo stop >"$params/spin"
	if [[ -e $TRANSITION ]]; then
		loop_until '! in_transition'
		disable_lp $MOD_PATCH
	fi
	[[ ! -d /sys/module/$MOD_PATCH ]] || unload_lp $MOD_PATCH
	if [[ -d /sys/module/$MOD_LEAF ]]; then
		disable_lp $MOD_LEAF
		unload_lp $MOD_LEAF
	fi
	if [[ $graph ]]; then
		# First, or the emptied filter would let it trace everything.
		echo nop >"$SYSFS_TRACING_DIR/current_tracer"
		cleanup_tracing
	fi
	[[ ! -d /sys/module/$MOD_SPINNER ]] || unload_mod $MOD_SPINNER
}

# check vmlinux|MODULE-FILE leaf|asm|freed|init EXPECTATION...
check()
{
	local name="${1##*/}, $2${graph:+, graph tracer}${alone:+, alone}"

	name+="${leaf:+, in ${leaf##*/}}: ${*:3}"
	if patch_leaf && start_spinner "$1" "$2" && "${@:3}"; then
		ktap_test_pass "$name"
	else
		attempts | sort | uniq -c | sed 's/^/#/'
		ktap_test_fail "$name"
	fi
	finish_case
}

ktap_print_header
if [[ ! -d /sys/module/spinner ]]; then
	ktap_skip_all "needs CONFIG_ARM64_STACKTRACE_SELFTEST"
	exit "$KSFT_SKIP"
fi

setup_config
echo 'func klp_try_switch_task +p' >"$SYSFS_DEBUG_DIR/dynamic_debug/control"

dir=$(mktemp -d)
trap '${competitor:+kill $competitor}; rm -r "$dir"; cleanup' EXIT

module=test_modules/$MOD_SPINNER.ko
hide_cfi $module "$dir/no_table.ko"
damage_cfi $module "$dir/bad_table.ko"
hide_cfi test_modules/$MOD_LEAF.ko "$dir/no_table_leaf.ko"

ktap_set_plan 21

# Leave CPU 0 to the spinner.
taskset -cp 1 $$ >/dev/null || ktap_exit_fail_msg "needs two CPUs"
alone=yes
check vmlinux leaf completes
check vmlinux leaf blocked_on spinner_caller
check vmlinux asm unreliable
alone=

taskset -c 0 sh -c 'while :; do :; done' &
competitor=$!
for graph in '' on; do
	for where in vmlinux $module; do
		check "$where" leaf completes
		check "$where" leaf blocked_on spinner_caller
	done
done
graph=
check vmlinux asm unreliable
check $module asm unreliable
check vmlinux freed unreliable
check $module init completes
check "$dir/no_table.ko" leaf unreliable
check "$dir/bad_table.ko" leaf rejected_and_unreliable

leaf=test_modules/$MOD_LEAF.ko
check vmlinux leaf completes
check vmlinux leaf blocked_on spinner_leaf
check vmlinux leaf blocked_on spinner_caller
leaf=$dir/no_table_leaf.ko
check vmlinux leaf unreliable
ktap_finished
