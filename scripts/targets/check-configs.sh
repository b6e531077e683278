# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make check-configs: the series in kernels that are unlike the workbench's.

readonly VARIANTS="up-clang back-ends i386 rt fleet clang-scs clang-dynamic-scs clang-lto"

# test_variant ARCH FLAVOUR SUITES FRAGMENT-NAME...
test_variant()
{
	say "== $1-$2, with ${*:4}"
	ARCH=$1 FLAVOUR=$2 SUITE=$3 FRAGMENTS=$(printf 'configs/%s.config ' lean "${@:4}") \
		/checkout/scripts/dispatch test
}

variant_up_clang()
{
	test_variant x86_64 clang "kunit selftests" up
}

# In the same objects, of which each change rebuilds few.
variant_back_ends()
{
	local fragment

	for fragment in no-sframe no-eh-frame no-tables; do
		test_variant x86_64 clang "kunit smoke" up $fragment
	done
}

build_i386()
{
	kbuild tinyconfig
	merge_options "$(printf 'CONFIG_%s=y\n' PERF_EVENTS FTRACE UPROBE_EVENTS BINFMT_ELF)"
	kbuild KCFLAGS=-Werror vmlinux
}

# A 32-bit kernel has no unwinder, so all of the series' hooks are stubs.
variant_i386()
{
	ARCH=i386 CROSS_COMPILE='' OBJ=/build/obj/i386 \
		stage "build an i386 kernel" /build/log/kernel-i386.log build_i386
}

# With lockdep, which knows what may nest in what on such a kernel.
variant_rt()
{
	test_variant arm64 debug stress rt
}

variant_fleet()
{
	test_variant arm64 fleet "livepatch vmlinux selftests" assembly
}

variant_clang_scs()
{
	test_variant arm64 clang-scs "livepatch vmlinux" kernel-stacks assembly
}

variant_clang_dynamic_scs()
(
	export KERNEL_ARGS=arm64.nopauth

	test_variant arm64 clang-dynamic-scs "livepatch vmlinux" kernel-stacks
	grep -q 'Enabling dynamic shadow call stack' /build/suites/arm64-vmlinux/boot/dmesg ||
		die "the kernel has not patched in its shadow call stack"
)

# A module's object is linked on its own, so this needs no whole kernel.
build_lto_module()
{
	local object=lib/test_bitops.o section

	kbuild tinyconfig
	merge_options "$(printf 'CONFIG_%s\n' TEST_BITOPS=m {MODULES,RUNTIME_TESTING_MENU}=y \
		{UNWIND_KERNEL_SFRAME,DEBUG_KERNEL,DEBUG_INFO_DWARF5,LTO_CLANG_THIN}=y)"
	kbuild $object
	for section in .eh_frame .debug_frame; do
		readelf --wide --sections "$OBJ/$object" | grep -F " $section " ||
			die "$object has no $section"
	done
}

variant_clang_lto()
{
	ARCH=arm64 LLVM=1 CROSS_COMPILE='' OBJ=/build/obj/arm64-clang-lto \
		stage "build a module with LTO" /build/log/kernel-arm64-clang-lto.log build_lto_module
}

target_check_configs()
{
	local name

	for name in ${CHECK:-}; do
		[[ " $VARIANTS " == *" $name "* ]] ||
			die "CHECK=$name does not exist; choose from: $VARIANTS"
	done
	need_tree
	for name in ${CHECK:-$VARIANTS}; do
		"variant_${name//-/_}"
	done
}
