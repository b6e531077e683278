# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make check-series: what each patch touches compiles at that patch.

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

check_series_on()
{
	local finished patch files work=/build/stepwise

	select_arch "$1"
	need_kernel
	finished=$OBJ
	OBJ=$work/obj/$TARGET
	rm -f "$OBJ/.config"
	[[ -e $work/linux ]] || stage "copy the kernel source" /build/log/tree.log copy_source $work
	for patch in patches/*.patch; do
		files=$(scripts/series/tree.py /checkout "$SOURCE" $work assemble-up-to "$patch")
		mapfile -t files < <(awk -F / -v arch="${ARCH%_64}" \
			'$1 == "arch" && NF > 2 ? $2 == arch : $1 !~ /^(tools|Documentation|MAINTAINERS)$/' <<<"$files")
		((${#files[@]} == 0)) ||
			TREE=$work/linux stage "compile $patch for $ARCH" /build/log/check-series.log \
				compile_patch "${files[@]}"
	done
}

target_check_series()
{
	local arch

	need_tree
	for arch in $ARCHES; do
		check_series_on "$arch"
	done
}
