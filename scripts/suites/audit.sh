# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Debian's programs on a server: at the same instant, no right frame that the walker of
# Linux 7.3 finds is missing from ours.

arches=x86_64
server_flavour || FLAVOUR=server

build()
{
	make -C "$TREE/tools/testing/unwind/audit" O="$OUT" CROSS_COMPILE="$CROSS_COMPILE"
}

run()
{
	/checkout/scripts/guest/audit "$OUT/audit" python3 go aes-gcm gmp x264 dav1d
}
