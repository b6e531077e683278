# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make series and make apply: the series as mail, and on a user's tree.

target_series()
{
	local out=/checkout/out/series

	[[ ${AUTHOR:-} == ?*' <'?*'>' ]] ||
		die "the patches need an author: set git's user.name and user.email, or AUTHOR='Name <address>'"
	need_source
	tree_tool check
	rm -rf "$out"
	tree_tool export "$out" "$AUTHOR"
	host_path "$out"
}

target_apply()
{
	[[ ${KERNEL_SRC:-} ]] || die "say which tree to patch: make apply KERNEL_SRC=dir"
	# The series is checked against pristine Linux, whatever the user's tree holds.
	# shellcheck disable=SC2034
	SOURCE=/cache/source
	need_source
	tree_tool check
	tree_tool apply /kernel-src
}
