# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Pristine Linux. It comes from Debian, which carries each release only until the
# next. Once that no longer suits the series, it comes from the kernel's own site.

# The newest stable release that the series has been tested on.
readonly KERNEL_RELEASE=$KERNEL_VERSION.11

# Unpack the tarball on the standard input into ./linux.
unpack_source()
{
	rm -rf linux && mkdir linux && tar -xJ -C linux --strip-components=1 --no-same-owner
}

source_from_debian()
{
	rm -f ./*.deb
	private_apt_update "$PWD" deb trixie-backports "$DEBIAN_SUITE" &&
		private_apt "$PWD" download "linux-source-$KERNEL_VERSION" &&
		dpkg-deb --fsys-tarfile ./*.deb |
		tar -xO "./usr/src/linux-source-$KERNEL_VERSION.tar.xz" | unpack_source
}

# download URL FILE [SHA256:SUM]
download()
{
	rm -f "$2"
	/usr/lib/apt/apt-helper -o APT::Sandbox::User=root download-file "$@"
}

# Print the checksum and the name of the tarball that is nearest to KERNEL_RELEASE
# without being newer. release_to_use CHECKSUM-FILE
release_to_use()
{
	local level name

	for ((level = ${KERNEL_RELEASE##*.}; level >= 0; level--)); do
		name=linux-$KERNEL_VERSION.$level
		name=${name%.0}.tar.xz
		! grep -Exm 1 "[0-9a-f]{64}  ${name//./\\.}" "$1" || return 0
	done
	say "the list of checksums has no Linux $KERNEL_VERSION"
	return 1
}

source_from_kernel_org()
{
	local url=${KERNEL_MIRROR:-https://cdn.kernel.org/pub/linux/kernel} sum name

	url=${url%/}/v${KERNEL_VERSION%.*}.x
	download "$url/sha256sums.asc" sums &&
		read -r sum name < <(release_to_use sums) &&
		download "$url/$name" linux.tar.xz "SHA256:$sum" &&
		unpack_source <linux.tar.xz
}

series_applies_to()
{
	[[ -d $1 ]] && /checkout/scripts/series/tree.py /checkout "$1" . check
}

# If neither place has it, there is no SOURCE afterwards. A release that conflicts with the
# series is kept if it is the only one, since the series can be rebased on it.
download_source()
{
	local tmp=$SOURCE.partial

	mkdir -p "$tmp"
	cd "$tmp" || return
	rm -rf from-debian
	! source_from_debian || mv linux from-debian
	if ! series_applies_to from-debian && source_from_kernel_org; then
		mv linux "$SOURCE"
	elif [[ -d from-debian ]]; then
		mv from-debian "$SOURCE"
	fi
	rm -rf "$tmp"
}

# need_source [LOG]
need_source()
(
	log=${1:-/build/log/source.log}

	[[ ! -e $SOURCE ]] || return 0
	lock /cache/locks/source "the kernel source"
	[[ -e $SOURCE ]] || stage "download Linux $KERNEL_VERSION" "$log" download_source
	[[ -e $SOURCE ]] ||
		die "neither Debian nor the kernel's site gave a sound Linux $KERNEL_VERSION" \
		    "(see $(host_path "$log")); set KERNEL_SRC to a tree of your own"
)
