# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2153
#
# make test and make stress. A suite is one file, scripts/suites/NAME.sh, which
# may define:
#
#   arches       the architectures that it runs on (all), or "host"
#   on_request   not empty if it runs only when SUITE names it
#   no_boot      not empty if run() runs in the toolchain root, as for "host"
#   time_limit   for run(), in seconds (900)
#   KERNEL_ARGS, QEMU_ARGS, FLAVOUR, FRAGMENTS, as for make run
#   build()      runs in the toolchain root, after the kernel's build
#   run()        prints TAP or KTAP, in a boot of its own or, for "host", in
#                the toolchain root
#
# Both functions run under "set -e" and see ARCH, CROSS_COMPILE, TREE (the
# kernel source), OBJ (its objects) and OUT (the suite's own directory, which is
# kept between runs). The guest has them at the same paths, read-only. run() also
# sees the user's DURATION, which may be empty.

readonly RESULTS=/build/results

# install_kselftests COLLECTION [MAKE-ARGUMENT...]: for build(). Leaves the
# collection and the kernel's runner, run_kselftest.sh, in $OUT/install.
install_kselftests()
{
	make -C "$(kernel_tree)/tools/testing/selftests" -j"$(nproc)" O="$OBJ" ARCH="$ARCH" \
		CROSS_COMPILE="$CROSS_COMPILE" FORCE_TARGETS=1 INSTALL_PATH="$OUT/install" \
		TARGETS="$1" "${@:2}" install
}

# load_suite NAME ARCH. Call it in a subshell.
load_suite()
{
	arches=$ALL_ARCHES on_request='' no_boot='' time_limit=900
	[[ $2 != host ]] || FLAVOUR=
	# The suite may look at ARCH, and may set the FLAVOUR that OBJ depends on.
	select_arch "${2/host/x86_64}"
	# shellcheck source=/dev/null
	. "/checkout/scripts/suites/$1.sh"
	select_arch "$ARCH"
	OUT=/build/suites/$2-$1
	JOB=$RESULTS/$2-$1
	TIMEOUT=${TIMEOUT:-$time_limit}
	DURATION=${DURATION:-}
}

# suites_for ARCH: those that this run wants there.
suites_for()
{
	local file name

	for file in /checkout/scripts/suites/*.sh; do
		name=$(basename "$file" .sh)
		(
			load_suite "$name" "$1"
			[[ " $arches " == *" $1 "* ]] || exit 0
			if [[ " ${SUITE:-} " == *" $name "* || -z ${SUITE:-}$on_request ]]; then
				echo "$name"
			fi
		)
	done
}

build_suite()
{
	load_suite "$1" "$2"
	mkdir -p "$OUT"
	[[ $2 == host ]] || need_guest
	if declare -F build >/dev/null; then
		stage "build $1 for $2" "/build/log/suite-$2-$1.log" build
	fi
}

run_suite()
{
	local command status=0

	load_suite "$1" "$2"
	say "  run $1 on $2"
	command="set -e; $(declare -p ARCH CROSS_COMPILE TREE OBJ OUT DURATION; declare -f run); run"
	if [[ $2 != host && -z $no_boot ]]; then
		boot_guest "$JOB" "$command" >/dev/null || true
		return
	fi
	mkdir -p "$JOB"
	timeout --foreground "$TIMEOUT" bash -c "$command" </dev/null >"$JOB/stdout" || status=$?
	echo $status >"$JOB/status"
	((status != 124)) || echo "time-out after $TIMEOUT s" >"$JOB/trouble"
}

# Build for one architecture while the suites of the one before it run. A suite
# that does not build is a failure, and the others still run.
test_on()
{
	local arch=$1 name built=()
	shift

	for name; do
		rm -rf "$RESULTS/$arch-$name"
		build_suite "$name" "$arch" &
		if wait $!; then
			built+=("$name")
		else
			mkdir -p "$RESULTS/$arch-$name"
			echo "the build failed" >"$RESULTS/$arch-$name/trouble"
		fi
	done
	wait
	for name in "${built[@]}"; do
		(run_suite "$name" "$arch")
	done &
}

target_test()
{
	local arch name suites jobs=()

	for name in ${SUITE:-}; do
		[[ -f /checkout/scripts/suites/$name.sh ]] ||
			die "SUITE=$name does not exist; choose from:" \
			    "$(basename -s .sh /checkout/scripts/suites/*.sh | xargs)"
	done
	! server_flavour || ARCHES=x86_64
	need_tree
	# Background jobs ignore the terminal's interrupt.
	trap 'trap - INT; kill 0' INT
	for arch in host $ARCHES; do
		mapfile -t suites < <(suites_for "$arch")
		jobs+=("${suites[@]/#/$RESULTS/$arch-}")
		((${#suites[@]} == 0)) || test_on "$arch" "${suites[@]}"
	done
	wait
	((${#jobs[@]})) || die "SUITE=$SUITE does not run on $ARCH"
	say "  each suite's output is in $(host_path "$RESULTS")"
	/checkout/scripts/report/tap.py "${jobs[@]}"
}

target_stress()
{
	SUITE=stress target_test
}
