# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make deb up to its build, which is too long for here, and DEB=.

test_deb_refuses_bad_arguments()
{
	refuses "CONFIG=none is neither a file nor" deb CONFIG=none
	refuses "CONFIG=/etc/passwd is not a kernel configuration" deb CONFIG=/etc/passwd
	printf '%s\n' '# Linux/arm64 7.3.0 Kernel Configuration' CONFIG_64BIT=y >other.config
	refuses "CONFIG=.* is for arm64, not for ARCH=x86_64" deb CONFIG="$PWD/other.config"
	refuses "DEB=none is not a file" run DEB=none
	refuses "DEB=/etc/passwd is not a package" run DEB=/etc/passwd
}

# A checkout whose make deb stops after it has configured.
configure_only()
{
	user_make help >/dev/null
	echo 'build_package() { exit 1; }' >>"a checkout/scripts/targets/deb.sh"
	expect 2 "packages failed" user_make deb FLAVOUR=try "$@"
	mv /build/obj/*-try-deb obj
}

test_deb_adapts_a_distribution_s_config()
{
	printf 'CONFIG_%s\r\n' {RUST,SHADOW_CALL_STACK,KEYS,CRYPTO,ASYMMETRIC_KEY_TYPE}=y \
		{ASYMMETRIC_PUBLIC_KEY_SUBTYPE,X509_CERTIFICATE_PARSER,SYSTEM_TRUSTED_KEYRING}=y \
		'SYSTEM_TRUSTED_KEYS="debian/certs.pem"' | xz >config.xz
	configure_only ARCH=arm64 CONFIG="$PWD/config.xz"
	grep -q '^warning: .*CONFIG_RUST' output
	holds <(grep -E '^CONFIG_(UNWIND_(USER|KERNEL)_|SHADOW_CALL_STACK|SYSTEM_TRUSTED_KEYS)' obj/.config |
		LC_ALL=C sort) \
		CONFIG_SHADOW_CALL_STACK=y 'CONFIG_SYSTEM_TRUSTED_KEYS=""' CONFIG_UNWIND_KERNEL_SFRAME=y \
		CONFIG_UNWIND_USER_{CODE,EH_FRAME,IMMEDIATE,REMOTE,REPORT,SFRAME,SHADOW_STACK}=y
}

# package SED-SCRIPT: try.deb, with the workbench's kernel and its config so edited.
package()
{
	mkdir -p root/{boot,DEBIAN}
	printf '%s\n' "Package: try" "Version: 1" "Architecture: amd64" >root/DEBIAN/control
	cp "$OBJ/arch/x86/boot/bzImage" root/boot/vmlinuz-7.3
	sed "$1" "$OBJ/.config" >root/boot/config-7.3
	dpkg-deb -Znone --build root try.deb
}

test_deb_boot_says_what_the_kernel_lacks()
{
	package /^CONFIG_9P_FS=/d
	refuses "DEB=.* has no CONFIG_9P_FS" run DEB="$PWD/try.deb" CMD=true
}

# The kernel has 9p built in, so a module of that name need only show up.
test_deb_boot_loads_modules()
{
	mkdir -p module root/lib/modules/7.3
	echo obj-m := 9p.o >module/Kbuild
	printf '%s\n' '#include <linux/module.h>' 'MODULE_LICENSE("GPL");' >module/9p.c
	make -sC "$OBJ" M="$PWD/module" modules
	xz <module/9p.ko >root/lib/modules/7.3/9p.ko.xz
	depmod --basedir root 7.3
	package 's/^CONFIG_9P_FS=y/CONFIG_9P_FS=m/'
	expect 0 '^9p ' user_make run DEB="$PWD/try.deb" CMD='cat /proc/modules'
}
