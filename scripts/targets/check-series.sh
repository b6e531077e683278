# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make check-series: what each patch touches compiles at that patch, and at the end of each
# series the kernel boots and passes the tests that exist by then. The finished kernel is left
# to make test.

readonly SERIES_CHECKS="compile boot"

# compile_patch FILE...: build what the finished kernel makes of these files.
compile_patch()
{
	local file goals=(kernel/unwind/)

	for file; do
		case $file in
		kernel/unwind/*) ;;
		*/vdso/*) goals+=("${file%%/vdso/*}/vdso/") ;;
		*.[cS]) [[ ! -e $finished/${file%.?}.o ]] || goals+=("${file%.?}.o") ;;
		esac
	done
	if [[ $* == *Kconfig* || ! -e $OBJ/.config ]]; then
		mkdir -p "$OBJ"
		cp "$finished/.config" "$OBJ"
		kbuild olddefconfig
	fi
	# Until its first user selects the unwinder, an architecture has no such goal.
	grep -q '^CONFIG_UNWIND_USER=y' "$OBJ/.config" || goals[0]=prepare
	mapfile -t goals < <(printf '%s\n' "${goals[@]}" | sort -u)
	kbuild W=1 KCFLAGS=-Werror "${goals[@]}"
}

# assemble_up_to PATCH: also prints the files that this patch changes.
assemble_up_to()
{
	scripts/series/tree.py /checkout "$SOURCE" "$STEPWISE" assemble-up-to "$1"
}

series_compile()
(
	need_kernel
	finished=$OBJ
	OBJ=$STEPWISE/obj/$TARGET
	rm -f "$OBJ/.config"
	for patch in patches/*.patch; do
		changed=$(assemble_up_to "$patch")
		mapfile -t files < <(awk -F / -v arch="${ARCH%_64}" \
			'$1 == "arch" && NF > 2 ? $2 == arch : $1 !~ /^(tools|Documentation|MAINTAINERS)$/' <<<"$changed")
		((${#files[@]} == 0)) ||
			FLAVOUR=stepwise stage "compile $patch for $ARCH" /build/log/check-series.log \
				compile_patch "${files[@]}"
	done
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
	[[ ! -e $selftests/livepatch/test-preempted.sh ]] || echo livepatch
}

series_boot()
{
	local patch patches

	patches=$(tree_tool unfinished-kernels)
	for patch in $patches; do
		say "== $ARCH, up to $patch"
		assemble_up_to "$patch" >/dev/null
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
