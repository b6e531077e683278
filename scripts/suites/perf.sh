# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The tree's own perf: the "perf test" cases that the series adds, and whether Debian's
# samply can read what "perf inject --merge-callchains" writes.

arches=x86_64
on_request=yes

# It keeps libelf, libdw and libtraceevent. Optimising would only make the build slower.
build()
{
	local without=(AIO BABELTRACE2 BACKTRACE CAPSTONE DEMANGLE JEVENTS JVMTI LIBBPF
		       LIBDEBUGINFOD LIBLLVM LIBNUMA LIBPFM4 LIBPYTHON LZMA PERF_READ_VDSO32
		       PERF_READ_VDSOX32 RUST SDT SHELLCHECK SLANG)

	without=("${without[@]/#/NO_}")
	mkdir -p "$OUT/obj"
	make -C "$TREE/tools/perf" -f Makefile.perf -j"$(nproc)" O="$OUT/obj" DEBUG=1 \
		EXTRA_CFLAGS='-O0 -g0' "${without[@]/%/=1}" "$OUT/obj/perf"

	need_unpacked samply "$DEBIAN_SUITE" samply
	cp -p /cache/samply/usr/bin/samply "$OUT"
	gcc -O2 -Wall -Werror -fomit-frame-pointer -fno-optimize-sibling-calls \
		-o "$OUT/known_stack" /checkout/scripts/guest/known_stack.c
}

run()
{
	/checkout/scripts/guest/perf-tests "$TREE" "$OUT"
}
