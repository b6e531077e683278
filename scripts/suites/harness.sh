# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The decoders, built in user space and compared with other decoders.

arches=host

build()
{
	local arch

	for arch in $ALL_ARCHES; do
		(select_arch "$arch" && need_guest_root)
	done
	need_old_binutils
}

# The old binutils emit SFrame version 2, though not for s390.
run()
{
	local old=/cache/binutils-2.44/usr
	local prefix="env LD_LIBRARY_PATH=$old/lib/x86_64-linux-gnu $old/bin"

	make -s -C "$TREE/tools/testing/unwind" -j"$(nproc)" O="$OUT" check-decoders \
		V2_x86_64="$prefix/x86_64-linux-gnu-" V2_aarch64="$prefix/aarch64-linux-gnu-" \
		ROOTS="$(echo /cache/guest/{x86_64,arm64,s390})"
}
