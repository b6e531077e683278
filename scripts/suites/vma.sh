# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# tools/testing/vma: mm/vma.c in user space, against the lockless copy of a VMA.

arches=host

# That Makefile writes beside its sources, so it gets a tree of links.
build()
{
	local urcu=/cache/urcu/usr lib=/cache/urcu/usr/lib/x86_64-linux-gnu

	need_unpacked urcu "$DEBIAN_SUITE" liburcu-dev
	mkdir -p "$OUT/tree/tools/testing"
	ln -sf "$TREE"/{include,lib,mm} "$OUT/tree"
	ln -sf "$TREE"/tools/{arch,include,lib,scripts} "$OUT/tree/tools"
	cp -ru "$TREE"/tools/testing/{shared,vma} "$OUT/tree/tools/testing"
	env -u ARCH make -C "$OUT/tree/tools/testing/vma" -j"$(nproc)" snapshot \
		EXTRA_CFLAGS="-I$urcu/include -I$urcu/include/x86_64-linux-gnu" \
		LDLIBS="$lib/liburcu.a $lib/liburcu-common.a"
}

run()
{
	"$OUT/tree/tools/testing/vma/snapshot"
}
