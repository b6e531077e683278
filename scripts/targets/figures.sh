# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make figures. A function table_NAME prints the record of one architecture: "name value"
# lines, and a "$ command" line for each command that it has run. scripts/report/page.py puts
# the record into docs/figures.rst.

readonly TABLES="stacks programs code cost overhead baseline sleeping native livepatch"
readonly RECORDS=/build/figures

# run_make TARGET VARIABLE=VALUE...
run_make()
{
	local words=("$1" "ARCH=$ARCH" "${@:2}")

	printf '%s\n' '$ make' "${words[@]}" | sed -E "s/=(.* .*)/='\1'/" | paste -sd ' '
	env -u SUITE "${words[@]:1}" scripts/dispatch "$1" >&2
}

# from_bench SUITE [VARIABLE=VALUE...]
from_bench()
{
	run_make bench SUITE="$1" "${@:2}"
	cat "$BENCH"/figures/*
}

# from_demo FLAVOUR VARIABLE=VALUE...
from_demo()
{
	run_make demo ${1:+"FLAVOUR=$1"} "${@:2}" DEFER=1 AUDIT=1
	cat "out/demo-$ARCH${1:+-$1}/figures"
}

# The server's programs take seconds to start.
table_stacks()
{
	from_demo '' WORKLOAD=all DURATION=3
	[[ $ARCH != x86_64 ]] || from_demo server WORKLOAD="$SERVER_WORKLOADS" DURATION=15
}

table_programs()
{
	from_bench programs
}

table_code()
{
	local program=$BENCH/native/compare_code

	need_guest_root
	make -s -C "$TREE/tools/testing/unwind" -j"$(nproc)" O="${program%/*}" "$program" >&2
	echo "\$ compare_code -s 100 guest/$ARCH"
	"$program" -s 100 "$GUEST_ROOT" | awk 'NR == 1 { split($0, heads); next }
		{ for (i = 3; i <= NF; i++) print "compare_code." $1 "." $2 "." heads[i], $i }'
}

table_cost()
{
	from_bench "memory warm cold growth misses hostile stack"
}

table_overhead()
{
	from_bench overhead
}

table_baseline()
{
	from_bench "idle warm baseline"
}

table_sleeping()
{
	from_bench sleeping
}

table_native()
{
	[[ $ARCH != x86_64 ]] || from_bench native
}

# The first kernel is that of "make check-configs CHECK=fleet".
table_livepatch()
{
	local fragments="configs/lean.config configs/assembly.config"

	[[ $ARCH == arm64 ]] || return 0
	from_bench livepatch FLAVOUR=fleet FRAGMENTS="$fragments" | sed 's/^livepatch\./&on./'
	run_make test SUITE=vmlinux FLAVOUR=fleet FRAGMENTS="$fragments"
	awk '$2 == "vmlinux:" && $4 == "bytes" {
		print "livepatch.on.table", $3; print "livepatch.on.text", $6 }' \
		"$RESULTS/arm64-vmlinux/stdout"
	from_bench livepatch FLAVOUR=no-frame-table FRAGMENTS="$fragments configs/fleet.config" |
		sed 's/^livepatch\./&off./'
}

# A table that the architecture has no part in leaves an empty record.
update_table()
{
	local record=$RECORDS/$1-$ARCH start=$SECONDS

	"table_$1" >"$record"
	[[ -s $record ]] || return 0
	scripts/report/page.py docs/figures.rst "$1" "$ARCH" "$record"
	say "== wrote $1 for $ARCH, after $((SECONDS - start)) s"
}

# A measurement that fails leaves its cells as they were, and the others still run.
target_figures()
{
	local arch name failed=

	for name in ${SUITE:-}; do
		[[ " $TABLES " == *" $name "* ]] || die "SUITE=$name does not exist; choose from: $TABLES"
	done
	for name in FLAVOUR FRAGMENTS ROOT WORKLOAD DURATION KERNEL_ARGS QEMU_ARGS; do
		[[ -z ${!name:-} ]] || die "make figures takes no $name, since each table has a fixed method"
	done
	need_tree
	rm -rf "$RECORDS"
	mkdir "$RECORDS"
	# Background jobs ignore the terminal's interrupt.
	trap 'trap - INT; kill 0' INT
	for arch in $ARCHES; do
		select_arch "$arch"
		for name in ${SUITE:-$TABLES}; do
			update_table "$name" &
			wait $! || failed+=" $name-$ARCH"
		done
	done
	[[ -z $failed ]] || die "not written:$failed; the records are in $(host_path "$RECORDS")"
	[[ $(find "$RECORDS" -type f -size +0) ]] || die "SUITE=$SUITE has no figures for $ARCH"
}
