# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2153
#
# DEB=: boot the kernel of a user's package in place of the workbench's.

readonly PACKAGE=/tmp/package

# What scripts/guest/init needs to mount its root, as OPTION or OPTION:MODULE.
guest_needs()
{
	echo BLK_DEV_INITRD DEVTMPFS TMPFS
	case $ARCH in
	x86_64) echo VIRTIO_PCI:virtio_pci ;;
	arm64) echo VIRTIO_MMIO:virtio_mmio ;;
	s390) echo S390_GUEST ;;
	esac
	echo NET_9P_VIRTIO:9pnet_virtio 9P_FS:9p
}

# unpack_modules RELEASE MODULE...: into BOOT_MODULES, named in the order of loading.
unpack_modules()
{
	local files file number=100

	files=$(modprobe --dirname $PACKAGE --set-version "$1" --show-depends --all "${@:2}") ||
		die "DEB=$DEB lacks a module that its configuration has"
	BOOT_MODULES=/tmp/modules
	mkdir $BOOT_MODULES
	while read -r file; do
		# Zstd reads xz and gzip too, and passes on what is not compressed.
		zstd -dcf "$file" >"$BOOT_MODULES/$number.ko"
		((++number))
	done < <(awk '$1 == "insmod" && !seen[$2]++ { print $2 }' <<<"$files")
}

# Set BOOT_IMAGE and, if the guest needs any, BOOT_MODULES.
unpack_package()
{
	local arch release need modules=()

	arch=$(dpkg-deb --field /tmp/deb Architecture 2>/dev/null) || die "DEB=$DEB is not a package"
	[[ $arch == "$DEBIAN_ARCH" ]] || die "DEB=$DEB is for $arch, not for ARCH=$ARCH"
	dpkg-deb --extract /tmp/deb $PACKAGE 2>/dev/null || die "DEB=$DEB is damaged"
	BOOT_IMAGE=$(compgen -G "$PACKAGE/boot/vmlinuz-*") || die "DEB=$DEB has no kernel"
	release=${BOOT_IMAGE#*/vmlinuz-}

	for need in $(guest_needs); do
		case $(grep -s "^CONFIG_${need%:*}=" "$PACKAGE/boot/config-$release") in
		*=y) ;;
		*=m) modules+=("${need#*:}") ;;
		*) die "DEB=$DEB has no CONFIG_${need%:*}, without which the guest cannot boot it" ;;
		esac
	done
	((${#modules[@]} == 0)) || unpack_modules "$release" "${modules[@]}"
}
