# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What comes from Debian besides the toolchain and the kernel source: the guest
# roots. Packages are only unpacked, so no foreign code runs on the host.

# private_apt STATE ARGUMENT...: apt-get for DEBIAN_ARCH, with its lists, its
# downloads and its record of what is unpacked in the directory STATE.
private_apt()
{
	local state=$1
	shift

	apt-get -q -y -o Dir::State="$state" -o Dir::State::status="$state/status" \
		-o Dir::Cache="$state" -o Dir::Etc::SourceList="$state/sources.list" \
		-o APT::Architecture="$DEBIAN_ARCH" -o APT::Architectures="$DEBIAN_ARCH" \
		-o APT::Sandbox::User=root -o Acquire::Retries=3 -o Acquire::Languages=none "$@"
}

# private_apt_update STATE deb|deb-src SUITE...
private_apt_update()
{
	local state=$1 type=$2 mirror suite
	shift 2

	mirror=${MIRROR:-$(grep -om 1 '[a-z+]*://[^ ]*' /etc/apt/sources.list)}
	mkdir -p "$state"/{lists,archives}/partial
	touch "$state/status"
	for suite; do
		echo "$type $mirror $suite main"
	done >"$state/sources.list"
	private_apt "$state" update --error-on=any
}

unpack_guest_packages()
{
	local state=$GUEST_ROOT.apt deb

	private_apt_update "$state" deb "$DEBIAN_SUITE"
	private_apt "$state" install --download-only --no-install-recommends "$@"
	mkdir -p "$GUEST_ROOT"
	for deb in "$state"/archives/*.deb; do
		[[ -e $deb ]] || continue
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$GUEST_ROOT" --no-same-owner --keep-directory-symlink
		printf '%s\nStatus: install ok installed\n\n' "$(dpkg-deb --field "$deb")" \
			>>"$state/status"
		rm "$deb"
	done
	printf '%s\n' "$@" >>"$GUEST_ROOT/.packages"
}

missing_guest_packages()
{
	local lists=(/checkout/scripts/packages/guest{,-"$ARCH"})

	! server_flavour || lists+=(/checkout/scripts/packages/guest-server)
	[[ -z ${ROOT:-} ]] || lists+=(/checkout/scripts/packages/guest-"$ROOT"{,-"$ARCH"})
	missing_packages "$GUEST_ROOT" "${lists[@]}"
}

# A root only ever grows: another checkout's guest may be running from it.
need_guest_root()
(
	[[ $(missing_guest_packages) ]] || return 0
	name=${GUEST_ROOT##*/}
	lock "/cache/locks/guest-$name" "the $name guest root"
	mapfile -t packages < <(missing_guest_packages)
	((${#packages[@]} == 0)) ||
		stage "unpack the $name guest root" "/build/log/guest-root-$name.log" \
			unpack_guest_packages "${packages[@]}"
)

# Do by hand the little of the packages' installation scripts that a server needs.
configure_server_root()
{
	local lib=$GUEST_ROOT/usr/lib/x86_64-linux-gnu

	ln -sf gcc "$GUEST_ROOT/usr/bin/cc"
	ln -sf blas/libblas.so.3 lapack/liblapack.so.3 "$lib"
	ln -sf ../sites-available/default "$GUEST_ROOT/etc/nginx/sites-enabled"
	echo '127.0.0.1 localhost guest' >"$GUEST_ROOT/etc/hosts"
	ldconfig -r "$GUEST_ROOT"
}

# The image is sparse. A running guest keeps the old one open.
make_guest_disk()
{
	configure_server_root
	rm -f "$GUEST_ROOT.partial"
	mke2fs -q -t ext4 -b 4096 -E lazy_itable_init=0 -d "$GUEST_ROOT" "$GUEST_ROOT.partial" 4G
	mv "$GUEST_ROOT.partial" "$GUEST_ROOT.ext4"
}

need_guest_disk()
(
	name=${GUEST_ROOT##*/}
	lock "/cache/locks/guest-$name" "the $name guest root"
	[[ $GUEST_ROOT.ext4 -nt $GUEST_ROOT/.packages ]] ||
		stage "make the $name disk" "/build/log/guest-disk-$name.log" make_guest_disk
)

unpack_packages()
{
	local partial=$1.partial deb

	rm -rf "$partial"
	mkdir -p "$partial"
	cd "$partial" || return
	private_apt_update "$partial/apt" deb "$2"
	private_apt "$partial/apt" download "${@:3}"
	for deb in *.deb; do
		dpkg-deb --extract "$deb" .
	done
	rm -r apt ./*.deb
	mv "$partial" "$1"
}

# need_unpacked NAME SUITE PACKAGE...: put just these packages in /cache/NAME.
need_unpacked()
(
	lock "/cache/locks/$1" "$1"
	[[ -e /cache/$1 ]] || unpack_packages "/cache/$1" "${@:2}"
)

# The few debug packages of Debian's main archive that are for the guest's programs. Frames are
# named outside the guest, where that is faster, so these stay out of its root.
need_debug_files()
{
	local list=/checkout/scripts/packages/guest-debug name packages

	name=debug-$ARCH-$(cksum <$list | cut -d ' ' -f 1)
	mapfile -t packages <$list
	[[ -e /cache/$name ]] || stage "unpack debug files for $ARCH" "/build/log/debug-$ARCH.log" \
		need_unpacked "$name" "$DEBIAN_SUITE" "${packages[@]}"
	export GUEST_DEBUG_DIR=/cache/$name/usr/lib/debug
}

# Debian 13 has binutils 2.44, which emits SFrame version 2, though not for s390.
need_old_binutils()
{
	DEBIAN_ARCH=amd64 need_unpacked binutils-2.44 trixie \
		binutils-{x86-64,aarch64}-linux-gnu libbinutils libctf0 libjansson4 libsframe1
}
