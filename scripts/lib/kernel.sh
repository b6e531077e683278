# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The kernel: its tree, its configuration and its build.

TREE=/build/linux
# The work directory of make check-series, whose tree has only the first patches.
STEPWISE=/build/stepwise
SOURCE=${KERNEL_SRC:+/kernel-src}
: "${SOURCE:=/cache/source}"

# Kbuild refuses a source tree that has been built in, so leave that out.
build_products()
{
	local git=(git --git-dir=/tmp/empty.git)

	echo /.git
	[[ -e $SOURCE/.config || -e $SOURCE/include/generated ]] || return 0
	"${git[@]}" init --quiet --bare
	# Debian's .gitignore ends by ignoring the whole top level; undo that.
	"${git[@]}" -C "$SOURCE" --work-tree=. ls-files --others --ignored --exclude-standard \
		--directory --exclude={'!/*/','!/K*','!/Makefile','!/MAINTAINERS'} | sed 's|^|/|'
}

# copy_source WORK-DIRECTORY
copy_source()
{
	mkdir -p "$1/linux.partial"
	build_products | rsync -rlpt --chmod=u+w --exclude-from=- "$SOURCE/" "$1/linux.partial"
	rm -rf "$1/assembled"
	mv "$1/linux.partial" "$1/linux"
}

# Take over what has changed in the source since it was copied. The files that
# the series touches are left to tree.py.
follow_source()
{
	mkdir -p /build/assembled
	{
		build_products
		find /build/assembled -type f -printf '/%P\n'
	} | rsync -rl --update --backup-dir=/build/replaced --exclude-from=- "$SOURCE/" "$TREE"
}

tree_tool()
{
	/checkout/scripts/series/tree.py /checkout "$SOURCE" /build "$@"
}

need_tree()
{
	need_source
	if [[ ! -e $TREE ]]; then
		stage "copy the kernel source" /build/log/tree.log copy_source /build
	elif [[ ${KERNEL_SRC:-} ]]; then
		follow_source
	fi
	tree_tool assemble
}

# Kbuild only reads the source, so the unpatched flavour needs no tree of its own.
kernel_tree()
{
	case ${FLAVOUR:-} in
	unpatched) echo "$SOURCE" ;;
	stepwise) echo $STEPWISE/linux ;;
	*) echo "$TREE" ;;
	esac
}

# A flavour's fragment may have a line "# kbuild: VARIABLE=value...".
kbuild()
{
	local variables

	read -ra variables <<<"$(grep -s '^# kbuild: ' "/checkout/configs/${FLAVOUR:-}.config" |
				 cut -d ' ' -f 3-)"
	make -C "$(kernel_tree)" --no-print-directory O="$OBJ" ARCH="$ARCH" \
		CROSS_COMPILE="$CROSS_COMPILE" KBUILD_BUILD_USER=unwind \
		KBUILD_BUILD_HOST=workbench -j"$(nproc)" "${variables[@]}" "$@"
}

# is_fresh STAMP FIND-ARGUMENT...: nothing that find selects is newer than STAMP.
is_fresh()
{
	local stamp=$1
	shift

	[[ -e $stamp && -z $(find "$@" -newer "$stamp" -print -quit) ]]
}

# The options of all fragments. The last value of each counts.
wanted_options()
{
	local fragments fragment flavour=

	for fragment in "configs/${FLAVOUR:-}"{,"-$ARCH"}.config; do
		[[ ! -f /checkout/$fragment ]] || flavour+=" $fragment"
	done
	read -ra fragments <<<"configs/common.config configs/$ARCH.config $flavour ${FRAGMENTS:-}"
	for fragment in "${fragments[@]}"; do
		[[ -f /checkout/$fragment ]] || die "there is no fragment $fragment in the checkout"
	done
	(cd /checkout && sed -En 's/^# (CONFIG_\w+) is not set$/\1=n/; /^CONFIG_/p' "${fragments[@]}") |
		tac | sort -t = -k 1,1 -su
}

# try_options OPTIONS: add them to .config, as far as Kconfig lets them stand.
try_options()
{
	echo "$1" >"$OBJ/.wanted"
	(cd "$OBJ" && "$TREE/scripts/kconfig/merge_config.sh" -m .config .wanted >/dev/null)
	kbuild olddefconfig
}

# merge_options OPTIONS: the same, but fail if Kconfig drops one.
merge_options()
{
	local option lost=

	try_options "$1"
	while read -r option; do
		case $option in
		*=n) ! grep -q "^${option%n}" "$OBJ/.config" ;;
		*) grep -qxF "$option" "$OBJ/.config" ;;
		esac || lost+=" $option"
	done <<<"$1"
	[[ -z $lost ]] || die "Kconfig does not accept$lost"
}

configure()
{
	rm -f "$OBJ"/.{configured,built}
	kbuild tinyconfig
	if [[ ${FLAVOUR:-} == stepwise ]]; then
		# Some of the options come with later patches.
		try_options "$1"
	else
		merge_options "$1"
	fi
	mv "$OBJ/.wanted" "$OBJ/.configured"
}

need_config()
{
	local options

	options=$(wanted_options)
	if ! is_fresh "$OBJ/.configured" "$(kernel_tree)" -name 'Kconfig*' ||
	   [[ $options != "$(<"$OBJ/.configured")" ]]; then
		stage "configure $TARGET" "/build/log/config-$TARGET.log" configure "$options"
	fi
}

build_kernel()
{
	rm -f "$OBJ/.built"
	touch "$OBJ/.building"
	kbuild "${IMAGE##*/}" modules
	mv "$OBJ/.building" "$OBJ/.built"
}

# Kbuild takes many seconds to find that it has nothing to do; find takes one.
need_kernel()
{
	local log=/build/log/kernel-$TARGET.log

	need_config
	if [[ ! -e $OBJ/$IMAGE ]] || ! is_fresh "$OBJ/.built" "$(kernel_tree)" "$OBJ/.configured"; then
		stage "build the $TARGET kernel (a first build takes some minutes)" "$log" build_kernel
		grep -i 'warning:' "$log" >&2 || true
	fi
}
