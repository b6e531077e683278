# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make bench. Each part leaves "name value" lines in $BENCH/figures/, and
# bench.py compares them.

readonly BENCH=/build/bench
readonly BENCH_PARTS="kernel baseline profiles native"

# count_instructions FUNCTION: run one of scripts/guest/bench's, and keep what it prints.
count_instructions()
{
	local programs=$BENCH/$ARCH

	mkdir -p "$programs"
	make -s -C "$TREE"/tools/testing/unwind_bench O="$programs" CROSS_COMPILE="$CROSS_COMPILE"
	need_guest
	say "  measure $1 on $TARGET"
	QEMU_ARGS="-smp 1 -icount shift=0,sleep=off" KERNEL_ARGS="tsc=reliable" \
		TIMEOUT=${TIMEOUT:-3600} boot_guest "/build/run/$TARGET" \
		"/checkout/scripts/guest/bench $programs $1" >>"$BENCH/figures/$ARCH"
}

bench_kernel()
{
	count_instructions costs
}

bench_baseline()
(
	export FLAVOUR=unpatched FRAGMENTS="configs/lean.config ${FRAGMENTS:-}"
	select_arch "$ARCH"
	count_instructions baseline
)

# The toolchain's own C++ compiler runs in the x86-64 guest.
bench_profiles()
{
	local dir=$BENCH/$ARCH/compiler compiler

	[[ $ARCH == x86_64 ]] || return 0
	compiler=$(g++ -print-prog-name=cc1plus)
	mkdir -p "$dir"
	ldd "$compiler" | awk '$2 == "=>" && $1 !~ /^lib[cm]\.so/ { print $3 }' |
		xargs cp -Lt "$dir" "$compiler"
	printf '%s\n' '#include <map>' '#include <string>' \
		'template class std::map<std::string, std::string>;' |
		g++ -x c++ -E -o "$dir/input.ii" -
	count_instructions profiles
	rm -r "$dir"
}

# Callgrind's count for ROUNDS more traces, so that start-up drops out.
walk_instructions()
{
	local rounds totals=()

	for rounds in 100 1100; do
		totals+=("$(valgrind --tool=callgrind --callgrind-out-file=/dev/null \
			"$BENCH/native/bench_walk" "$1" "$2" $rounds 2>&1 | sed -n 's/.*Collected : //p')")
	done
	echo $(((totals[1] - totals[0]) / 1000))
}

bench_native()
{
	local tracer depth time

	[[ $ARCH == x86_64 ]] || return 0
	say "  measure the same source in user space"
	make -s -C "$TREE/tools/testing/unwind_walk" O="$BENCH/native"
	for tracer in unwind_user libunwind glibc; do
		for depth in 40 400; do
			time=$("$BENCH/native/bench_walk" $tracer $depth $((2000000 / depth)))
			echo "$tracer.$depth.ns $time"
			echo "$tracer.$depth.instructions $(walk_instructions $tracer $depth)"
		done
	done >"$BENCH/figures/native"
	make -s -C "$TREE/tools/testing/unwind" O="$BENCH/native" speed >"$BENCH/native/lookups"
}

target_bench()
{
	local arch part

	for part in ${SUITE:-}; do
		[[ " $BENCH_PARTS " == *" $part "* ]] ||
			die "SUITE=$part does not exist; choose from: $BENCH_PARTS"
	done
	need_tree
	rm -rf "$BENCH/figures"
	mkdir -p "$BENCH/figures"
	for arch in $ARCHES; do
		select_arch "$arch"
		for part in ${SUITE:-$BENCH_PARTS}; do
			"bench_$part"
		done
	done
	scripts/report/bench.py "$BENCH"/figures/*
	[[ ! -e $BENCH/figures/native ]] || cat "$BENCH/native/lookups"
}
