# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# tools/testing/selftests/unwind/shapes, under the kernel's own runner.

# Print a compiler command that assembles and links with binutils 2.44.
sframe_v2_cc()
{
	local old=/cache/binutils-2.44/usr tool

	mkdir -p "$OUT/binutils"
	for tool in as ld; do
		ln -sf "$old/bin/$1-linux-gnu-$tool" "$OUT/binutils/$tool"
	done
	# Our gcc emits arm64 build attributes, which this assembler predates.
	printf '.macro .aeabi_%s rest:vararg\n.endm\n' subsection attribute >"$OUT/binutils/new.s"
	echo "env LD_LIBRARY_PATH=$old/lib/x86_64-linux-gnu" \
	     "${CROSS_COMPILE}gcc -B$OUT/binutils -Xassembler $OUT/binutils/new.s"
}

# Print a compiler command for musl. Debian has no cross packages of it.
musl_cc()
{
	local root=/cache/musl-$ARCH

	sed "s|/usr/|$root&|g" "$root/usr/lib/$1-linux-musl/musl-gcc.specs" >"$OUT/musl.specs"
	echo "${CROSS_COMPILE}gcc -specs $OUT/musl.specs"
}

build()
{
	local cpu v2='WITHOUT=sframe2%'

	cpu=$("${CROSS_COMPILE}gcc" -dumpmachine | cut -d - -f 1)
	need_unpacked "musl-$ARCH" "$DEBIAN_SUITE" musl-dev
	if [[ $ARCH != s390 ]]; then
		need_old_binutils
		v2=SFRAME_V2_CC=$(sframe_v2_cc "$cpu")
	fi
	rm -rf "$OUT/install"
	install_kselftests unwind/shapes MUSL_CC="$(musl_cc "$cpu")" "$v2"
}

run()
{
	# The runner's Perl would complain that the guest has no locales.
	LC_ALL=C "$OUT/install/run_kselftest.sh" --override-timeout 600
}
