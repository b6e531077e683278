# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make bench. Each part leaves "name value" lines in $BENCH/figures/, and
# bench.py compares them.

readonly BENCH=/build/bench
# These share one boot, in this order: the first two need a kernel that has not traced
# yet. SUITE=kernel stands for them all, and for "stack".
readonly KERNEL_PARTS="idle memory warm cold growth misses hostile overhead sleeping workers"
readonly BENCH_PARTS="kernel $KERNEL_PARTS stack baseline profiles programs native livepatch"
readonly PORTABLE_PROGRAMS="python3 go java java-fp java-server java-churn luajit"
readonly X86_PROGRAMS="clang++ postgres node node-server pypy php erlang mono"

# The file offsets at which the five functions with the longest FDEs start and end.
longest_functions()
{
	local base

	base=$(readelf --wide --segments "$1" | awk '$1 == "LOAD" && !seen++ { print $3 }')
	readelf --debug-dump=frames,no-follow-links "$1" | grep ' FDE ' | sort -k 2,2 | tail -n 5 |
		sed 's/.*pc=//; s/\.\./\n/' | while read -r address; do
			printf '%x\n' $((0x$address - base))
		done | xargs
}

# copy_compiler DIRECTORY: the toolchain's own gcc runs in the x86-64 guest.
copy_compiler()
{
	local files

	mapfile -t files < <(which gcc as; gcc -print-prog-name=cc1; g++ -print-prog-name=cc1plus)
	[[ ! $1/longest -nt ${files[2]} ]] || return 0
	mkdir -p "$1"
	ldd "${files[@]}" | awk '$2 == "=>" && $1 !~ /^lib[cm]\.so/ { print $3 }' | sort -u |
		xargs cp -Lt "$1" "${files[@]}"
	printf '%s\n' '#include <map>' '#include <string>' \
		'template class std::map<std::string, std::string>;' |
		g++ -x c++ -E -o "$1/input.ii" -
	longest_functions "$1/cc1" >"$1/longest"
}

build_benchmarks()
{
	make -s -C "$TREE"/tools/testing/unwind/bench O="$BENCH/$ARCH" CROSS_COMPILE="$CROSS_COMPILE"
}

# boot_counting COMMAND: run it in a guest whose clock counts instructions.
boot_counting()
{
	need_guest
	say "  boot $TARGET"
	QEMU_ARGS="-smp 1 -icount shift=0,sleep=off" KERNEL_ARGS="tsc=reliable" \
		TIMEOUT=${TIMEOUT:-3600} boot_guest "/build/run/$TARGET" "$1"
}

# count_instructions PART...: run these of scripts/guest/bench, and keep what it prints.
count_instructions()
{
	build_benchmarks
	if [[ $ARCH == x86_64 && $* =~ misses|overhead|profiles ]]; then
		copy_compiler "$BENCH/$ARCH/compiler"
	fi
	boot_counting "/checkout/scripts/guest/bench $BENCH/$ARCH $*" >>"$BENCH/figures/$ARCH"
}

measure_stack()
{
	need_kernel
	[[ -e $OBJ/vmlinux ]] || die "$(host_path "$OBJ") has no vmlinux"
	say "  measure the kernel stack in $TARGET's vmlinux"
	"${CROSS_COMPILE}objdump" --disassemble --no-show-raw-insn --section=.text "$OBJ/vmlinux" |
		scripts/report/stack_usage.py "$TREE"
}

bench_stack()
{
	measure_stack
	echo "ran.stack 1"
	! grep -qx CONFIG_UNWIND_USER_IMMEDIATE=y "$OBJ/.config" || echo "has.immediate 1"
} >>"$BENCH/figures/$ARCH"

bench_baseline()
(
	export FLAVOUR=unpatched FRAGMENTS="configs/lean.config ${FRAGMENTS:-}"
	select_arch "$ARCH"
	count_instructions baseline
)

# It has a boot of its own, so that it starts with no rule in the cache.
bench_profiles()
{
	[[ $ARCH != x86_64 ]] || count_instructions profiles
}

# Byte code suits every guest, so the x86-64 root's compilers make it, outside the emulator.
compile_programs()
(
	local sources=/checkout/tools/testing/unwind/bench/programs

	[[ ! -e $BENCH/compiled || $(find $sources -newer "$BENCH/compiled") ]] || return 0
	FLAVOUR='' select_arch x86_64
	FLAVOUR='' need_guest_root
	rm -rf "$BENCH"/compiled{,.partial}
	cp -r $sources "$BENCH/compiled.partial"
	stage "compile the programs" /build/log/compile-programs.log \
		unshare --mount scripts/guest/compile-programs "$GUEST_ROOT" "$BENCH/compiled.partial"
	mv "$BENCH"/compiled{.partial,}
)

bench_programs()
(
	local all=$PORTABLE_PROGRAMS name

	[[ $ARCH != x86_64 ]] || all+=" $X86_PROGRAMS"
	for name in ${WORKLOAD:-}; do
		[[ " $all " == *" $name "* ]] ||
			die "WORKLOAD=$name does not exist on $ARCH; choose from: $all"
	done
	export ROOT=programs
	compile_programs
	select_arch "$ARCH"
	build_benchmarks
	boot_counting "echo ran.programs 1; DURATION=${DURATION:-5} /checkout/scripts/guest/bench-programs \
		       $BENCH/$ARCH/program_cost $BENCH/compiled ${WORKLOAD:-$all}" |
		scripts/report/stack_ends.py "$GUEST_ROOT" >>"$BENCH/figures/$ARCH"
)

# The guest's clock follows its instructions, so the host's load does not matter.
bench_livepatch()
(
	[[ $ARCH == arm64 ]] || return 0
	load_suite livepatch "$ARCH"
	mkdir -p "$OUT"
	need_guest
	stage "build livepatch for $ARCH" "/build/log/suite-$ARCH-livepatch.log" build
	say "  boot $TARGET"
	KERNEL_ARGS+=" kunit.enable=0" TIMEOUT=3600 boot_guest "/build/run/$TARGET" \
		"echo ran.livepatch 1; cd $OUT/livepatch && ./bench-transitions.sh" >>"$BENCH/figures/$ARCH"
)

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
	make -s -C "$TREE/tools/testing/unwind" -j"$(nproc)" O="$BENCH/native" all
	for tracer in unwind_user libunwind glibc; do
		for depth in 40 400; do
			time=$("$BENCH/native/bench_walk" $tracer $depth $((2000000 / depth)))
			echo "$tracer.$depth.ns $time"
			echo "$tracer.$depth.instructions $(walk_instructions $tracer $depth)"
		done
	done >"$BENCH/figures/native"
	echo "ran.native 1" >>"$BENCH/figures/native"
	make -s -C "$TREE/tools/testing/unwind" O="$BENCH/native" speed >"$BENCH/native/lookups"
}

# wanted_parts PART...: those of them that SUITE asks for.
wanted_parts()
{
	local part suite=" ${SUITE:-$BENCH_PARTS} "

	for part; do
		[[ ${suite/ kernel / $KERNEL_PARTS stack } != *" $part "* ]] || echo "$part"
	done
}

target_bench()
{
	local arch part parts

	for part in ${SUITE:-}; do
		[[ " $BENCH_PARTS " == *" $part "* ]] ||
			die "SUITE=$part does not exist; choose from: $BENCH_PARTS"
	done
	need_tree
	rm -rf "$BENCH/figures"
	mkdir -p "$BENCH/figures"
	# shellcheck disable=SC2086
	mapfile -t parts < <(wanted_parts $KERNEL_PARTS)
	for arch in $ARCHES; do
		select_arch "$arch"
		: >"$BENCH/figures/$ARCH"
		((${#parts[@]} == 0)) || count_instructions "${parts[@]}"
		for part in $(wanted_parts stack baseline profiles programs native livepatch); do
			"bench_$part"
		done
	done
	say "  every single figure is in $(host_path "$BENCH/figures")"
	scripts/report/bench.py "$BENCH"/figures/*
	[[ ! -e $BENCH/figures/native ]] || cat "$BENCH/native/lookups"
}
