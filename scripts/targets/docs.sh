# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make docs.

target_docs()
{
	local log=/build/log/docs.log

	need_tree
	OBJ=/build/obj/docs
	# Sphinx does not repeat the warnings of a page that it has cached.
	rm -rf "$OBJ"
	stage "build the manual" $log kbuild SPHINXDIRS=unwind htmldocs
	! grep -E '(: |^)(ERROR|CRITICAL)|: WARNING|^Warning:' $log || die "the manual has warnings"
	host_path "$OBJ/Documentation/output/unwind/index.html"
}
