# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Debian's programs on a server: no stack is wrong, none that claims to be complete is short, and
# no right frame that the walker of Linux 7.3 finds at the same instant is missing.

arches=x86_64
no_boot=yes
server_flavour || FLAVOUR=server

# The guest only collects. To read the programs' ELF files there would take longer than that does.
build()
{
	make -C "$TREE/tools/testing/unwind/audit" O="$OUT" CROSS_COMPILE="$CROSS_COMPILE"
	ln -sfT "$GUEST_ROOT" "$OUT/root"
	QEMU_ARGS="-smp 1 $SAMPLE_ANYWHERE ${QEMU_ARGS:-}" boot_guest "$OUT/boot" \
		"/checkout/scripts/guest/audit $OUT/audit ${WORKLOAD:-python3 go aes-gcm gmp pcre x264 dav1d}"
}

run()
{
	/checkout/scripts/report/audit.py "$OUT/root" "$OUT"/boot/*.audit
}
