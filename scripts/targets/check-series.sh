# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make check-series: what each patch touches compiles at that patch, and at the end of each
# series the kernel boots and passes the tests that exist by then. The finished kernel is left
# to make test.

readonly SERIES_CHECKS="compile boot"

# symbols NM-OPTION FILE...
symbols()
{
	"${CROSS_COMPILE}nm" --quiet --extern-only --just-symbols "$@" | sort -u
}

# objects_in DIRECTORY SOURCE...: those that are there.
objects_in()
{
	local file

	for file in "${@:2}"; do
		[[ ! -e $1/${file%.c}.o ]] || echo "$1/${file%.c}.o"
	done
}

# Linking a kernel for each patch would take hours. But a link can only fail for want of one of
# our own symbols, so check that kernel/unwind/ needs none that a later patch brings.
check_symbols()
{
	local file unwind=$OBJ/kernel/unwind/built-in.a others=() missing

	for file in "${our_sources[@]}"; do
		[[ $file == kernel/unwind/* || ! -e $STEPWISE/linux/$file ]] ||
			mapfile -t -O ${#others[@]} others < <(objects_in "$finished" "$file")
	done
	missing=$(symbols --undefined-only "$unwind" | comm -12 - <(echo "$our_symbols") |
		  comm -23 - <(symbols --defined-only "$unwind" "${others[@]}") | xargs)
	[[ -z $missing ]] || die "only a later patch defines $missing"
}

# compile_patch FILE...: build what the finished kernel makes of these files, even if no
# Makefile names them yet.
compile_patch()
{
	local file goals=(prepare)

	for file; do
		case $file in
		*/vdso/*) goals+=("${file%%/vdso/*}/vdso/") ;;
		*.[cS]) [[ ! -e $finished/${file%.?}.o || ! -e $STEPWISE/linux/$file ]] ||
				goals+=("${file%.?}.o") ;;
		esac
	done
	if [[ $* == *Kconfig* || ! -e $OBJ/.config ]]; then
		mkdir -p "$OBJ"
		cp "$finished/.config" "$OBJ"
		kbuild olddefconfig
	fi
	mapfile -t goals < <(printf '%s\n' "${goals[@]}" | sort -u)

	# The frame tables need a header of the architecture that selects them.
	grep -q '^CONFIG_UNWIND_KERNEL_SFRAME=y' "$OBJ/.config" ||
		mapfile -t goals < <(printf '%s\n' "${goals[@]}" | grep -v /frame_table/)

	# Until its first user selects the unwinder, an architecture cannot build our files.
	if ! grep -q '^CONFIG_UNWIND_USER=y' "$OBJ/.config"; then
		mapfile -t goals < <(printf '%s\n' "${goals[@]}" | grep -v ^kernel/unwind/ |
				     grep -vxFf <(printf '%s\n' "${our_sources[@]/%.c/.o}"))
		kbuild W=1 KCFLAGS=-Werror "${goals[@]}"
		return
	fi

	# Kbuild cannot make a directory and single objects below it in one run. It gets to a single
	# object in arch/*/lib/ by two ways, which would race.
	((${#goals[@]} == 1)) || kbuild -j1 W=1 KCFLAGS=-Werror "${goals[@]}"
	kbuild W=1 KCFLAGS=-Werror kernel/unwind/
	check_symbols
}

stepwise_tool()
{
	scripts/series/tree.py /checkout "$SOURCE" "$STEPWISE" "$@"
}

series_compile()
(
	need_kernel
	finished=$OBJ
	OBJ=$STEPWISE/obj/$TARGET
	rm -f "$OBJ/.config"
	mapfile -t our_sources < <(tree_tool whole-files | grep '\.c$')
	mapfile -t objects < <(objects_in "$finished" "${our_sources[@]}")
	our_symbols=$(symbols --defined-only "${objects[@]}")

	read -ra range <<<"${PATCH:-}"
	coproc stepwise_tool step-through "${range[@]}"
	stepper=$!
	exec 3<&"${COPROC[0]}" 4>&"${COPROC[1]}"
	while read -r -u 3 patch changed; do
		mapfile -t files < <(xargs -n 1 <<<"$changed" | awk -F / -v arch="${ARCH%_64}" \
			'$1 == "arch" && NF > 2 ? $2 == arch : $1 !~ /^(tools|Documentation|MAINTAINERS)$/')
		((${#files[@]} == 0)) ||
			FLAVOUR=stepwise stage "compile up to $patch for $ARCH" /build/log/check-series.log \
				compile_patch "${files[@]}"
		echo >&4
	done
	wait $stepper
)

# The suites whose tests the patches so far have brought.
suites_so_far()
{
	local tree=$STEPWISE/linux selftests=$STEPWISE/linux/tools/testing/selftests

	echo boot
	[[ ! -e $tree/kernel/unwind/tests/Makefile ]] || echo kunit
	[[ ! -e $selftests/unwind/deferred/Makefile ]] || echo deferred
	[[ ! -e $selftests/unwind/shapes/Makefile ]] || echo selftests
	[[ ! -e $selftests/unwind/sleeping/Makefile ]] || echo sleeping
	[[ ! -e $selftests/unwind/report/Makefile ]] || echo report
	[[ ! -e $selftests/livepatch/test-preempted.sh ]] || echo livepatch
}

series_boot()
{
	local patch patches range

	read -ra range <<<"${PATCH:-}"
	patches=$(tree_tool unfinished-kernels "${range[@]}")
	for patch in $patches; do
		say "== $ARCH, up to $patch"
		stepwise_tool assemble-up-to "$patch"
		ARCH=$ARCH FLAVOUR=stepwise FRAGMENTS=configs/lean.config SUITE=$(suites_so_far | xargs) \
			/checkout/scripts/dispatch test
	done
}

target_check_series()
{
	local arch check

	for check in ${CHECK:-}; do
		[[ " $SERIES_CHECKS " == *" $check "* ]] ||
			die "CHECK=$check does not exist; choose from: $SERIES_CHECKS"
	done
	need_tree
	[[ -e $STEPWISE/linux ]] ||
		stage "copy the kernel source" /build/log/tree.log copy_source "$STEPWISE"
	for check in ${CHECK:-$SERIES_CHECKS}; do
		for arch in $ARCHES; do
			select_arch "$arch"
			"series_$check"
		done
	done
}
