#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unmodified bpftrace and libbpf-tools show whole stacks of a program that has no
# frame pointers. Each tool's output is brought to one line for each stack: its
# count, and then its functions from the innermost.
# shellcheck disable=SC2016,SC2317,SC2329

here=$(dirname "$(realpath "$0")")
# shellcheck source=/dev/null
. "$here/../../kselftest/ktap_helpers.sh"

readonly WHOLE=' inner middle outer main .*_start$'
readonly PERCENT=99 ENOUGH=300

# judge FILE
judge()
{
	awk -v whole="$WHOLE" -v percent=$PERCENT -v enough=$ENOUGH '
		{ all += $1 }
		$0 ~ whole { right += $1; next }
		shown++ < 5 { print "# not whole:", $0 }
		END {
			printf "# %d of %d stacks are whole\n", right, all
			exit all < enough || 100 * right < percent * all
		}' "$1"
}

# Bpftrace takes long to start, so one run has all the probes.
run_bpftrace()
{
	local name program='' enough=1
	local -A probes=(
		[timer]=profile:hz:199
		[tracepoint]=tracepoint:sched:sched_switch
		[kprobe]=kprobe:hrtimer_nanosleep
		[uprobe]=uprobe:$here/workload:leak
	)

	for name in "${!probes[@]}"; do
		program+="${probes[$name]} /pid == $workload/ {
				  @${name}[ustack] = count(); @seen[\"$name\"]++;
			  }"
		enough+=" && @seen[\"$name\"] > $ENOUGH"
	done
	bpftrace -e "$program interval:ms:500 /${enough#1 && }/ { exit(); }" >maps
}

# bpftrace_stacks PROBE
bpftrace_stacks()
{
	awk -v start="@$1[" '
		$1 == start { inside = 1; stack = ""; next }
		inside && $1 == "]:" { print $2 stack; inside = 0 }
		inside { sub(/\+.*/, "", $1); stack = stack " " $1 }' maps
}

# The tool loses a stack whose bucket in its map is taken, so make that rare.
profile_stacks()
{
	"$tool" -U -f -F 199 --perf-max-stack-depth 32 --stack-storage-size 262144 \
		-p "$workload" "$1" | awk -F '[; ]' '/;/ {
		printf "%s", $NF
		for (i = NF - 1; i > 1; i--)
			printf " %s", $i
		print ""
	}'
}

# Its counts are microseconds. Each sleep of the workload has at least a thousand.
offcputime_stacks()
{
	"$tool" -p "$workload" "$1" | awk '
		$1 == "-" { getline; print $1 / 1000 stack; stack = ""; next }
		/^    / { stack = stack " " $1 }'
}

memleak_stacks()
{
	"$tool" -p "$workload" -o 1 -T 1000 "$1" 1 | awk '
		/allocations from stack/ { printf "\n%s", $4 }
		/^\t[0-9]+ \[/ { sub(/\+.*/, "", $3); printf " %s", $3 }
		END { print "" }' | grep .
}

count_stacks()
{
	awk '{ all += $1 } END { printf "%d\n", all }' "$1"
}

# A slow machine needs a longer run for enough stacks. Debian's tools have a suffix.
check_libbpf_tool()
{
	local tool seconds

	tool=$(type -P "$1-libbpf" "$1" | head -n 1)
	if [[ -z $tool ]]; then
		ktap_test_skip "$1"
		return
	fi
	for seconds in 3 15 75; do
		"$1_stacks" $seconds >stacks
		(($(count_stacks stacks) < ENOUGH)) || break
	done
	ktap_test_result "$1" judge stacks
}

check_bpftrace()
{
	local name

	! type bpftrace &>/dev/null || run_bpftrace
	for name in timer tracepoint kprobe uprobe; do
		if [[ -e maps ]]; then
			ktap_test_result "bpftrace $name" judge <(bpftrace_stacks $name)
		else
			ktap_test_skip "bpftrace $name"
		fi
	done
}

ktap_print_header
if ((EUID)); then
	ktap_skip_all "This needs root"
	exit "$KSFT_SKIP"
fi

scratch=$(mktemp -d)
cd "$scratch" || exit
exec {output}< <(exec "$here/workload")
workload=$!
trap 'kill $workload; rm -rf "$scratch"' EXIT
read -ru $output || ktap_exit_fail_msg "The workload did not start"

ktap_set_plan 7
check_bpftrace
check_libbpf_tool profile
check_libbpf_tool offcputime
check_libbpf_tool memleak
ktap_finished
