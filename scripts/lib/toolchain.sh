# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The toolchain root: a Debian system in the cache, in which everything else
# runs. This file runs on the host, as root of a private mount namespace.

readonly TOOLCHAIN=$CACHE/toolchain

# Use the host's mmdebstrap, or else unpack one: it is a single Perl script.
find_mmdebstrap()
{
	local dir=$CACHE/mmdebstrap

	PATH=$PATH:$dir/usr/bin
	! command -v mmdebstrap || return 0
	rm -rf "$dir"
	mkdir -p "$dir/lists/partial"
	(
		cd "$dir" || exit
		apt=(apt-get -o Dir::State::Lists="$dir/lists" -o Dir::Cache="$dir"
		     -o APT::Sandbox::User=root)
		"${apt[@]}" update
		"${apt[@]}" download mmdebstrap
		dpkg-deb -x mmdebstrap_*.deb .
	)
}

bootstrap_toolchain()
{
	local partial=$TOOLCHAIN.partial mirror=${MIRROR:-} settings

	find_mmdebstrap
	# shellcheck disable=SC2016
	[[ $mirror ]] || mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
				  grep -m 1 '/debian/$' || true)
	# mmdebstrap does not inherit these, and a caching mirror may need them.
	mapfile -t settings < <(apt-config dump |
		sed -En 's/^Acquire::(Check-Valid-Until|Check-Date|https?::Proxy) /--aptopt=&/p')
	rm -rf --one-file-system "$partial"
	mmdebstrap --mode=unshare --variant=apt --format=directory \
		--aptopt='APT::Sandbox::User "root"' "${settings[@]}" \
		"$DEBIAN_SUITE" "$partial" ${mirror:+"$mirror"}
	mv "$partial" "$TOOLCHAIN"
}

bind()
{
	mkdir -p "$TOOLCHAIN$2"
	mount --rbind "$1" "$TOOLCHAIN$2"
}

bind_file()
{
	touch "$TOOLCHAIN$2"
	mount --bind -o ro "$1" "$TOOLCHAIN$2"
}

mount_toolchain()
{
	bind "$TOOLCHAIN" /
	bind /dev /dev
	bind /proc /proc
	mount -t tmpfs tmpfs "$TOOLCHAIN/tmp"
	[[ ! -e /etc/resolv.conf ]] || mount --bind /etc/resolv.conf "$TOOLCHAIN/etc/resolv.conf"
	bind "$CHECKOUT" /checkout
	bind "$HOST_WORK" /build
	bind "$CACHE" /cache
	[[ -z ${SHARE:-} ]] || bind "$SHARE" /share
	[[ -z ${KERNEL_SRC:-} ]] || bind "$KERNEL_SRC" /kernel-src
	[[ ! -f ${CONFIG:-} ]] || bind_file "$CONFIG" /tmp/config
	[[ -z ${DEB:-} ]] || bind_file "$DEB" /tmp/deb
}

# Only the workbench's own variables get in: the host's CFLAGS or MAKEFLAGS
# would change the build.
in_toolchain()
{
	local name kept=()

	for name in $WORKBENCH_VARIABLES CHECKOUT HOST_WORK TERM http_proxy https_proxy no_proxy; do
		[[ -z ${!name:-} ]] || kept+=("$name=${!name}")
	done
	env -i PATH=/usr/bin:/usr/sbin HOME=/tmp LANG=C.UTF-8 PYTHONDONTWRITEBYTECODE=1 \
		"${kept[@]}" "$(command -v chroot)" "$TOOLCHAIN" "$@"
}

install_toolchain_packages()
{
	local noninteractive=(in_toolchain env DEBIAN_FRONTEND=noninteractive)

	# This finishes an interrupted run; apt mends what it cannot.
	"${noninteractive[@]}" dpkg --configure --pending || true
	"${noninteractive[@]}" apt-get -q update --error-on=any
	"${noninteractive[@]}" apt-get -qy install --fix-broken
	"${noninteractive[@]}" apt-get -qy -o Acquire::Retries=3 \
		-o Dpkg::Options::=--force-unsafe-io install --no-install-recommends --no-upgrade "$@"
	in_toolchain apt-get clean
	printf '%s\n' "$@" >>"$TOOLCHAIN/.packages"
}

missing_toolchain_packages()
{
	missing_packages "$TOOLCHAIN" "$CHECKOUT/scripts/packages/toolchain"
}

# The root only ever grows: another checkout's build may be running in it.
need_toolchain()
{
	[[ -e $TOOLCHAIN ]] || (
		lock "$CACHE/locks/toolchain" "the toolchain"
		[[ -e $TOOLCHAIN ]] ||
			stage "bootstrap Debian $DEBIAN_SUITE in $TOOLCHAIN" \
				"$HOST_WORK/log/bootstrap.log" bootstrap_toolchain
	)
	mount_toolchain
	[[ -z $(missing_toolchain_packages) ]] || (
		lock "$CACHE/locks/toolchain" "the toolchain"
		mapfile -t packages < <(missing_toolchain_packages)
		((${#packages[@]} == 0)) ||
			stage "install the toolchain" "$HOST_WORK/log/toolchain.log" \
				install_toolchain_packages "${packages[@]}"
	)
}
